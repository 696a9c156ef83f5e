"""A file of lines, of which the last whole one counts.

Adding a line takes microseconds, where replacing a file safely takes many milliseconds. A line
outlives this process at once, and a power cut once it is flushed.
"""

import contextlib
import os
import threading
from pathlib import Path

from usv_dnn_supervisor.storage import write_atomically

MAX_BYTES = 1 << 20  # that are read; a line is about 200
COMPACT_BYTES = 1 << 16


class Journal:
    """Its methods raise `OSError`."""

    def __init__(self, path: Path) -> None:
        """Touches nothing."""
        self.path = path
        self._size = 0
        self._flushed = True

    def read(self) -> str | None:
        """The line that counts; None if there is no file."""
        try:
            with self.path.open(encoding="utf-8-sig") as file:
                text = file.read(MAX_BYTES)
        except (FileNotFoundError, NotADirectoryError):
            return None
        self._size = COMPACT_BYTES  # its end may be torn, so nothing is added to it
        return text[: text.rfind("\n") + 1].strip().rpartition("\n")[2] or text

    def write(self, line: str) -> None:
        """Makes this the line that counts."""
        size, self._size = self._size, COMPACT_BYTES  # unless all goes well
        if size >= COMPACT_BYTES:
            write_atomically(self.path, f"{line}\n")
            size = 0
        else:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a", encoding="utf-8") as file:
                file.write(f"{line}\n")
            self._flushed = False
        self._size = size + len(line)

    def flush(self) -> None:
        """Has the disk catch up, without waiting for it."""
        if not self._flushed:
            self._flushed = True
            threading.Thread(target=_sync, args=[self.path]).start()

    def remove(self) -> None:
        """Removes the file."""
        self.path.unlink(missing_ok=True)
        self._size = 0


def _sync(path: Path) -> None:
    with contextlib.suppress(OSError), path.open("rb") as file:  # it may be gone again
        os.fsync(file.fileno())
