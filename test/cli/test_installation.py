"""What is installed with us, and what a user is told when it is broken."""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import setuptools
from packaging.requirements import Requirement

from usv_dnn_supervisor.runtime import node_table
from usv_dnn_supervisor.runtime.failed_starts import FailedStarts
from usv_dnn_supervisor.runtime.launcher import ros_arguments
from usv_dnn_supervisor.runtime.pulses import Pulse, PulseWatch
from usv_dnn_supervisor.runtime.requirements import INSTALL_ONNXRUNTIME

ROOT = Path(__file__).parents[2]


@pytest.fixture
def required(monkeypatch):
    """What setup.py requires of a boat and for the simulator."""
    given = {}
    monkeypatch.setattr(setuptools, "setup", given.update)
    runpy.run_path(str(ROOT / "setup.py"))
    return list(map(Requirement, given["install_requires"] + given["extras_require"]["sim"]))


def command_beside(folder, package, source, *arguments):
    """Runs a command where importing that package runs this source."""
    (folder / f"{package}.py").write_text(source)
    path = os.pathsep.join([str(folder), os.environ.get("PYTHONPATH", "")])
    return subprocess.run(
        [sys.executable, "-m", "usv_dnn_supervisor", *arguments],
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
        check=False,
        timeout=90,
    )


def test_the_oldest_versions_that_are_allowed_are_those_that_are_tested(required):
    tested = (ROOT / "scripts" / "oldest.txt").read_text()
    floors = [
        f"{each.name}=={bound.version}"
        for each in required
        for bound in each.specifier
        if bound.operator == ">=" and not each.marker
    ]
    assert len(floors) == len({each.name for each in required} - {"pymoos"})
    assert set(floors) <= set(re.findall(r"(?m)^\w+==[\d.]+", tested))


@pytest.mark.parametrize(
    ("python", "sound"), [("3.10", "1.18.1"), ("3.12", "1.18.1"), ("3.13", "1.27.0")]
)
def test_a_jetson_gets_no_onnxruntime_that_aborts(required, python, sound):
    board = {"platform_machine": "aarch64", "python_version": python}
    bounds = [
        each.specifier
        for each in required
        if each.name == "onnxruntime" and (not each.marker or each.marker.evaluate(board))
    ]
    releases = [sound, *(f"1.{minor}.0" for minor in range(19, 27))]
    assert [each for each in releases if all(each in bound for bound in bounds)] == [sound]


@pytest.mark.parametrize(
    ("source", "cause", "cure"),
    [
        ("import os; os.abort()", "kills Python (Aborted)", INSTALL_ONNXRUNTIME),
        ("raise ImportError('a module that was compiled using NumPy 1.x')", "numpy 2", "'numpy<2'"),
    ],
)
def test_doctor_survives_a_broken_onnxruntime(tmp_path, closed_port, source, cause, cure):
    options = ("--json", "--namespace=broken", f"--moos-port={closed_port}")
    done = command_beside(tmp_path, "onnxruntime", source, "doctor", *options)
    found = {each["subject"]: each for each in json.loads(done.stdout)["findings"]}
    assert done.returncode == 1 and found["install"]["verdict"] == found["state"]["verdict"] == "ok"
    assert cause in found["models"]["text"] and cure in found["models"]["text"]


def test_a_process_that_dies_at_every_start_is_reported(tmp_path, closed_port):
    options = ("--namespace=aborts", f"--moos-port={closed_port}")
    done = command_beside(tmp_path, "onnxruntime", "import os; os.abort()", "run", *options)
    assert done.returncode == node_table.CRASHED
    assert "turn_supervisor has died at each of its 3 starts (Aborted)" in done.stderr


@pytest.mark.parametrize(
    ("has_run", "post_navigation", "reports"), [(True, False, 0), (False, True, 2)]
)
def test_no_launch_is_ended_under_way_or_while_the_helm_sails_by_our_fixes(
    capsys, has_run, post_navigation, reports
):
    watch = PulseWatch()
    watch.close()
    watch._look({"turn_supervisor": Pulse(0, int(has_run))})
    failed = FailedStarts(watch, ros_arguments({"post_navigation": post_navigation}))
    assert not any(failed.ends_the_launch("turn_supervisor", -6) for _ in range(40))
    assert capsys.readouterr().err.count("usv-supervisor doctor") == reports


def test_work_that_needs_numba_is_refused_at_once_without_it(tmp_path):
    source, out = "raise ImportError('Numba needs NumPy 1.21 or less')", tmp_path / "turns.npz"
    done = command_beside(tmp_path, "numba", source, "dataset", "--size=1", f"--out={out}")
    [line] = done.stderr.splitlines()
    assert done.returncode == 1 and "needs numba" in line and "NumPy 1.21 or less" in line
