"""The nodes and the bridge around the compiled step, for one voyage of a batch."""

import math
from dataclasses import fields
from typing import Any

from usv_dnn_supervisor.estimation import drift, estimator
from usv_dnn_supervisor.estimation.estimator import EstimatorState
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.guidance.behaviour import helm_course
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.guidance.settings import Settings, scheduled
from usv_dnn_supervisor.guidance.trim import LAPSE_S, WEIGHT, Trim, advised_course
from usv_dnn_supervisor.sim.physics import step
from usv_dnn_supervisor.sim.physics.compiled import inner
from usv_dnn_supervisor.sim.physics.records import PLAN, Record, record_type
from usv_dnn_supervisor.supervisor import watch
from usv_dnn_supervisor.supervisor.situation import Situation, describe_in
from usv_dnn_supervisor.supervisor.watch import Watch

NOTHING, DECISION, TRIM = range(3)  # what a voyage waits for


def _fields_of(kind: Any) -> Any:
    return record_type(
        *(("drift", float, drift.SIZE) if f.name == "drift" else f.name for f in fields(kind))
    )


SITUATION = record_type(*Situation._fields)
SUPERVISION = record_type(
    ("estimate", _fields_of(EstimatorState)),
    ("watch", _fields_of(Watch)),
    ("plan", PLAN),
    ("moved_on", bool),  # from the waypoint that the plan is for
    ("posted", record_type(*Settings._fields)),
    ("trim", record_type(*Trim._fields)),
    "side",  # by which the last situation was mirrored
    "fix_time",
    ("waits_for", int),
    "dies_at",  # our computer does, and the helm keeps what it has
)


@inner
def _fix(own: Record, state: Record) -> Fix:
    return Fix(own.fix_time, state.fix_x, state.fix_y, state.fix_yaw, state.fix_speed)


@inner
def _post(own: Record, state: Record, leg: Record) -> None:
    lead, damper, capture_radius = scheduled(own.plan, leg.capture_radius, own.moved_on)
    posted = own.posted
    if (lead, damper, capture_radius) != (posted.lead, posted.damper, posted.capture_radius):
        step.assign(posted, lead, damper, capture_radius)
        state.updates += 1


@inner
def deliver(own: Record, state: Record) -> None:
    """What we have posted reaches the helm before its next tick."""
    if state.time >= watch.LISTEN_S:
        posted = own.posted
        step.assign(state.settings, posted.lead, posted.damper, posted.capture_radius)
        step.assign(own.watch, posted.lead, posted.damper, posted.capture_radius)


@inner
def _advise(own: Record, state: Record, leg: Record) -> None:
    if not watch.may_advise(own.watch, leg):
        state.advised_until = 0.0
        return
    x, y, trim = state.fix_x, state.fix_y, own.trim
    course = helm_course(leg, x, y, state.settings.lead, state.settings.damper)
    last = state.advice if state.advised_until > 0 else math.nan
    real = Trim(trim.lead, own.side * trim.crab, own.side * trim.correction)
    state.advice, state.advice_weight = advised_course(leg, x, y, course, real, last), WEIGHT
    state.advised_until = state.time + LAPSE_S


@inner
def hear(own: Record, bank: Array, state: Record, leg: Record, event: int) -> None:
    """Takes a fix or a tick of the helm, and notes what must be answered before the next."""
    if event == step.FIX:
        own.fix_time = state.time
        estimator.hear_fix(own.estimate, bank, _fix(own, state), leg.speed)
        if watch.decision_due(own.watch, leg, _fix(own, state), own.estimate):
            own.waits_for = DECISION
            return
    else:
        estimator.hear_order(own.estimate, state.time, state.desired_yaw)
        if event != step.MOVED_ON:
            return
        watch.begin_leg(own.watch, leg, True)
        own.moved_on |= not leg.repeated
        _post(own, state, leg)
        deliver(own, state)
    _trim_or_advise(own, state, leg)


@inner
def _trim_or_advise(own: Record, state: Record, leg: Record) -> None:
    own.waits_for = TRIM if watch.trim_due(own.watch, leg) else NOTHING
    if own.waits_for == NOTHING:
        _advise(own, state, leg)


@inner
def take_answer(own: Record, state: Record, leg: Record, answer: Array) -> None:
    """Goes on with the fields of the `Plan` or the `Trim` that it waited for."""
    if own.waits_for == TRIM:
        own.trim.lead, own.trim.crab, own.trim.correction = answer[0], answer[1], answer[2]
    else:
        plan = own.plan
        plan.capture_radius, plan.turn_lead, plan.straight_lead = answer[0], answer[1], answer[2]
        plan.damper, plan.trim = answer[3], answer[4]
        own.moved_on, own.watch.trimming = False, own.plan.trim
        _post(own, state, leg)
        deliver(own, state)
    _trim_or_advise(own, state, leg)


@inner
def ask(own: Record, bank: Array, state: Record, leg: Record, situation: Record) -> None:
    """Fills in the situation."""
    if own.waits_for == DECISION or own.watch.leg_s == 0:
        estimator.refresh(own.estimate, bank, leg.speed)
    describe_in(situation, leg, _fix(own, state), own.estimate, own.watch)
    own.side = situation.side
