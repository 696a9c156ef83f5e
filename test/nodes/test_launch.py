"""The launch files, under the real `ros2 launch`."""

import os
import shutil
import signal
import socket
import subprocess
import threading

import psutil
import pytest

from usv_dnn_supervisor.nodes import topics
from usv_dnn_supervisor.nodes.probe import Probe

pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="ros2 is not on the PATH")
LAUNCH = ("ros2", "launch", "usv_dnn_supervisor")


@pytest.fixture
def launch():
    started = []

    def start(*arguments):
        process = subprocess.Popen(
            [*LAUNCH, *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        limit = threading.Timer(90, os.killpg, (process.pid, signal.SIGKILL))
        limit.start()
        started.append((process, limit))
        return process

    yield start
    for process, limit in started:
        limit.cancel()
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        process.stdout.close()


def ctrl_c(process):
    children = psutil.Process(process.pid).children(recursive=True)
    os.killpg(process.pid, signal.SIGINT)
    output = process.communicate()[0]
    assert process.returncode == 0
    assert "Traceback" not in output and "process has died" not in output
    assert children and not any(child.is_running() for child in children)


def test_the_simulation_is_retuned_and_cannot_be_pointed_at_another_moosdb(launch):
    with socket.create_server(("127.0.0.1", 0)) as other, Probe("sim/mine") as probe:
        port = other.getsockname()[1]
        process = launch("sim.launch.py", "namespace:=mine", "time_warp:=15", f"moos_port:={port}")
        results = probe.record(topics.TURN_RESULT)
        probe.wait_until(lambda: process.poll() or any(result.retuned for result in results), 80)
        assert process.poll() is None, process.stdout.read()
        assert any(result.retuned for result in results)
        ctrl_c(process)
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()


def test_beside_no_moosdb_it_says_so_and_a_dead_bridge_is_started_again(launch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        process = launch("vessel.launch.py", f"moos_port:={closed.getsockname()[1]}")
        assert any("waiting for a MOOSDB" in line for line in process.stdout)
        children = psutil.Process(process.pid).children()
        next(child for child in children if "moos_bridge" in " ".join(child.cmdline())).kill()
        assert any("waiting for a MOOSDB" in line for line in process.stdout)
        ctrl_c(process)


@pytest.mark.parametrize(
    ("argument", "cause"), [("mode:=on", "shadow or active"), ("model:=none", "model none is not")]
)
def test_bad_input_ends_the_launch_with_its_cause(launch, argument, cause):
    process = launch("sim.launch.py", argument)
    output = process.communicate()[0]
    assert process.returncode == 1
    assert cause in output and "Traceback" not in output


def test_a_process_that_dies_at_every_start_ends_the_launch(launch, tmp_path, monkeypatch):
    (tmp_path / "onnxruntime.py").write_text("import os; os.abort()")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    process = launch("sim.launch.py")
    output = process.communicate()[0]
    assert process.returncode == 1
    assert "turn_supervisor has died at each of its 3 starts (Aborted)" in output
