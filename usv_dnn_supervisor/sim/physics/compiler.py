"""Has numba compile the simulator, and with it the plain functions that the boat runs as Python."""

import hashlib
import inspect
import os
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.extending import overload, register_jitable

from usv_dnn_supervisor.estimation import drift, estimator, steering
from usv_dnn_supervisor.guidance import (
    behaviour,
    envelope,
    geometry,
    lines,
    measures,
    settings,
    trim,
)
from usv_dnn_supervisor.sim.physics import steering_loops
from usv_dnn_supervisor.supervisor import situation, watch

Result = TypeVar("Result")

_SHARED = (
    *(geometry, behaviour, settings, measures, lines, envelope, trim),
    *(steering, drift, estimator, watch, situation),
)
_WITH_THE_BANK = ("_follow_steering", "refresh")  # of `estimator`
# Nothing calls these functions from C, and a wrapper for that is as slow to compile as they are.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def compile_entry(
    function: Callable[..., Result], inner: Iterable[Callable[..., Any]]
) -> Callable[..., Result]:
    """The compiled form of a function, which may call the `inner` ones and the shared ones."""
    for each in inner:
        _register(each)
    compile_ = numba.njit(cache=True, nogil=True, _nrt=False, **_OPTIONS)
    return cast("Callable[..., Result]", compile_(function))


def _cache_directory() -> Path:
    """Named after all compiled source: numba notices a change only in an entry point's own file."""
    files = [Path(inspect.getfile(module)) for module in _SHARED]
    for folder in ("physics", "batch"):
        files += sorted((Path(__file__).parents[1] / folder).glob("*.py"))
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(home) / "usv_dnn_supervisor" / f"{digest}-numba-{numba.__version__}"


@cache
def _register(function: Callable[..., Any], *, allocates: bool = False) -> None:
    """One that makes no array need not count references, which would cost a third of the time."""
    register_jitable(forceinline=not allocates, _nrt=allocates, **_OPTIONS)(function)


def _share(module: ModuleType) -> None:
    for _, function in inspect.getmembers(module, inspect.isfunction):
        if function.__module__ != module.__name__:
            continue
        if module is steering and function.__name__ in ("respond", "accumulate"):
            loops = getattr(steering_loops, function.__name__)
            options = {"_nrt": True, **_OPTIONS}
            overload(function, jit_options=options, strict=False)(lambda *_, form=loops: form)
        else:
            _register(function, allocates=module is steering or function.__name__ in _WITH_THE_BANK)


numba.config.CACHE_DIR = str(_cache_directory())
for _module in _SHARED:
    _share(_module)
