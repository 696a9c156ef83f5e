"""Writing files."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from usv_dnn_supervisor.errors import InputError


def write_atomically(path: Path, text: str) -> None:
    """Leaves the old file or the whole new one, whenever the power fails or the disk fills."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch) / path.name
        with draft.open("w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """Makes the folder, and turns a failure to write there into an `InputError`."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise InputError(f"cannot write {error.filename or folder}: {error.strerror}") from error
