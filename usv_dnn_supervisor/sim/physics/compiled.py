"""Marks the simulator's functions for numba, and runs them as Python where it is not installed.

Importing this does not import numba: the first call of an `entry` does.
"""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial, wraps
from importlib.util import find_spec
from typing import Any, TypeVar

from usv_dnn_supervisor.sim.physics.records import by_attribute

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")

_inner_functions: list[Callable[..., Any]] = []
_one_at_a_time = threading.Lock()


def inner(function: Function) -> Function:
    """Makes a function callable from compiled code. It must make no array."""
    _inner_functions.append(function)
    return function


def entry(function: Callable[..., Result]) -> Callable[..., Result]:
    """Compiles a function of arrays on its first call from Python, and keeps the result on disk."""

    @cache
    def fastest() -> Callable[..., Result]:
        if find_spec("numba") is None:
            return partial(as_python, function)
        from usv_dnn_supervisor.sim.physics import compiler

        return compiler.compile_entry(function, _inner_functions)

    @wraps(function)
    def call(*arrays: Any) -> Result:
        with _one_at_a_time:
            form = fastest()
        return form(*arrays)

    return call


def as_python(function: Callable[..., Result], *arrays: Any) -> Result:
    """Calls what would be compiled, on the same arrays."""
    return function(*(by_attribute(array) if array.dtype.names else array for array in arrays))


def across_cores(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Does the work for each item, on every core that we may use. Compiled code frees the GIL."""
    cores = min(_cores(), len(items))
    if cores < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(cores) as pool:
        return list(pool.map(work, items))


def _cores() -> int:
    if find_spec("numba") is None:
        return 1
    import numba

    return int(numba.config.NUMBA_NUM_THREADS)
