"""The boat estimate: turns fixes and the helm's orders into samples for the two learners.

The whole state is one flat array, and these are plain functions on it: the boat runs them as
Python, and the simulator compiles the same source.
"""

import math
from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.estimation import drift, steering
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.guidance.geometry import Array, clamp, wrap

SAMPLE_S = 0.45  # fixes closer together than this are one sample
GAP_S = 2.5  # after a longer silence of the helm or of navigation, we start afresh
WARM_UP_S = 3.0  # the lags need this long after a fresh start
TURNING = 0.12  # rad; the order differs by this much from its recent mean
MIN_SPEED = 0.1  # m/s
MAX_YAW_RATE = 3.0  # rad/s; more than this is a jump of the compass

(
    LENGTH,
    ORDER_TIME,
    ORDER,  # the desired yaw
    USUAL_ORDER,  # its recent mean
    FIX_TIME,
    YAW,
    ERROR_TIME,
    ERROR_SUM,  # the integral of the heading error since the last sample
    SAMPLE_TIME,
    SAMPLE_X,
    SAMPLE_Y,
    SAMPLE_YAW,
    UNBROKEN_S,
    RATE,
    SLOW_RATE,
    PACE,  # the speed through the water now, as a share of the ordered speed
    HELD_ERROR,  # the heading error that the autopilot is left with on a straight
    HELM_PERIOD,
    FIX_PERIOD,
    POSITION_VARIANCE,
    RATE_VARIANCE,
    STRAIGHT_SPEED,
    TURN_SPEED,
    TURNED,  # rad, behind TURN_SPEED
    DRIFT,
) = range(25)
FILTERS = DRIFT + drift.SIZE
EVIDENCE = FILTERS + steering.FILTERS_SIZE
SIZE = EVIDENCE + steering.EVIDENCE_SIZE


class BoatEstimate(NamedTuple):
    """What we believe of the boat with its autopilot, and of the water that it is in."""

    length: float  # m, as the user gave it
    gain: float  # 1/s: yaw rate for each radian of a small heading error
    turn_rate: float  # rad/s, at a large heading error
    lag: float  # s: how late the yaw rate follows the error
    delay: float  # s: the part of the lag in which nothing happens yet; negative for a lead
    learned_speed: float  # m/s: the ordered speed at which those were learned
    confidence: float  # 0 for the prior by length; near 1 after many turns
    misfit: float  # the share of the yaw rate in turns that those do not explain
    slide: float  # s: sideslip angle for each rad/s of a steady turn
    slow_slide: float  # s: the part of it that takes seconds to build and to die away
    straight_speed: float  # speed through the water, as a share of the ordered speed
    turn_speed: float  # the same in turns
    crab: float  # rad to port: what is left of a sideways set when the current is taken out
    current_east: float  # m/s
    current_north: float
    helm_period: float  # s
    fix_period: float  # s
    position_noise: float  # m, from one sample to the next
    yaw_noise: float  # rad/s, on straights


def new_state(length: float) -> Array:
    """The estimate of a boat of which we know only the length."""
    state = np.zeros(SIZE)
    state[LENGTH], state[PACE] = length, 1.0
    state[HELM_PERIOD] = state[FIX_PERIOD] = 0.25
    state[POSITION_VARIANCE] = 0.05**2
    state[RATE_VARIANCE] = 0.01**2
    state[STRAIGHT_SPEED], state[TURN_SPEED], state[TURNED] = 1.0, 0.85, 0.3
    drift.start(state[DRIFT:FILTERS])
    interrupt(state)
    return state


def interrupt(state: Array) -> None:
    """Keeps what was learned, but joins no later fix or order to an earlier one."""
    state[ORDER_TIME] = state[FIX_TIME] = state[SAMPLE_TIME] = -math.inf


def _blend(state: Array, at: int, value: float, share: float) -> None:
    state[at] += (value - state[at]) * min(share, 1.0)


def _hold_error(state: Array, time: float) -> None:
    """Integrates the heading error as the autopilot sees it: held from one message to the next."""
    state[ERROR_SUM] += wrap(state[ORDER] - state[YAW]) * max(time - state[ERROR_TIME], 0.0)
    state[ERROR_TIME] = max(time, state[ERROR_TIME])


def hear_order(state: Array, time: float, yaw: float) -> None:
    """Takes the helm's desired heading."""
    _hold_error(state, time)
    period = time - state[ORDER_TIME]
    if 0 <= period <= GAP_S:
        _blend(state, HELM_PERIOD, period, 0.1)
    else:
        state[SAMPLE_TIME] = -math.inf
    state[ORDER_TIME], state[ORDER] = time, yaw


def hear_fix(state: Array, fix: Fix, ordered_speed: float) -> None:
    """Takes a fix, and learns from it if the boat has been sailing under the helm's orders."""
    _hold_error(state, fix.time)
    period = fix.time - state[FIX_TIME]
    if 0 <= period <= GAP_S:
        _blend(state, FIX_PERIOD, period, 0.1)
    state[FIX_TIME], state[YAW] = fix.time, fix.yaw

    dt = fix.time - state[SAMPLE_TIME]
    if 0 <= dt < SAMPLE_S:
        return
    steered = abs(fix.time - state[ORDER_TIME]) <= GAP_S
    under_way = min(abs(fix.speed), ordered_speed) >= MIN_SPEED
    if not (0 <= dt <= GAP_S and steered and under_way and _sample(state, fix, ordered_speed, dt)):
        state[UNBROKEN_S] = state[RATE] = state[SLOW_RATE] = 0.0
        state[FILTERS:EVIDENCE] = 0.0
        state[USUAL_ORDER] = fix.yaw
    state[SAMPLE_TIME] = state[ERROR_TIME] = fix.time
    state[SAMPLE_X], state[SAMPLE_Y], state[SAMPLE_YAW] = fix.x, fix.y, fix.yaw
    state[ERROR_SUM] = 0.0


def _sample(state: Array, fix: Fix, ordered_speed: float, dt: float) -> bool:
    """Learns from the interval that ends at this fix; false if no boat could have sailed it."""
    turned = wrap(fix.yaw - state[SAMPLE_YAW])
    rate, yaw = turned / dt, state[SAMPLE_YAW] + turned / 2
    east, north = (fix.x - state[SAMPLE_X]) / dt, (fix.y - state[SAMPLE_Y]) / dt
    if abs(rate) > MAX_YAW_RATE or math.hypot(east, north) > 2 * ordered_speed + 4:
        return False

    response = steering.respond(state[FILTERS:EVIDENCE], state[ERROR_SUM] / dt, dt)
    _blend(state, RATE, rate, dt / 0.8)
    _blend(state, SLOW_RATE, rate, dt / 4.0)
    # A turn is known by the order and not by the error, which waves and a steady wind also cause.
    order_change = wrap(state[ORDER] - state[USUAL_ORDER])
    state[USUAL_ORDER] += order_change * dt / 6.0
    turning = abs(order_change) > TURNING
    state[UNBROKEN_S] += dt
    if state[UNBROKEN_S] < WARM_UP_S:
        return True

    water_east, water_north = east - state[DRIFT + drift.EAST], north - state[DRIFT + drift.NORTH]
    ahead = water_east * math.cos(yaw) + water_north * math.sin(yaw)
    across = north * math.cos(yaw) - east * math.sin(yaw)
    # Sliding is not quite linear, so a sample from a turn says less about the current.
    misfit = 0.4 * ordered_speed * (abs(state[RATE]) + abs(state[SLOW_RATE]))
    spread = math.hypot(math.sqrt(state[POSITION_VARIANCE]) / dt + 0.04, misfit)
    surprise = drift.learn(
        state[DRIFT:FILTERS], across, spread, yaw, ahead, state[RATE], state[SLOW_RATE], dt
    )

    pace = clamp(ahead / ordered_speed, 0.0, 2.0)
    _blend(state, PACE, pace, dt / 1.0)
    if turning:
        if pace > 0.15:
            steering.learn(state[EVIDENCE:], response, rate, ordered_speed, dt)
        state[TURNED] = min(state[TURNED] + abs(turned), 8 * math.pi)
        _blend(state, TURN_SPEED, pace, abs(turned) / state[TURNED])
    else:
        _blend(state, HELD_ERROR, state[ERROR_SUM] / dt, dt / 10.0)
        _blend(state, STRAIGHT_SPEED, pace, dt / 10.0)
        _blend(state, POSITION_VARIANCE, min((surprise * dt) ** 2, 4.0), dt / 20.0)
        _blend(state, RATE_VARIANCE, rate * rate, dt / 20.0)
    return True


def boat_of(state: Array, speed: float) -> BoatEstimate:
    """The estimate, for a voyage at this ordered speed."""
    turning = steering.estimate(state[EVIDENCE:], state[LENGTH], speed)
    gain, turn_rate, lag, delay, learned_speed, confidence, misfit = turning
    return BoatEstimate(
        state[LENGTH],
        *(gain, turn_rate, lag, delay, learned_speed, confidence, misfit),
        state[DRIFT + drift.SLIDE] + state[DRIFT + drift.SLOW_SLIDE],
        state[DRIFT + drift.SLOW_SLIDE],
        state[STRAIGHT_SPEED],
        state[TURN_SPEED],
        state[DRIFT + drift.CRAB],
        state[DRIFT + drift.EAST],
        state[DRIFT + drift.NORTH],
        state[HELM_PERIOD],
        state[FIX_PERIOD],
        math.sqrt(state[POSITION_VARIANCE]),
        math.sqrt(state[RATE_VARIANCE]),
    )
