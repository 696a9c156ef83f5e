"""All that the networks are told about the coming turn."""

import math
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
    side: float  # 1 where the real turn goes to port, and -1 where it is mirrored
    trouble: float  # what has just gone wrong on our settings: an index into `watch.TROUBLES`
    caution: float  # how often that has happened on this voyage

    @property
    def settings(self) -> Settings:
        """The mission's own values of the settings that we may change."""
        return Settings(self.lead, self.damper, self.capture_radius)


def describe(leg: Leg, fix: Fix, state: EstimatorState, watch: Watch) -> Situation:
    """The turn at the end of this leg, for a boat at this fix."""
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
    return Situation(
        speed=leg.speed,
        angle=abs(angle),
        next_angle=side * leg.next_angle,
        leg_in=min(distance(ax, ay, bx, by), horizon),
        leg_out=min(distance(bx, by, leg.out_x, leg.out_y), horizon),
        to_go=min(distance(x, y, bx, by), horizon),
        lead=leg.lead,
        damper=leg.damper,
        capture_radius=leg.capture_radius,
        slip_radius=leg.slip_radius,
        capture_line=1.0 * leg.capture_line,
        follows_line=1.0 * leg.follows_line,
        last=1.0 * (leg.last | leg.final),
        min_capture=least_capture(leg),
        max_capture=most_capture(leg),
        offset=side * cross_track(ax, ay, bx, by, x, y),
        heading_error=side * wrap(fix.yaw - course),
        yaw_rate=side * state.rate,
        slow_yaw_rate=side * state.slow_rate,
        pace=state.pace,
        held_error=side * state.held_error,
        set_in=side * set_in,
        push_in=east * cos + north * sin,
        set_out=side * (north * cos_out - east * sin_out + crabbing),
        push_out=east * cos_out + north * sin_out,
        set_doubt=drift.doubt_across(state.drift, course + angle),
        boat_length=state.length,
        gain=state.gain,
        turn_rate=state.turn_rate,
        lag=state.lag,
        delay=state.delay,
        learned_speed=state.learned_speed,
        confidence=state.confidence,
        misfit=state.misfit,
        slide=state.drift[drift.SLIDE] + state.drift[drift.SLOW_SLIDE],
        slow_slide=state.drift[drift.SLOW_SLIDE],
        straight_speed=state.straight_speed,
        turn_speed=state.turn_speed,
        helm_period=max(state.helm_period, LEAST_PERIOD),
        fix_period=max(state.fix_period, LEAST_PERIOD),
        position_noise=max(math.sqrt(state.position_variance), 0.005),
        yaw_noise=max(math.sqrt(state.rate_variance), 0.001),
        hard_speed=state.hard_speed,
        hard_rate=state.hard_rate,
        hard_s=state.hard_s,
        leg_after=min(leg.leg_after, horizon),
        after_angle=side * leg.after_angle,
        angle_behind=side * behind,
        along=min((x - ax) * cos + (y - ay) * sin, horizon),
        leg_s=min(watch.leg_s, HORIZON_S),
        offset_out=clamp(side * cross_track(bx, by, leg.out_x, leg.out_y, x, y), -horizon, horizon),
        offset_behind=clamp(math.copysign(1.0, behind) * off_behind, -horizon, horizon),
        cross_speed=side * (state.north * cos - state.east * sin),
        along_speed=state.east * cos + state.north * sin,
        surprise=side * state.surprise,
        reported_pace=state.reported_pace,
        order_error=side * wrap(state.order - fix.yaw),
        corridor=min(watch.corridor, WIDEST_CORRIDOR),
        extra_passing=min(watch.extra_passing, MOST_EXTRA_PASSING),
        may_retune=watch.may_retune * (leg.lead > 0),
        may_trim=watch.may_trim,
        helm_lead=watch.lead,
        helm_damper=watch.damper,
        helm_capture=watch.capture_radius,
        helm_course=side * wrap(own_course - course),
        crab=-side * math.asin(clamp(set_in / through_water, -0.9, 0.9)),
        side=side,
        trouble=watch.trouble,
        caution=watch.caution,
    )


def columns(situations: Reals) -> Any:
    """A `Situation` whose every field is a column of these rows."""
    return Situation._make(np.moveaxis(situations, -1, 0))


_HOLDING = [Situation._fields.index(name) for name in ("capture_radius", "lead", "lead", "damper")]


def mission_plans(situations: Array) -> Array:
    """For each row, the plan that holds the mission's own settings, with no trim."""
    plans = np.zeros((len(situations), len(Plan._fields)), situations.dtype)
    plans[:, : len(_HOLDING)] = situations[:, _HOLDING]
    return plans


def keeps_settings(plans: Array, missions: Array) -> Reals:
    """Whether each plan leaves the mission's settings as they are; it may still trim."""
    return (plans[..., : len(_HOLDING)] == missions[..., : len(_HOLDING)]).all(axis=-1)
