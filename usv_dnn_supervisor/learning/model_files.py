"""A model in training, as ONNX files in memory. A process needs no JAX to sail it."""

import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeAlias, TypeVar

from usv_dnn_supervisor.supervisor.decision import Supervisor
from usv_dnn_supervisor.supervisor.networks import LosEstimator

Files: TypeAlias = Mapping[str, bytes]  # by their names
Loaded = TypeVar("Loaded")


def as_supervisor(files: Files) -> Supervisor:
    """The networks as a boat would run them."""
    return _load(Supervisor, files)


def as_estimator(dnn2: bytes) -> LosEstimator:
    """DNN-2 alone."""
    return _load(LosEstimator, {"dnn2.onnx": dnn2})


def _load(kind: Callable[[Path], Loaded], files: Files) -> Loaded:
    with tempfile.TemporaryDirectory() as directory:
        for name, contents in files.items():
            Path(directory, name).write_bytes(contents)
        return kind(Path(directory))
