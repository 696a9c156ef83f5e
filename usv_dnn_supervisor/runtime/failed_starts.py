"""Tells a process that dies at every start from one that has crashed under way."""

import signal
import sys
from collections import Counter
from collections.abc import Sequence

from usv_dnn_supervisor.runtime.pulses import PulseWatch

TRIES = 3
REMIND_EVERY = 30  # failed starts, where we go on trying


class FailedStarts:
    """Counts the deaths of processes that have never run. One that has is always started again."""

    def __init__(self, watch: PulseWatch, arguments: Sequence[str]) -> None:
        """For the processes that have these ROS arguments."""
        self._watch = watch
        self._helm_needs_us = "post_navigation:=true" in arguments
        self._deaths: Counter[str] = Counter()

    def ends_the_launch(self, name: str, status: int) -> bool:
        """Takes a process's death, and reports it if it is one too many."""
        if name in self._watch.have_run:
            return False
        self._deaths[name] += 1
        if self._deaths[name] % REMIND_EVERY != TRIES:
            return False
        cause = signal.strsignal(-status) if status < 0 else f"status {status}"
        print(
            f"Error: {name} has died at each of its {self._deaths[name]} starts ({cause}). "
            "Run `usv-supervisor doctor` with the same parameters to find out why.",
            file=sys.stderr,
        )
        return not self._helm_needs_us
