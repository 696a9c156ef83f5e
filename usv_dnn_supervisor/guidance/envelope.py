"""What the networks may do, as plain functions of the leg and the mission's own settings."""

import math

import numpy as np

from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.geometry import Reals, clamp, distance
from usv_dnn_supervisor.guidance.settings import Plan, Settings

# All in metres, and all multiples of the one decimal in which the helm reads settings back.
MIN_LEAD, MAX_LEAD = 0.5, 40.0
MIN_DAMPER, MAX_DAMPER = 0.1, 20.0
MIN_CAPTURE = 0.5

UPDATE_DELAY_S = 2.0  # from the helm moving on to its having our next update, at a 1 Hz helm


def least_capture(leg: Leg) -> float:
    """The smallest capture radius allowed: below the mission's only if the leg still ends."""
    still_ends = leg.capture_line or leg.slip_radius >= leg.capture_radius
    if leg.last or not still_ends:
        return leg.capture_radius
    return min(leg.capture_radius, MIN_CAPTURE)


def most_capture(leg: Leg) -> float:
    """The largest capture radius allowed.

    It stays clear of the next waypoint until our next update takes it back, so that one
    wheel-over cannot end two legs.
    """
    if leg.last or leg.capture_radius <= 0:
        return leg.capture_radius
    leg_in = distance(leg.start_x, leg.start_y, leg.end_x, leg.end_y)
    leg_out = distance(leg.end_x, leg.end_y, leg.next_x, leg.next_y)
    most = min(leg.slip_radius, leg_in / 2, (leg_out - UPDATE_DELAY_S * leg.speed) / 2)
    return max(leg.capture_radius, math.floor(most * 10) / 10)


def allowed_pass(capture_radius: Reals, on_mission: Reals, extra: float = 0.0) -> Reals:
    """How far off a waypoint may be passed, for one waypoint or for arrays of them.

    That is the mission's capture radius or, if it is more, the pass on the mission's settings.
    `extra` is the user's `extra_passing`.
    """
    return np.fmax(capture_radius, on_mission) + extra


def _nearest(value: float, low: float, high: float) -> float:
    return clamp(math.floor(value * 10 + 0.5) / 10, low, high)


def confine(plan: Plan, min_capture: float, max_capture: float) -> Plan:
    """The nearest plan inside the envelope, rounded as the helm reads it back."""
    return Plan(
        _nearest(plan.capture_radius, min_capture, max_capture),
        _nearest(plan.turn_lead, MIN_LEAD, MAX_LEAD),
        _nearest(plan.straight_lead, MIN_LEAD, MAX_LEAD),
        _nearest(plan.damper, MIN_DAMPER, MAX_DAMPER),
    )


def violation(leg: Leg, settings: Settings) -> str:
    """Why the helm must not get these settings on this leg; empty where it may."""
    limits = (
        (MIN_LEAD, MAX_LEAD),
        (MIN_DAMPER, MAX_DAMPER),
        (least_capture(leg), most_capture(leg)),
    )
    for name, value, own, (low, high) in zip(
        Settings._fields, settings, leg.settings, limits, strict=True
    ):
        if value != own and not low <= value <= high:
            return f"{name} {value:g} m is outside {low:g} to {high:g} m"
    return ""
