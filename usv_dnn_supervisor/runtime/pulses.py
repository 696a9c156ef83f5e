"""Ends a process whose nodes stay silent, so that whatever launched it starts it again.

Each process writes its pulse in a nameless file that the launching process holds open. That works
when ROS does not.
"""

import contextlib
import os
import signal
import struct
import sys
import threading
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from usv_dnn_supervisor.runtime import live_values
from usv_dnn_supervisor.runtime.node_table import BRIDGE, PROCESSES

PULSE_S = 1.0
# In looks at the file, one every `PULSE_S`: a computer that has slept has then lost no time.
STARTING, HUNG, DEAF = 120, 8, 15

_VARIABLE = "USV_PULSES"
_RECORD = struct.Struct("<qq??")


class Pulse(NamedTuple):
    """What one process last wrote."""

    pid: int = 0  # 0 once it is ending
    beats: int = 0  # 0 while it starts
    deaf: bool = False  # it does not hear the other process
    mute: bool = False  # it says nothing to the other process, on purpose


def write(process: str, pulse: Pulse) -> None:
    """Does nothing where no launcher of ours watches."""
    if _VARIABLE in os.environ and process in PROCESSES:
        with contextlib.suppress(OSError), Path(os.environ[_VARIABLE]).open("r+b") as file:
            file.seek(list(PROCESSES).index(process) * _RECORD.size)
            file.write(_RECORD.pack(*pulse))


class PulseWatch:
    """Watches the children of this process that have `environment`, on a thread of its own."""

    def __init__(self) -> None:
        """Starts at once."""
        self._file, self.environment = live_values.new_store(_VARIABLE)
        self._file.truncate(len(PROCESSES) * _RECORD.size)
        self.have_run: set[str] = set()  # the processes whose nodes have ever been up
        self._last = dict.fromkeys(PROCESSES, Pulse())
        self._missed: Counter[str] = Counter()
        self._deaf = 0
        self._closed = threading.Event()
        threading.Thread(target=self._run, daemon=True).start()

    def close(self) -> None:
        """Stops watching."""
        self._closed.set()

    def _run(self) -> None:
        with self._file:
            while not self._closed.wait(PULSE_S):
                records = _RECORD.iter_unpack(os.pread(self._file.fileno(), 1024, 0))
                self._look(dict(zip(PROCESSES, map(Pulse._make, records), strict=True)))

    def _look(self, pulses: dict[str, Pulse]) -> None:
        for name, pulse in pulses.items():
            if pulse.beats:
                self.have_run.add(name)
            self._missed[name] = self._missed[name] + 1 if pulse == self._last[name] else 0
            if self._missed[name] == (HUNG if pulse.beats else STARTING):
                _end(name, pulse.pid, signal.SIGKILL, "hangs")
        self._last, each = pulses, pulses.values()
        running = (
            all(p.beats and not p.mute for p in each) and max(self._missed.values()) < HUNG / 2
        )
        self._deaf = self._deaf + 1 if running and any(p.deaf for p in each) else 0
        if self._deaf == DEAF:
            self._deaf = 0
            for name, pulse in pulses.items():
                if pulse.deaf or name != BRIDGE:  # the helm may be sailing by the bridge's fixes
                    _end(name, pulse.pid, signal.SIGTERM, "is cut off from the other nodes")


def _end(name: str, pid: int, number: int, cause: str) -> None:
    with contextlib.suppress(ChildProcessError):  # it has ended, and the number may be another's
        if pid and os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None:
            print(f"{name} {cause}; ending it, to start it again", file=sys.stderr)
            os.kill(pid, number)
