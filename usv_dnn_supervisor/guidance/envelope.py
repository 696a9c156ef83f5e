"""What the networks may do, as plain functions of the leg and the mission's own settings."""

import math
from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.geometry import Array, Reals, distance
from usv_dnn_supervisor.guidance.settings import Plan, Settings

# All in metres, and all multiples of the one decimal in which the helm reads settings back.
MIN_LEAD, MAX_LEAD = 0.5, 40.0
MIN_DAMPER, MAX_DAMPER = 0.1, 20.0
MIN_CAPTURE = 0.5
# Of the fields of `Plan` after the capture radius.
_LEAST, _MOST = np.array([(MIN_LEAD, MIN_LEAD, MIN_DAMPER, 0), (MAX_LEAD, MAX_LEAD, MAX_DAMPER, 1)])

UPDATE_DELAY_S = 2.0  # from the helm moving on to its having our next update, at a 1 Hz helm


class Permissions(NamedTuple):
    """What the user and the mission allow us."""

    corridor: float = math.nan  # m inside a corner; NaN for `usual_corridor`
    extra_passing: float = 0.0  # m
    retune: bool = True
    trim: bool = False


RETUNING = Permissions()


def least_capture(leg: Leg) -> float:
    """The smallest capture radius allowed: below the mission's only if the leg still ends."""
    still_ends = leg.capture_line or leg.slip_radius >= leg.capture_radius
    if leg.last or leg.final or not still_ends:
        return leg.capture_radius
    return min(leg.capture_radius, MIN_CAPTURE)


def most_capture(leg: Leg) -> float:
    """The largest capture radius allowed.

    It stays clear of the next waypoint until our next update takes it back, so that one
    wheel-over cannot end two legs.
    """
    if leg.last or leg.final or leg.capture_radius <= 0:
        return leg.capture_radius
    leg_in = distance(leg.from_x, leg.from_y, leg.end_x, leg.end_y)
    leg_out = distance(leg.end_x, leg.end_y, leg.out_x, leg.out_y)
    most = min(leg.slip_radius, leg_in / 2, (leg_out - UPDATE_DELAY_S * leg.speed) / 2)
    return max(leg.capture_radius, math.floor(most * 10) / 10)


def allowed_pass(capture_radius: Reals, on_mission: Reals, extra: Reals = 0.0) -> Reals:
    """How far off a waypoint may be passed, for one waypoint or for arrays of them.

    That is the mission's capture radius or, if it is more, the pass on the mission's settings.
    `extra` is the user's `extra_passing`.
    """
    return np.fmax(capture_radius, on_mission) + extra


def allowed_cut(corridor: Reals, on_mission: Reals) -> Reals:
    """How deep a corner may be cut: as on the mission's settings, or by the corridor if more."""
    return np.fmax(corridor, on_mission)


def usual_corridor(boat_length: float) -> float:
    """The default corridor."""
    return max(boat_length / 4, 1.0)


def plan_bounds(min_capture: Reals, max_capture: Reals) -> tuple[Array, Array]:
    """The least and the most of each field of a `Plan`, along a new last axis."""
    low, high = np.empty((2, *np.shape(min_capture), len(Plan._fields)))
    low[..., 1:], high[..., 1:] = _LEAST, _MOST
    low[..., 0], high[..., 0] = min_capture, max_capture
    return low, high


def confine(plans: Reals, min_capture: Reals, max_capture: Reals) -> Array:
    """The nearest plans inside the envelope, rounded as the helm reads them back.

    The last axis of `plans` has the fields of `Plan`.
    """
    low, high = plan_bounds(min_capture, max_capture)
    inside: Array = np.minimum(np.maximum(np.floor(np.multiply(plans, 10.0) + 0.5) / 10, low), high)
    return inside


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
