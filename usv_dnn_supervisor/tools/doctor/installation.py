"""Checks the packages, the models and the state directory."""

import platform
import signal
import statistics
import subprocess
import sys
import timeit
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from usv_dnn_supervisor.estimation import estimator
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.guidance.behaviour import Behaviour, Leg
from usv_dnn_supervisor.guidance.settings import Plan, Settings
from usv_dnn_supervisor.runtime.parameters import USUAL_LENGTH, Parameters
from usv_dnn_supervisor.runtime.requirements import INSTALL_ONNXRUNTIME, how_to_install, require_ros
from usv_dnn_supervisor.supervisor.situation import Situation
from usv_dnn_supervisor.supervisor.turn_tracker import TurnTracker
from usv_dnn_supervisor.tools.doctor.finding import Finding

_CORNER = Behaviour("", ((0.0, 0.0), (80.0, 0.0), (80.0, 80.0)), 2.0, Settings(8.0, 1.0, 5.0))


def packages(_: Parameters) -> Iterator[Finding]:
    """ROS, and messages that were built from this version."""
    require_ros()
    from usv_dnn_supervisor.nodes.messages import check_fields
    from usv_dnn_supervisor.nodes.probe import middleware

    check_fields(Situation, Plan, Leg, estimator.BoatEstimate)
    if not _onnxruntime_fault():
        from usv_dnn_supervisor.supervisor.networks import Forecast

        check_fields(Forecast)
    parts = [
        f"Python {platform.python_version()} on {platform.machine()}",
        middleware(),
        "pymoos" if find_spec("pymoos") else "the built-in MOOS client",
    ]
    yield Finding("install", "ok", ", ".join(parts))


def models(config: Parameters) -> Iterator[Finding]:
    """Both networks load, and how long each takes."""
    if fault := _onnxruntime_fault():
        yield Finding("models", "fail", fault)
        return
    from usv_dnn_supervisor.supervisor.decision import Supervisor

    supervisor = Supervisor(config.model)
    tracker = TurnTracker(USUAL_LENGTH)
    tracker.follow(leg := _CORNER.leg(1, (0.0, 0.0)), 1)
    turn = tracker.hear_fix(Fix(0.0, leg.end_x - 5, leg.end_y, 0.0, leg.speed))
    assert turn  # so near to its waypoint, a turn is due at once
    if (reason := supervisor(turn).reason).endswith("gave no number"):
        yield Finding("models", "fail", reason)
        return
    plan = Plan.holding(turn.settings)
    calls = (
        lambda: supervisor.predictor.forecast(turn, plan),
        lambda: supervisor.estimator.wishes(np.array([turn])),
    )
    first, second = (1e6 * statistics.median(timeit.repeat(c, number=1, repeat=500)) for c in calls)
    text = f"{config.model}: DNN-1 takes {first:.0f} us, and DNN-2 {second:.0f} us"
    yield Finding("models", "ok", text)


def state(config: Parameters) -> Iterator[Finding]:
    """The mission's settings can be saved, and none are still owed to a helm."""
    directory = config.state_path
    nearest = next(path for path in (directory, *directory.resolve().parents) if path.exists())
    try:
        with TemporaryFile(dir=nearest, buffering=0) as file:
            file.write(bytes(16384))
    except OSError as error:
        yield Finding("state", "fail", f"cannot write in {nearest}: {error.strerror}")
        return
    profiles = ", ".join(map(_vehicle, sorted(directory.glob("*.profile.json")))) or "no boat yet"
    yield Finding("state", "ok", f"{directory} has the profile of {profiles}")
    for ledger in directory.glob("*.ledger.jsonl"):
        text = (
            f"{_vehicle(ledger)} may have settings of ours; a running supervisor puts its own back"
        )
        yield Finding("state", "warn", text)


@cache
def _onnxruntime_fault() -> str:
    """Why it cannot be imported, and the cure. It is tried in a child, since it may abort."""
    if find_spec("onnxruntime") is None:
        return how_to_install(ImportError(name="onnxruntime"))
    command = [sys.executable, "-c", "import onnxruntime"]
    tried = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if tried.returncode < 0:
        return (
            f"importing onnxruntime kills Python ({signal.strsignal(-tried.returncode)}), as its "
            f"releases 1.19 to 1.26 do on a Jetson with cores offline; run: {INSTALL_ONNXRUNTIME}"
        )
    if tried.returncode and "compiled using NumPy 1.x" in tried.stderr:
        return "this onnxruntime does not load with numpy 2; run: pip install 'numpy<2'"
    if tried.returncode:
        cause = tried.stderr.strip().rpartition("\n")[2]
        return f"onnxruntime does not load ({cause}); run: {INSTALL_ONNXRUNTIME}"
    return ""


def _vehicle(path: Path) -> str:
    return path.name.partition(".")[0]
