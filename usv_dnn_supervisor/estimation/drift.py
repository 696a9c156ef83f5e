"""Why the boat moves sideways: the current, a compass that is off, and sliding in turns.

A Kalman filter on the ground velocity across the heading:

    across = current . port + speed * (crab - slide * yaw rate - slow slide * slowly filtered rate)

The speed that the boat reports plays no part, so it does not matter whether that is through the
water or over ground. Leeway from wind counts as current.
"""

import math

from usv_dnn_supervisor.guidance.geometry import Reals, clamp

EAST, NORTH, CRAB, SLIDE, SLOW_SLIDE, STATES = range(6)  # m/s, m/s, rad, s, s
_SHARED = STATES + STATES * STATES  # the means, their covariance by rows, and then room to work
SIZE = _SHARED + STATES

PRIOR_SPREAD = (0.5, 0.5, 0.03, 1.0, 1.0)
WANDER = (0.01, 0.01, 1e-4, 3e-3, 3e-3)  # per square root of a second
LIMIT = (3.0, 3.0, 0.3, 10.0, 10.0)


def variance_at(state: int) -> int:
    """Where the variance of a state is kept."""
    return STATES + state * (STATES + 1)


def prior() -> list[float]:
    """Still water, a true compass and no sliding, none of it sure."""
    drift = [0.0] * SIZE
    for i, spread in enumerate(PRIOR_SPREAD):
        drift[variance_at(i)] = spread**2
    return drift


def learn(
    drift: Reals,
    across: float,
    spread: float,
    yaw: float,
    speed: float,
    rate: float,
    slow_rate: float,
    dt: float,
) -> float:
    """Adds one measurement of the velocity to port, and gives how far off we expected it."""
    effect = (-math.sin(yaw), math.cos(yaw), speed, -speed * rate, -speed * slow_rate)
    surprise, doubt = across, spread * spread
    for i in range(STATES):
        if drift[variance_at(i)] < PRIOR_SPREAD[i] ** 2:
            drift[variance_at(i)] += WANDER[i] ** 2 * dt
        drift[_SHARED + i] = 0.0
        for j in range(STATES):
            drift[_SHARED + i] += drift[STATES + i * STATES + j] * effect[j]
        surprise -= effect[i] * drift[i]
        doubt += effect[i] * drift[_SHARED + i]
    believed = clamp(surprise, -4 * math.sqrt(doubt), 4 * math.sqrt(doubt))
    for i in range(STATES):
        drift[i] = clamp(drift[i] + drift[_SHARED + i] * believed / doubt, -LIMIT[i], LIMIT[i])
        for j in range(STATES):
            drift[STATES + i * STATES + j] -= drift[_SHARED + i] * drift[_SHARED + j] / doubt
    return surprise


def doubt_across(drift: Reals, course: float) -> float:
    """The standard deviation of the current across a course."""
    east, north = -math.sin(course), math.cos(course)
    variance = (
        east * east * drift[variance_at(EAST)]
        + 2 * east * north * drift[variance_at(EAST) + 1]
        + north * north * drift[variance_at(NORTH)]
    )
    return math.sqrt(max(variance, 0.0))
