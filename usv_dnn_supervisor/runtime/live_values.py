"""Keeps the parameters that were changed under way for as long as the launch lasts.

Otherwise a bridge that an operator had switched to shadow mode would be active again after a crash.
They are in a nameless file in memory, which the launching process holds open.
"""

import json
import os
import tempfile
from pathlib import Path
from typing import IO, Any

_VARIABLE = "USV_LIVE_VALUES"


def new_store(variable: str = _VARIABLE) -> tuple[IO[bytes], dict[str, str]]:
    """The file, to be kept open, and the environment with which nodes find it."""
    file = tempfile.TemporaryFile(dir="/dev/shm")  # noqa: SIM115
    return file, {variable: f"/proc/{os.getpid()}/fd/{file.fileno()}"}


def recall() -> dict[str, Any]:
    """What has been changed in this launch."""
    text = Path(os.environ.get(_VARIABLE, os.devnull)).read_text()
    return dict(json.loads(text or "{}"))


def remember(values: dict[str, Any]) -> None:
    """Adds these; raises `OSError` if it cannot."""
    Path(os.environ.get(_VARIABLE, os.devnull)).write_text(json.dumps(recall() | values))
