"""Compiles the simulator, and with it the plain functions that the boat runs as Python."""

import hashlib
import inspect
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from usv_dnn_supervisor.estimation import drift, estimator, steering
from usv_dnn_supervisor.guidance import behaviour, envelope, geometry, measures, settings
from usv_dnn_supervisor.supervisor import situation, timing

Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")

_SHARED = (
    geometry,
    behaviour,
    settings,
    measures,
    envelope,
    timing,
    steering,
    drift,
    estimator,
    situation,
)


def _cache_directory() -> Path:
    """Named after all compiled source: numba notices a change only in an entry point's own file."""
    files = [Path(inspect.getfile(module)) for module in _SHARED]
    for folder in ("physics", "batch"):
        files += sorted((Path(__file__).parents[1] / folder).glob("*.py"))
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(home) / "usv_dnn_supervisor" / digest


def inner(function: Function) -> Function:
    """Makes a function callable from compiled code."""
    return cast("Function", register_jitable(error_model="numpy", forceinline=True)(function))


def entry(function: Callable[..., Result]) -> Callable[..., Result]:
    """Compiles a function on its first call from Python, and keeps the result on disk."""
    compile_ = numba.njit(cache=True, nogil=True, error_model="numpy")
    return cast("Callable[..., Result]", compile_(function))


def across_cores(work: Callable[[int, int], None], count: int) -> None:
    """Calls `work(first, last)` over `range(count)` in pieces, on every core that we may use."""
    cores = numba.config.NUMBA_NUM_THREADS
    if count < 2 or cores < 2:
        work(0, count)
        return
    pieces = min(count, 8 * cores)
    edges = [count * piece // pieces for piece in range(pieces + 1)]
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(work, edges, edges[1:]))


def _share(module: ModuleType) -> None:
    for _, function in inspect.getmembers(module, inspect.isfunction):
        if function.__module__ == module.__name__:
            inner(function)


numba.config.CACHE_DIR = str(_cache_directory())
for _module in _SHARED:
    _share(_module)
