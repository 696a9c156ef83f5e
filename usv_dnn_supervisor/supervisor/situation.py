"""All that the networks are told about the coming turn."""

import math
from typing import NamedTuple

from usv_dnn_supervisor.estimation import drift, estimator
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.envelope import least_capture, most_capture
from usv_dnn_supervisor.guidance.geometry import Array, cross_track, distance, turn_angle, wrap
from usv_dnn_supervisor.guidance.settings import Settings

HORIZON_S = 75.0  # to the networks, a leg that takes longer is one of this length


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

    @property
    def settings(self) -> Settings:
        """The mission's own values of the settings that we may change."""
        return Settings(self.lead, self.damper, self.capture_radius)


def describe(leg: Leg, fix: Fix, state: Array) -> Situation:
    """The turn at the end of this leg, for a boat at this fix with this estimator state."""
    boat = estimator.boat_of(state, leg.speed)
    angle = turn_angle(leg.start_x, leg.start_y, leg.end_x, leg.end_y, leg.next_x, leg.next_y)
    next_angle = turn_angle(leg.end_x, leg.end_y, leg.next_x, leg.next_y, leg.after_x, leg.after_y)
    inwards = 1.0 if angle >= 0 else -1.0
    course_in = math.atan2(leg.end_y - leg.start_y, leg.end_x - leg.start_x)
    course_out = course_in + angle
    horizon = HORIZON_S * leg.speed
    current = math.hypot(boat.current_east, boat.current_north)
    flow = math.atan2(boat.current_north, boat.current_east)
    crabbing = boat.crab * leg.speed
    return Situation(
        leg.speed,
        abs(angle),
        inwards * next_angle,
        min(distance(leg.start_x, leg.start_y, leg.end_x, leg.end_y), horizon),
        min(distance(leg.end_x, leg.end_y, leg.next_x, leg.next_y), horizon),
        min(distance(fix.x, fix.y, leg.end_x, leg.end_y), horizon),
        leg.lead,
        leg.damper,
        leg.capture_radius,
        leg.slip_radius,
        1.0 * leg.capture_line,
        1.0 * leg.follows_line,
        1.0 * leg.last,
        least_capture(leg),
        most_capture(leg),
        inwards * cross_track(leg.start_x, leg.start_y, leg.end_x, leg.end_y, fix.x, fix.y),
        inwards * wrap(fix.yaw - course_in),
        inwards * state[estimator.RATE],
        inwards * state[estimator.SLOW_RATE],
        state[estimator.PACE],
        inwards * state[estimator.HELD_ERROR],
        inwards * (current * math.sin(flow - course_in) + crabbing),
        current * math.cos(flow - course_in),
        inwards * (current * math.sin(flow - course_out) + crabbing),
        current * math.cos(flow - course_out),
        drift.doubt_across(state[estimator.DRIFT : estimator.FILTERS], course_out),
        boat.length,
        boat.gain,
        boat.turn_rate,
        boat.lag,
        boat.delay,
        boat.learned_speed,
        boat.confidence,
        boat.misfit,
        boat.slide,
        boat.slow_slide,
        boat.straight_speed,
        boat.turn_speed,
        boat.helm_period,
        boat.fix_period,
        boat.position_noise,
        boat.yaw_noise,
    )
