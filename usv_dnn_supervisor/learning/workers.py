"""Shares work out among processes. Threads would spend half their time waiting for the GIL."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config

Result = TypeVar("Result")


def across_processes(work: Callable[..., Result], jobs: Iterable[Any]) -> Iterator[Result]:
    """`work(*job)` for each job, in order, with one process of one thread on each core."""
    with parallel_config("loky", inner_max_num_threads=1, max_nbytes=None):
        yield from Parallel(n_jobs=-1, return_as="generator")(delayed(work)(*job) for job in jobs)
