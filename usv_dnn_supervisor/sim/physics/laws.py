"""Where the helm steers and when it wheels over: `BHV_Waypoint`'s own law, and its rivals.

A rival's constants, in order:

    CONSTANT  capture radius, lead, damper: the helm's law with other fixed settings
    PX4       least acceptance radius, look-ahead time, least look-ahead, gain times turning radius
    ADAPTIVE  capture radius, look-ahead, adaptation gain (Fossen 2023)
    VARYING   capture radius, least look-ahead, its range, gamma (Lekkas and Fossen)

Every rival's capture radius is held inside the supervisor's envelope.
"""

import math

from usv_dnn_supervisor.guidance.behaviour import course_to, helm_course
from usv_dnn_supervisor.guidance.envelope import least_capture, most_capture
from usv_dnn_supervisor.guidance.geometry import (
    along_track,
    clamp,
    cross_track,
    distance,
    turn_angle,
)
from usv_dnn_supervisor.sim.physics.compiled import inner
from usv_dnn_supervisor.sim.physics.records import Record

HELM, CONSTANT, PX4, ADAPTIVE, VARYING = range(5)


@inner
def capture_radius(setup: Record, state: Record, leg: Record) -> float:
    """How close to the waypoint the helm moves on."""
    if setup.law == HELM:
        return float(state.settings.capture_radius)
    radius = setup.constants[0]
    if setup.law == PX4:
        turn = turn_angle(leg.start_x, leg.start_y, leg.end_x, leg.end_y, leg.next_x, leg.next_y)
        radius = max(radius, setup.constants[3] * math.tan(abs(turn) / 2))
    return clamp(radius, least_capture(leg), most_capture(leg))


@inner
def course(setup: Record, state: Record, leg: Record) -> float:
    """The yaw to steer."""
    ax, ay, bx, by, x, y = leg.start_x, leg.start_y, leg.end_x, leg.end_y, state.fix_x, state.fix_y
    law, constants = setup.law, setup.constants
    if law == HELM:
        return helm_course(leg, x, y, state.settings.lead, state.settings.damper)
    if law == CONSTANT:
        return helm_course(leg, x, y, constants[1], constants[2])

    length, along = distance(ax, ay, bx, by), along_track(ax, ay, bx, by, x, y)
    across = cross_track(ax, ay, bx, by, x, y)
    if not leg.follows_line or along >= length:
        return math.atan2(by - y, bx - x)
    if law == PX4:
        reach = max(constants[1] * state.fix_speed, constants[2])
        ahead = min(math.sqrt(max(reach * reach - across * across, 0.0)), length - along)
    elif law == ADAPTIVE:
        ahead = constants[1]
        change = setup.helm_period * constants[2] * ahead * across / math.hypot(ahead, across)
        state.crab = clamp(state.crab + change, -1.0, 1.0)
    else:
        ahead = constants[1] + constants[2] * math.exp(-constants[3] * across * across)
    return float(course_to(leg, along + ahead, x, y) - state.crab)
