"""Sails identical boats at once, each in a process of its own: one alone, the others supervised."""

import multiprocessing
import os
import tempfile
import time
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.report.content import Voyage
from usv_dnn_supervisor.runtime.launcher import Launcher, keep_to_this_machine, ros_arguments
from usv_dnn_supervisor.runtime.signals import end_with
from usv_dnn_supervisor.sim.community.vessel import Vessel
from usv_dnn_supervisor.supervisor.decision import Decision
from usv_dnn_supervisor.tools.demo.mission import BOAT_LENGTH, paper_scenario, tied_to
from usv_dnn_supervisor.tools.reporting import reported_voyage

START_TIMEOUT_S = 60.0


def sail_together(models: Mapping[str, str | None], time_warp: float) -> list[Voyage]:
    """One voyage for each name, under that model or, for None, with no supervisor."""
    keep_to_this_machine()
    # Forked, so that each need not import all this again. This process has not started ROS.
    forked = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(len(models), forked, end_with, (os.getpid(),)) as pool:
        return list(pool.map(_sail, models, models.values(), [time_warp] * len(models)))


def _sail(name: str, model: str | None, time_warp: float) -> Voyage:
    scenario = paper_scenario()
    if model is None:
        with Vessel(scenario, time_warp) as vessel:
            return reported_voyage(name, scenario, vessel.sail())

    from usv_dnn_supervisor.nodes import topics
    from usv_dnn_supervisor.nodes.messages import from_message
    from usv_dnn_supervisor.nodes.probe import Probe

    with Vessel(scenario, time_warp) as vessel, tempfile.TemporaryDirectory() as state_dir:
        namespace = f"demo/boat_{vessel.port}"
        parameters = {"mode": "active", "model": model, "boat_length": BOAT_LENGTH}
        arguments = ros_arguments(parameters | tied_to(vessel.port, state_dir), namespace, "error")
        with Launcher(arguments) as nodes, Probe(namespace) as probe:
            decisions, receipts = probe.record(topics.DECISION), probe.record(topics.RECEIPT)
            deadline = time.monotonic() + START_TIMEOUT_S
            while not vessel.wait_for_supervisor(0.5):
                if not nodes.tend() or time.monotonic() > deadline:
                    raise InputError("the supervisor's nodes did not start")
            result = vessel.sail()
    confirmed = {receipt.time for receipt in receipts if receipt.retuned}
    by_step = {
        heard.turn.step: from_message(Decision, heard)
        for heard in decisions
        if heard.turn.time in confirmed or not heard.retune
    }
    return reported_voyage(name, scenario, result, by_step)
