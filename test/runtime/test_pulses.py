"""A process that hangs, or is cut off from the other, is ended so that it starts again."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest

from usv_dnn_supervisor.runtime import pulses
from usv_dnn_supervisor.runtime.node_table import PROCESSES

BEATING = """
import itertools, os, sys, time
from usv_dnn_supervisor.runtime.pulses import Pulse, write
for beats in itertools.count(1):
    write(sys.argv[1], Pulse(os.getpid(), beats, sys.argv[2] == "deaf"))
    if sys.argv[2] == "hangs":
        time.sleep(100)
    time.sleep(0.005)
"""


@pytest.mark.parametrize(
    ("states", "ends"),
    [
        (("deaf", "hangs"), (None, -signal.SIGKILL)),
        (("fine", "deaf"), (None, -signal.SIGTERM)),
        (("deaf", "deaf"), (-signal.SIGTERM, -signal.SIGTERM)),
    ],
)
def test_only_the_process_at_fault_is_ended(monkeypatch, states, ends):
    monkeypatch.setattr(pulses, "PULSE_S", 0.1)
    with ExitStack() as stack:
        watch, started = pulses.PulseWatch(), []
        stack.callback(watch.close)
        for name, state in zip(PROCESSES, states, strict=True):
            command = [sys.executable, "-c", BEATING, name, state]
            started.append(subprocess.Popen(command, env=os.environ | watch.environment))
            stack.callback(started[-1].wait)
            stack.callback(started[-1].kill)
        found = [
            p.wait(30) if end else p.poll()
            for p, end in zip(started[::-1], ends[::-1], strict=True)
        ]
    assert tuple(found[::-1]) == ends
