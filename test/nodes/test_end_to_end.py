"""All five nodes in their real processes, with the simulated vessel behind a socket."""

import math
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import psutil
import pytest
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter

from usv_dnn_supervisor.nodes import topics
from usv_dnn_supervisor.nodes.probe import Probe
from usv_dnn_supervisor.sim.community.vessel import Vessel
from usv_dnn_supervisor.tools.demo.mission import paper_scenario

WARP = 15
TIMEOUT_S = 40
MISSION = paper_scenario().behaviour.settings


def eventually(condition):
    deadline = time.monotonic() + TIMEOUT_S
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.005)
    return value


class Boat:
    """A vessel that sails for ever, `usv-supervisor run` beside it, and a probe."""

    def __init__(self, stack, name, state_dir, *options, east=0.0):
        scenario = paper_scenario(repeats=math.inf)
        points = tuple((x + east, y) for x, y in scenario.behaviour.points)
        self.points, start = points, scenario.start._replace(x=east)
        scenario = replace(
            scenario, behaviour=replace(scenario.behaviour, points=points), start=start
        )
        self.vessel = stack.enter_context(Vessel(scenario, WARP, name))
        stack.enter_context(self._sailing())
        self.run = subprocess.Popen(
            [
                *(sys.executable, "-m", "usv_dnn_supervisor", "run", "--boat-length=7"),
                f"--moos-port={self.vessel.port}",
                f"--namespace={name}",
                f"--state-dir={state_dir}",
                *options,
            ]
        )
        stack.callback(self.run.wait, TIMEOUT_S)
        stack.callback(self.run.terminate)
        self.probe = stack.enter_context(Probe(name))
        self.decisions = self.probe.record(topics.DECISION)

    @contextmanager
    def _sailing(self):
        stop = threading.Event()

        def sail():
            self.vessel.wait_for_supervisor(TIMEOUT_S)
            self.vessel.programs.deploy()
            self.vessel.serve(stop.is_set)

        thread = threading.Thread(target=sail)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def retuned(self):
        return self.vessel.programs.voyage.settings != MISSION

    def restored(self):
        return not self.retuned()

    def process(self, name):
        return next(p for p in psutil.Process(self.run.pid).children() if name in p.cmdline())

    def set_mode(self, mode):
        client = self.probe.node.create_client(SetParameters, "moos_bridge/set_parameters")
        change = Parameter("mode", value=mode).to_parameter_msg()

        def ask():  # until the living bridge is discovered, a request is lost
            future = client.call_async(SetParameters.Request(parameters=[change]))
            return self.probe.wait_until(future.result, 0.5)

        return eventually(ask).results[0]


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def test_a_turn_goes_through_all_five_nodes_once_the_mode_is_active(stack, tmp_path):
    boat = Boat(stack, "alpha", tmp_path)
    results = boat.probe.record(topics.TURN_RESULT)
    shown = eventually(lambda: [decision for decision in boat.decisions if decision.retune])[0]
    assert not shown.turn.acting
    assert "shadow or active" in boat.set_mode("on").reason
    assert "WPT_UPDATE" not in boat.vessel.programs.database.values

    assert boat.set_mode("active").successful
    eventually(boat.retuned)
    settings = boat.vessel.programs.voyage.settings
    plan = eventually(lambda: [d for d in boat.decisions if d.retune and d.turn.acting])[0].plan
    assert settings.lead in (plan.straight_lead, plan.turn_lead)
    assert settings.damper == plan.damper

    result = eventually(lambda: [result for result in results if result.retuned])[0]
    assert 1 <= result.outcome.level <= 5
    [decision] = [each for each in boat.decisions if each.turn == result.outcome.turn]
    assert result.predicted == decision.forecast

    boat.process("moos_bridge").kill()  # the next bridge must not fall back to the launch's mode
    epoch = boat.decisions[-1].turn.epoch
    eventually(lambda: any(d.turn.acting and d.turn.epoch > epoch + 1000 for d in boat.decisions))
    assert boat.set_mode("shadow").successful
    eventually(boat.restored)


def test_the_helm_is_restored_when_nodes_hang_or_die_and_at_the_end(stack, tmp_path):
    boat = Boat(stack, "bravo", tmp_path, "--mode=active")
    eventually(boat.retuned)
    nodes = boat.process("turn_supervisor")
    nodes.suspend()
    try:
        eventually(boat.restored)
    finally:
        nodes.kill()
    eventually(boat.retuned)

    children = psutil.Process(boat.run.pid).children()
    boat.run.send_signal(signal.SIGINT)
    assert boat.run.wait(TIMEOUT_S) == 0
    assert boat.restored()
    assert not any(child.is_running() for child in children)
    assert [path.name for path in tmp_path.iterdir()] == ["bravo.profile.json"]


def test_three_boats_do_not_hear_one_another(stack, tmp_path):
    boats = [
        Boat(stack, name, tmp_path, f"--mode={mode}", east=1000.0 * at)
        for at, (name, mode) in enumerate(
            [("one", "active"), ("two", "active"), ("three", "shadow")]
        )
    ]
    reports = [boat.probe.record(topics.HELM) for boat in boats]
    for boat in boats[:2]:
        eventually(boat.retuned)
    eventually(lambda: all(boat.decisions for boat in boats))
    eventually(lambda: all(any(report.vehicle for report in heard) for heard in reports))
    for boat, heard, name in zip(boats, reports, ("one", "two", "three"), strict=True):
        assert {report.vehicle for report in heard} - {""} == {name}
        assert all((d.turn.leg.end_x, d.turn.leg.end_y) in boat.points for d in boat.decisions)
    assert "WPT_UPDATE" not in boats[2].vessel.programs.database.values

    # Nor is anything left behind when `run` itself is killed outright.
    children = psutil.Process(boats[0].run.pid).children()
    boats[0].run.kill()
    eventually(boats[0].restored)
    eventually(lambda: not any(map(alive, children)))


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
