"""Sails identical boats at once, each in a process of its own: one alone, the others supervised."""

import multiprocessing
import os
import tempfile
import time
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.settings import Plan
from usv_dnn_supervisor.moos.voyage_record import NOT_APPLIED
from usv_dnn_supervisor.report.content import Voyage
from usv_dnn_supervisor.runtime.launcher import Launcher, keep_to_this_machine, ros_arguments
from usv_dnn_supervisor.runtime.node_table import NODES
from usv_dnn_supervisor.runtime.signals import end_with
from usv_dnn_supervisor.sim.community.vessel import Vessel
from usv_dnn_supervisor.supervisor.decision import Decision
from usv_dnn_supervisor.tools.demo.mission import BOAT_LENGTH, paper_scenario, tied_to
from usv_dnn_supervisor.tools.reporting import reported_voyage

START_TIMEOUT_S = 60.0


class Entry(NamedTuple):
    """One boat of the experiment."""

    model: str | None = None  # of its supervisor, if it has one
    trim: bool = False  # its mission has the trim block


def sail_together(boats: Mapping[str, Entry], time_warp: float) -> list[Voyage]:
    """One voyage for each name."""
    keep_to_this_machine()
    # Forked, so that each need not import all this again. This process has not started ROS.
    forked = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(len(boats), forked, end_with, (os.getpid(),)) as pool:
        return list(pool.map(_sail, boats, boats.values(), [time_warp] * len(boats)))


def _sail(name: str, boat: Entry, time_warp: float) -> Voyage:
    scenario, model = paper_scenario(), boat.model
    if model is None:
        with Vessel(scenario, time_warp) as vessel:
            return reported_voyage(name, scenario, vessel.sail())

    from usv_dnn_supervisor.nodes import topics
    from usv_dnn_supervisor.nodes.messages import from_message
    from usv_dnn_supervisor.nodes.probe import Probe

    with (
        Vessel(scenario, time_warp, trim=boat.trim) as vessel,
        tempfile.TemporaryDirectory() as state_dir,
    ):
        namespace = f"demo/boat_{vessel.port}"
        parameters = {"mode": "active", "model": model, "boat_length": BOAT_LENGTH}
        arguments = ros_arguments(parameters | tied_to(vessel.port, state_dir), namespace, "error")
        with Launcher(arguments) as nodes, Probe(namespace) as probe:
            decisions, receipts = probe.record(topics.DECISION), probe.record(topics.RECEIPT)
            # ROS may take longer to find our probe than the boat takes to reach its first turn.
            beats, deadline = probe.record(topics.HEALTH), time.monotonic() + START_TIMEOUT_S
            while not (
                vessel.serve(lambda: NODES.keys() <= {beat.name for beat in beats}, 0.5)
                and vessel.wait_for_supervisor(0.5)
            ):
                if not nodes.tend() or time.monotonic() > deadline:
                    raise InputError("the supervisor's nodes did not start")
            result = vessel.sail()
    why_not = {receipt.time: receipt.reason for receipt in receipts}
    by_step = {}
    for heard in decisions:
        decision = from_message(Decision, heard)
        if reason := why_not.get(heard.turn.time, "the voyage ended first"):
            own = decision.mission_forecast
            plan = Plan.holding(from_message(Leg, heard.turn.leg).settings)
            decision = Decision(
                plan, False, f"{decision.reason}; {NOT_APPLIED}: {reason}", own, own
            )
        by_step[heard.turn.step] = decision
    return reported_voyage(name, scenario, result, by_step)
