"""Times a command as a user meets it, from the start of its process to the end."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import NamedTuple

OURS = [sys.executable, "-m", "usv_dnn_supervisor"]


class Cost(NamedTuple):
    """Of one run."""

    wall_s: float
    cpu_s: float
    megabytes: float

    def __str__(self) -> str:
        """For a line of a table."""
        return f"{self.wall_s:6.2f} s  {self.cpu_s:6.2f} s of CPU  {self.megabytes:5.0f} MB at most"


def best_of(runs: int, command: Sequence[object]) -> Cost:
    """The cost of the quickest run; every run must succeed."""
    costs = []
    for _ in range(runs):
        start = time.perf_counter()
        with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"failed: {command}")
        cpu = usage.ru_utime + usage.ru_stime
        costs.append(Cost(time.perf_counter() - start, cpu, usage.ru_maxrss / 1024))
    return min(costs)
