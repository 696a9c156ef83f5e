"""The boat of a profile, as the simulator sails it."""

import math
from collections.abc import Mapping
from dataclasses import asdict

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation import estimator
from usv_dnn_supervisor.estimation.estimator import BoatEstimate
from usv_dnn_supervisor.estimation.profile import Profile, first_estimate
from usv_dnn_supervisor.guidance.geometry import Reals, clamp
from usv_dnn_supervisor.sim.scenarios.boat import Autopilot, Boat, EstimatedHull

SHORTEST_STEP, LONGEST_STEP = 0.1, 0.26  # s
# These are above 0 in any hull, and are fitted by their logarithms.
POSITIVE = frozenset(
    (
        *("speed", "gain", "top_rate", "yaw_lag", "rudder_lag", "rudder_rate", "yaw_drag"),
        *("straight_speed", "slide_drag", "speed_lag", "slide", "slide_lag", "sway_drag"),
    )
)


def steps_of(fix_period: float) -> tuple[float, int]:
    """The hull's step, and how many of them lie between two fixes. It is fitted at that step."""
    period = max(fix_period, SHORTEST_STEP)
    count = math.ceil(period / LONGEST_STEP)
    return period / count, count


def estimate_of(profile: Profile, speed: float = 0.0) -> BoatEstimate:
    """What the estimator makes of the profile, for an ordered speed or else for its own."""
    state, bank = first_estimate(profile.length, profile)
    estimator.refresh(state, bank, speed)
    return estimator.boat_of(state)


def rough_hull(boat: BoatEstimate) -> dict[str, float]:
    """The fields of an `EstimatedHull` that answers like the estimate, and three more.

    It turns so at `speed`, and at others in proportion to `speed_power`. `crab` is the angle by
    which its track lies to port of the compass's heading.
    """
    slide, pace = max(boat.slide, 0.02), max(boat.straight_speed, 0.1)
    hull = EstimatedHull(
        gain=boat.gain,
        top_rate=boat.turn_rate,
        yaw_lag=max(boat.lag - max(boat.delay, 0.0), 0.05),
        rudder_lag=max(boat.delay, 0.05),
        yaw_drag=0.01,
        straight_speed=pace,
        rudder_drag=clamp(1.2 * (1 - boat.turn_speed / pace), 0.0, 0.85),
        slide_drag=0.01,
        slide=slide,
        slide_lag=0.6 + 3.2 * clamp(boat.slow_slide / slide, 0.0, 1.0),
        sway_drag=0.01,
    )
    # `uSimMarine`, which does not slide, turns with the speed or with its square. Two thrusters
    # turn a boat alike at any speed, and a rudder lies between.
    power = 1.5 if boat.slide < 0.1 else 0.3
    return {
        **asdict(hull),
        "speed": max(boat.learned_speed, 0.1),
        "speed_power": power,
        "crab": 0.0,
    }


def at_speed(hull: Mapping[str, Reals], speed: Reals) -> dict[str, Reals]:
    """The fields of the `EstimatedHull` at another ordered speed; all may be arrays."""
    fields = {name: value for name, value in hull.items() if name != "crab"}
    factor = (speed / fields.pop("speed")) ** fields.pop("speed_power")
    return fields | {name: fields[name] * factor for name in ("gain", "top_rate")}


def estimated_boat(profile: Profile, speed: float) -> Boat:
    """On the hull that `calibrate` has fitted, or else on that of the estimate on board."""
    boat = estimate_of(profile)
    hull = rough_hull(boat)
    if profile.hull:
        if profile.hull.keys() != hull.keys() or min(profile.hull[k] for k in POSITIVE) <= 0:
            raise InputError("the profile's hull is damaged; `calibrate` makes a new profile")
        hull = dict(profile.hull)
    step, steps_per_fix = steps_of(boat.fix_period)
    return Boat(
        length=profile.length,
        hull=EstimatedHull(**at_speed(hull, speed)),
        autopilot=Autopilot(rate=1.0),  # only so that the rudder is sampled
        helm_rate=1 / max(boat.helm_period, 0.05),
        step_rate=1 / step,
        steps_per_fix=steps_per_fix,
        compass_error=-hull["crab"],
    )
