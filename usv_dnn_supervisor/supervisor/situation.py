"""All that the networks are told about the coming turn."""

import math
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from usv_dnn_supervisor.estimation import drift
from usv_dnn_supervisor.estimation.estimator import EstimatorState
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.guidance.behaviour import Leg, helm_course
from usv_dnn_supervisor.guidance.envelope import least_capture, most_capture
from usv_dnn_supervisor.guidance.geometry import (
    Array,
    Reals,
    clamp,
    cross_track,
    distance,
    turn_angle,
    wrap,
)
from usv_dnn_supervisor.guidance.settings import Plan, Settings
from usv_dnn_supervisor.supervisor.watch import Watch

HORIZON_S = 75.0  # to the networks, a leg that takes longer is one of this length
# Beyond these, more room or faster programs make no difference to the networks.
WIDEST_CORRIDOR, MOST_EXTRA_PASSING, LEAST_PERIOD = 20.0, 10.0, 0.1


class Situation(NamedTuple):
    """A turn, mirrored if need be so that it goes to port: signed values are positive inwards."""

    speed: float  # m/s, as ordered
    angle: float  # rad: the change of course at the waypoint, 0 to pi
    next_angle: float  # rad: the same at the waypoint after, signed
    leg_in: float  # m; this and the next two stop at the horizon
    leg_out: float  # m
    to_go: float  # m, to the waypoint
    lead: float  # m; this and the next five are the mission's own
    damper: float  # m; negative if unset
    capture_radius: float  # m
    slip_radius: float  # m
    capture_line: float  # 1 or 0
    follows_line: float  # 1 or 0
    last: float  # 1 where the behaviour completes at the waypoint
    min_capture: float  # m: the envelope's bounds on the capture radius
    max_capture: float  # m
    offset: float  # m: the cross-track error now
    heading_error: float  # rad: the heading now, from the leg's course
    yaw_rate: float  # rad/s, now
    slow_yaw_rate: float  # rad/s, over the last few seconds; the boat still slides from it
    pace: float  # the speed through the water now, as a share of the ordered speed
    held_error: float  # rad: the heading error that the autopilot is left with on a straight
    set_in: float  # m/s: the boat's set across the leg in
    push_in: float  # m/s: the current along it
    set_out: float  # m/s: the same two for the leg out
    push_out: float  # m/s
    set_doubt: float  # m/s: the standard deviation of set_out
    boat_length: float  # this and the rest are described in `estimator.BoatEstimate`
    gain: float
    turn_rate: float
    lag: float
    delay: float
    learned_speed: float
    confidence: float
    misfit: float
    slide: float
    slow_slide: float
    straight_speed: float
    turn_speed: float
    helm_period: float
    fix_period: float
    position_noise: float
    yaw_noise: float
    hard_speed: float  # the pace with the rudder hard over
    hard_rate: float  # rad/s then
    hard_s: float  # for how long those two have been seen
    leg_after: float  # m: the leg after the leg out
    after_angle: float  # rad: the change of course at its end, signed
    angle_behind: float  # rad: the same at the start of this leg
    along: float  # m from the start of this leg
    leg_s: float  # s on this leg
    offset_out: float  # m: the cross-track error from the leg out
    offset_behind: float  # m: and from the leg before, positive inside the corner behind
    cross_speed: float  # m/s over ground, across this leg
    along_speed: float  # m/s: and along it
    surprise: float  # m/s across the heading that the current and sliding do not explain
    reported_pace: float  # the speed that navigation reports, as a share of the ordered speed
    order_error: float  # rad: the helm's last order, from the heading
    corridor: float  # m; this and the next three are what we are allowed
    extra_passing: float  # m
    may_retune: float  # 1 or 0
    may_trim: float  # 1 or 0
    helm_lead: float  # m; this and the next two are what the helm has now
    helm_damper: float
    helm_capture: float
    helm_course: float  # rad: what it would steer by itself, from the leg's course
    crab: float  # rad: the heading that holds the boat on the leg, from the leg's course
    set_in_doubt: float  # m/s: the standard deviation of set_in
    side: float  # 1 where the real turn goes to port, and -1 where it is mirrored
    trouble: float  # what has just gone wrong on our settings: an index into `watch.TROUBLES`
    caution: float  # how often that has happened on this voyage

    @property
    def settings(self) -> Settings:
        """The mission's own values of the settings that we may change."""
        return Settings(self.lead, self.damper, self.capture_radius)


def describe(leg: Leg, fix: Fix, state: EstimatorState, watch: Watch) -> Situation:
    """The turn at the end of this leg, for a boat at this fix."""
    turn = SimpleNamespace()
    describe_in(turn, leg, fix, state, watch)
    return Situation(**vars(turn))


def describe_in(turn: Any, leg: Leg, fix: Fix, state: EstimatorState, watch: Watch) -> None:
    """Sets every field of a `Situation` on `turn`, which in the simulator is a record."""
    ax, ay, bx, by, x, y = leg.from_x, leg.from_y, leg.end_x, leg.end_y, fix.x, fix.y
    angle = turn_angle(ax, ay, bx, by, leg.out_x, leg.out_y)
    behind = turn_angle(leg.behind_x, leg.behind_y, ax, ay, bx, by)
    side, horizon = 1.0 if angle >= 0 else -1.0, HORIZON_S * leg.speed
    course = math.atan2(by - ay, bx - ax)
    cos, sin = math.cos(course), math.sin(course)
    cos_out, sin_out = math.cos(course + angle), math.sin(course + angle)
    east, north = state.drift[drift.EAST], state.drift[drift.NORTH]
    crabbing = state.drift[drift.CRAB] * leg.speed
    set_in = north * cos - east * sin + crabbing
    through_water = leg.speed * max(state.straight_speed, 0.5)
    own_course = helm_course(leg, x, y, watch.lead, watch.damper)
    off_behind = cross_track(leg.behind_x, leg.behind_y, ax, ay, x, y)
    turn.speed = leg.speed
    turn.angle = abs(angle)
    turn.next_angle = side * leg.next_angle
    turn.leg_in = min(distance(ax, ay, bx, by), horizon)
    turn.leg_out = min(distance(bx, by, leg.out_x, leg.out_y), horizon)
    turn.to_go = min(distance(x, y, bx, by), horizon)
    turn.lead = leg.lead
    turn.damper = leg.damper
    turn.capture_radius = leg.capture_radius
    turn.slip_radius = leg.slip_radius
    turn.capture_line = 1.0 * leg.capture_line
    turn.follows_line = 1.0 * leg.follows_line
    turn.last = 1.0 * (leg.last | leg.final)
    turn.min_capture = least_capture(leg)
    turn.max_capture = most_capture(leg)
    turn.offset = side * cross_track(ax, ay, bx, by, x, y)
    turn.heading_error = side * wrap(fix.yaw - course)
    turn.yaw_rate = side * state.rate
    turn.slow_yaw_rate = side * state.slow_rate
    turn.pace = state.pace
    turn.held_error = side * state.held_error
    turn.set_in = side * set_in
    turn.push_in = east * cos + north * sin
    turn.set_out = side * (north * cos_out - east * sin_out + crabbing)
    turn.push_out = east * cos_out + north * sin_out
    turn.set_doubt = drift.doubt_across(state.drift, course + angle)
    turn.boat_length = state.length
    turn.gain = state.gain
    turn.turn_rate = state.turn_rate
    turn.lag = state.lag
    turn.delay = state.delay
    turn.learned_speed = state.learned_speed
    turn.confidence = state.confidence
    turn.misfit = state.misfit
    turn.slide = state.drift[drift.SLIDE] + state.drift[drift.SLOW_SLIDE]
    turn.slow_slide = state.drift[drift.SLOW_SLIDE]
    turn.straight_speed = state.straight_speed
    turn.turn_speed = state.turn_speed
    turn.helm_period = max(state.helm_period, LEAST_PERIOD)
    turn.fix_period = max(state.fix_period, LEAST_PERIOD)
    turn.position_noise = max(math.sqrt(state.position_variance), 0.005)
    turn.yaw_noise = max(math.sqrt(state.rate_variance), 0.001)
    turn.hard_speed = state.hard_speed
    turn.hard_rate = state.hard_rate
    turn.hard_s = state.hard_s
    turn.leg_after = min(leg.leg_after, horizon)
    turn.after_angle = side * leg.after_angle
    turn.angle_behind = side * behind
    turn.along = min((x - ax) * cos + (y - ay) * sin, horizon)
    turn.leg_s = min(watch.leg_s, HORIZON_S)
    turn.offset_out = clamp(
        side * cross_track(bx, by, leg.out_x, leg.out_y, x, y), -horizon, horizon
    )
    turn.offset_behind = clamp(math.copysign(1.0, behind) * off_behind, -horizon, horizon)
    turn.cross_speed = side * (state.north * cos - state.east * sin)
    turn.along_speed = state.east * cos + state.north * sin
    turn.surprise = side * state.surprise
    turn.reported_pace = state.reported_pace
    turn.order_error = side * wrap(state.order - fix.yaw)
    turn.corridor = min(watch.corridor, WIDEST_CORRIDOR)
    turn.extra_passing = min(watch.extra_passing, MOST_EXTRA_PASSING)
    turn.may_retune = watch.may_retune * (leg.lead > 0)
    turn.may_trim = watch.may_trim
    turn.helm_lead = watch.lead
    turn.helm_damper = watch.damper
    turn.helm_capture = watch.capture_radius
    turn.helm_course = side * wrap(own_course - course)
    turn.crab = -side * math.asin(clamp(set_in / through_water, -0.9, 0.9))
    turn.set_in_doubt = drift.doubt_across(state.drift, course)
    turn.side = side
    turn.trouble = watch.trouble
    turn.caution = watch.caution


def reach_of(known: Situation) -> Reals:
    """How far the boat sails while it answers a new course, in metres."""
    return known.speed / known.gain + known.speed * (abs(known.lag) + abs(known.slide))


_PLACES = {name: place for place, name in enumerate(Situation._fields)}


class _Columns:
    def __init__(self, situations: Reals) -> None:
        self._situations = situations

    def __getattr__(self, name: str) -> Reals:
        return self._situations[..., _PLACES[name]]


def columns(situations: Reals) -> Any:
    """Stands for a `Situation` whose every field is a column of these rows."""
    return _Columns(situations)


_HOLDING = np.array([_PLACES[name] for name in ("capture_radius", "lead", "lead", "damper")])


def mission_plans(situations: Array) -> Array:
    """For each row, the plan that holds the mission's own settings, with no trim."""
    plans = np.zeros((len(situations), len(Plan._fields)), situations.dtype)
    plans[:, : len(_HOLDING)] = situations.take(_HOLDING, axis=1)
    return plans


def keeps_settings(plans: Array, missions: Array) -> Reals:
    """Whether each plan leaves the mission's settings as they are; it may still trim."""
    return (plans[..., : len(_HOLDING)] == missions[..., : len(_HOLDING)]).all(axis=-1)
