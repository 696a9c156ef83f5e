"""Keeps watch on a leg: when its turn is due, when trim is, and whether the boat is in trouble.

These are plain functions on a `Watch`. The boat runs them as Python, and the simulator compiles
the same source for a record with the same fields.
"""

import math
from dataclasses import dataclass

from usv_dnn_supervisor.estimation.estimator import GAP_S, HARD_OVER, EstimatorState
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.envelope import (
    UPDATE_DELAY_S,
    Permissions,
    most_capture,
    usual_corridor,
)
from usv_dnn_supervisor.guidance.geometry import distance, wrap
from usv_dnn_supervisor.guidance.trim import letting_go

ALIGNED = math.cos(math.radians(45))  # wide enough for a boat that crabs into a strong current
# So long aligned with a leg, and the turn onto it is over. This and the next are no multiple of a
# usual period of navigation, so that rounding does not decide at which fix.
SETTLE_S = 3.95
TRIM_S = 0.93  # between two runs of the trim network
LISTEN_S = 10.0  # of driving before the first update, to hear who else writes to the helm
ONE_TURN_S = 10.0  # for so long after a wheel-over, short legs are part of that turn

# What can go wrong on our settings, each as it is told to the operator.
TROUBLES = ("", "circles", "stalls", "weaves")
CIRCLES, STALLS, WEAVES = 1.0, 2.0, 3.0
CIRCLE = math.radians(400)  # turned to one side on one leg; a reversal and its recovery take less
STALL_PACE, STALL_S, STALL_GAIN = 0.35, 20.0, math.radians(5)  # the heading error shrinks no more
SWING, SWINGS, SWING_MEMORY_S = math.radians(45), 3.5, 60.0


@dataclass(slots=True)
class Watch:
    """One voyage's. Switches are 1 or 0."""

    # The fields of `Permissions`.
    corridor: float
    extra_passing: float
    may_retune: float
    may_trim: float
    # What the helm has now.
    lead: float = 0.0
    damper: float = 0.0
    capture_radius: float = 0.0
    trimming: float = 0.0
    # The voyage.
    time: float = -math.inf
    yaw: float = 0.0
    under_way_s: float = 0.0
    turn_s: float = math.inf  # since the last wheel-over that had a decision
    caution: float = 0.0  # how often there has been trouble
    # This leg.
    leg_s: float = 0.0
    aligned_s: float = 0.0
    decided: float = 0.0
    far_off: float = 0.0  # it was decided so early that trim may be for the straight alone
    trimmed_at: float = -math.inf
    trouble: float = 0.0  # an index into `TROUBLES`
    turned: float = 0.0  # rad to port
    stalled_s: float = 0.0
    stalled_error: float = 0.0  # rad: the heading error when the stall began
    swing_end: float = 0.0  # `turned` at the far end of the present swing
    swing_side: float = 1.0
    swings: float = 0.0


def new_watch(boat_length: float, permissions: Permissions) -> Watch:
    """At the start of a voyage."""
    corridor, extra_passing, retune, trim = permissions
    corridor = usual_corridor(boat_length) if math.isnan(corridor) else corridor
    return Watch(corridor, extra_passing, float(retune), float(trim))


def begin_leg(watch: Watch, leg: Leg, moved_on: bool) -> None:
    """The helm has moved on to this leg from the one before, or else we join it afresh."""
    if moved_on and leg.repeated:
        return
    if not moved_on:
        watch.time, watch.turn_s = -math.inf, math.inf
    elif watch.decided:
        watch.turn_s = 0.0
    watch.leg_s = watch.aligned_s = watch.far_off = watch.decided = watch.trouble = 0.0
    watch.trimmed_at = -math.inf
    _forget_trouble(watch)


def _holds_the_missions(watch: Watch, leg: Leg) -> bool:
    held = watch.lead, watch.damper, watch.capture_radius
    return held == (leg.lead, leg.damper, leg.capture_radius)


def _forget_trouble(watch: Watch) -> None:
    watch.turned = watch.stalled_s = watch.swing_end = watch.swings = 0.0


def decision_due(watch: Watch, leg: Leg, fix: Fix, estimate: EstimatorState) -> bool:
    """Takes every fix. It is true once a leg, and again if the boat then gets into trouble.

    A long leg that is trimmed and not retuned is also decided again as its turn comes near.
    """
    dt, turned = fix.time - watch.time, wrap(fix.yaw - watch.yaw)
    watch.time, watch.yaw = fix.time, fix.yaw
    length = distance(leg.start_x, leg.start_y, leg.end_x, leg.end_y)
    if 0 < dt <= GAP_S:
        watch.under_way_s += dt
        watch.leg_s += dt
        watch.turn_s += dt
        watch.turned += turned
        if _holds_the_missions(watch, leg) and not watch.trimming:
            _forget_trouble(watch)
        trouble = _trouble(watch, estimate, dt)
        if trouble and not watch.trouble:
            watch.trouble, watch.decided = trouble, 1.0
            watch.caution += 1
            return True
        if not watch.decided:
            east, north = leg.end_x - leg.start_x, leg.end_y - leg.start_y
            ahead = east * math.cos(fix.yaw) + north * math.sin(fix.yaw)
            watch.aligned_s += dt if ahead > ALIGNED * length else 0.0
    to_go = distance(fix.x, fix.y, leg.end_x, leg.end_y)
    far_off = to_go > letting_go(leg.lead, leg.capture_radius, leg.speed)
    if watch.far_off and not far_off:
        watch.far_off = 0.0
        return watch.trimming > 0 and _holds_the_missions(watch, leg) and not watch.trouble
    if watch.decided or leg.repeated:
        return False
    settled = leg.follows_line and watch.aligned_s >= SETTLE_S and watch.under_way_s >= LISTEN_S
    near = most_capture(leg) + UPDATE_DELAY_S * leg.speed
    # The helm may skip a leg that is shorter than the slip radius, within a tick or two.
    same_turn = length <= max(leg.slip_radius, near) and watch.turn_s < ONE_TURN_S
    if settled or (to_go <= near and not same_turn):
        watch.decided, watch.far_off = 1.0, 1.0 * far_off
    return watch.decided > 0


def trim_due(watch: Watch, leg: Leg) -> bool:
    """Whether the trim network is to run now: once a second, and at once on a new leg."""
    if not may_advise(watch, leg) or watch.time - watch.trimmed_at < TRIM_S:
        return False
    watch.trimmed_at = watch.time
    return watch.time > -math.inf


def may_advise(watch: Watch, leg: Leg) -> bool:
    """Whether trim is on, and has a line to hold."""
    return watch.trimming > 0 and leg.follows_line and not leg.repeated


def _trouble(watch: Watch, estimate: EstimatorState, dt: float) -> float:
    swing = watch.swing_side * (watch.turned - watch.swing_end)
    watch.swings -= watch.swings * dt / SWING_MEMORY_S
    if swing < -SWING:
        watch.swings += 1
        watch.swing_side = -watch.swing_side
    if not -SWING <= swing <= 0:
        watch.swing_end = watch.turned

    error = abs(wrap(estimate.order - watch.yaw))
    if estimate.pace > STALL_PACE or error < max(HARD_OVER, watch.stalled_error - STALL_GAIN):
        watch.stalled_s, watch.stalled_error = 0.0, error
    watch.stalled_s += dt

    if abs(watch.turned) > CIRCLE:
        return CIRCLES
    if watch.stalled_s > STALL_S:
        return STALLS
    return WEAVES if watch.swings > SWINGS else 0.0
