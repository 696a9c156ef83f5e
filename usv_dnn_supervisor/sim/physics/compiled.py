"""Marks the simulator's functions for numba, and runs them as Python where it is not installed.

Importing this does not import numba: the first call of an `entry` does.
"""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial, wraps
from typing import Any, TypeVar

from usv_dnn_supervisor.errors import InputError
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
        if _numba_fault():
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


def require_numba() -> None:
    """Raises `InputError` without it, for work that would take days as Python."""
    if fault := _numba_fault():
        raise InputError(f"this needs numba, which does not load ({fault}): see docs/install.md")


def across_cores(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Does the work for each item, on every core that we may use. Compiled code frees the GIL."""
    threads = min(cores(), len(items))
    if threads < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


def cores() -> int:
    """How many the simulator may use."""
    if _numba_fault():
        return 1
    import numba

    return int(numba.config.NUMBA_NUM_THREADS)


@cache
def _numba_fault() -> str:
    """Why numba cannot be imported; empty if it can."""
    try:
        import numba  # noqa: F401
    except (ImportError, SystemError) as error:  # either, beside a numpy that is too new for it
        return str(error)
    return ""
