"""Starts the node table's processes as `ros2 launch` would, for where there is none."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.runtime import live_values, node_table
from usv_dnn_supervisor.runtime.failed_starts import FailedStarts
from usv_dnn_supervisor.runtime.pulses import PulseWatch

STOP_TIMEOUT_S = 10.0


def check_namespace(namespace: str) -> None:
    """Raises `InputError` for one that ROS would refuse."""
    if not re.fullmatch(r"(/?[A-Za-z]\w*(/[A-Za-z]\w*)*)?/?", namespace, re.ASCII):
        raise InputError(
            f"namespace is {namespace!r}, but must be names such as boat_1, joined by /, "
            "each starting with a letter"
        )


def ros_arguments(
    parameters: Mapping[str, object], namespace: str = "", log_level: str = "info"
) -> list[str]:
    """The command line that gives a process these."""
    check_namespace(namespace)
    # No log files: on a full disk they would keep ROS from starting.
    arguments = ["--ros-args", "--disable-external-lib-logs", "--log-level", log_level]
    if namespace.strip("/"):
        arguments += ["-r", f"__ns:=/{namespace.strip('/')}"]
    for name, value in parameters.items():
        arguments += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    return arguments


class Launcher:
    """One boat's processes, which are stopped in good order on leaving the `with` block."""

    def __init__(self, arguments: Sequence[str]) -> None:
        """Starts them with these ROS arguments."""
        self._arguments = arguments
        self._store, self._env = live_values.new_store()
        self._watch = PulseWatch()
        self._env |= self._watch.environment
        self.processes = {name: self._start(name) for name in node_table.PROCESSES}
        self._died: dict[str, float] = {}
        self._failed = FailedStarts(self._watch, arguments)
        self.exit_status = 0  # for the command, once `tend` has given up

    def tend(self) -> bool:
        """Starts again what has died; false if a process refuses its input or cannot start."""
        for name, process in self.processes.items():
            status = process.poll()
            if status == node_table.REFUSED:
                self.exit_status = status
                return False
            if status is None:
                continue
            if name not in self._died and self._failed.ends_the_launch(name, status):
                self.exit_status = node_table.CRASHED
                return False
            if (
                time.monotonic() - self._died.setdefault(name, time.monotonic())
                >= node_table.RESPAWN_DELAY_S
            ):
                print(f"{name} ended with status {status}; starting it again", file=sys.stderr)
                del self._died[name]
                self.processes[name] = self._start(name)
        return True

    def __enter__(self) -> "Launcher":
        """The processes are running already."""
        return self

    def __exit__(self, *_: object) -> None:
        """Waits for them to end, so that the bridge has put the mission's settings back."""
        self._watch.close()
        for process in self.processes.values():
            process.terminate()
        for process in self.processes.values():
            try:
                process.wait(STOP_TIMEOUT_S)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
        self._store.close()

    def _start(self, name: str) -> "subprocess.Popen[bytes]":
        command = [sys.executable, "-m", "usv_dnn_supervisor.nodes.process", str(os.getpid()), name]
        return subprocess.Popen([*command, *self._arguments], env=os.environ | self._env)


def keep_to_this_machine() -> None:
    """Confines ROS to loopback, in this process and in those that it starts from now on."""
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    else:
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
        os.environ.pop("ROS_STATIC_PEERS", None)
