"""A model in training, as ONNX files in memory. A process needs no JAX to sail it."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

from usv_dnn_supervisor.supervisor.decision import Supervisor

Files: TypeAlias = Mapping[str, bytes]  # by their names


def as_supervisor(files: Files) -> Supervisor:
    """The networks as a boat would run them."""
    with tempfile.TemporaryDirectory() as directory:
        for name, contents in files.items():
            Path(directory, name).write_bytes(contents)
        return Supervisor(directory)
