"""The boat estimate: turns fixes and the helm's orders into samples for the two learners.

These are plain functions on an `EstimatorState` and on the steering bank. The boat runs them as
Python, and the simulator compiles the same source for a record with the same fields.
"""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from usv_dnn_supervisor.estimation import drift, steering
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.guidance.geometry import Array, clamp, wrap

SAMPLE_S = 0.45  # fixes closer together than this are one sample
GAP_S = 2.5  # after a longer silence of the helm or of navigation, we start afresh
WARM_UP_S = 3.0  # the lags need this long after a fresh start
TURNING = 0.12  # rad; the order differs by this much from its recent mean
HARD_OVER = 1.0  # rad; at such a heading error most autopilots use all the rudder
HARD_MEMORY_S = 12.0
MIN_SPEED = 0.1  # m/s
MAX_YAW_RATE = 3.0  # rad/s; more than this is a jump of the compass


@dataclass(slots=True)
class EstimatorState:
    """By default we know only the length. `BoatEstimate` describes the fields that it shares."""

    length: float
    # The last order, the last fix and the last sample.
    order_time: float = -math.inf
    order: float = 0.0  # the desired yaw
    usual_order: float = 0.0  # its recent mean
    fix_time: float = -math.inf
    yaw: float = 0.0
    error_time: float = 0.0
    error_sum: float = 0.0  # the integral of the heading error since the last sample
    sample_time: float = -math.inf
    sample_x: float = 0.0
    sample_y: float = 0.0
    sample_yaw: float = 0.0
    unbroken_s: float = 0.0
    # How the boat moves now.
    rate: float = 0.0  # rad/s
    slow_rate: float = 0.0
    past_rate: float = 0.0  # slower still
    east: float = 0.0  # m/s over ground
    north: float = 0.0
    surprise: float = 0.0  # m/s to port that the drift filter has lately not expected
    pace: float = 1.0  # the speed through the water, as a share of the ordered speed
    reported_pace: float = 1.0  # the same for the speed that navigation reports
    held_error: float = 0.0  # the heading error that the autopilot is left with on a straight
    # What has been learned.
    helm_period: float = 0.25
    fix_period: float = 0.25
    position_variance: float = 0.05**2
    rate_variance: float = 0.01**2
    straight_speed: float = 1.0
    turn_speed: float = 0.85
    turned: float = 0.3  # rad, behind `turn_speed`
    hard_speed: float = 0.6  # the pace with the rudder hard over
    hard_rate: float = 0.0  # rad/s then, towards the order
    hard_s: float = 0.0  # behind those two
    # What the steering bank gave at the last `refresh`.
    gain: float = 0.0
    turn_rate: float = 0.0
    lag: float = 0.0
    delay: float = 0.0
    learned_speed: float = 0.0
    confidence: float = 0.0
    misfit: float = 0.0
    drift: list[float] = field(default_factory=drift.prior)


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


def interrupt(state: EstimatorState) -> None:
    """Keeps what was learned, but joins no later fix or order to an earlier one."""
    state.order_time = state.fix_time = state.sample_time = -math.inf


def _towards(mean: float, value: float, share: float) -> float:
    return mean + (value - mean) * min(share, 1.0)


def _hold_error(state: EstimatorState, time: float) -> None:
    """Integrates the heading error as the autopilot sees it: held from one message to the next."""
    state.error_sum += wrap(state.order - state.yaw) * max(time - state.error_time, 0.0)
    state.error_time = max(time, state.error_time)


def hear_order(state: EstimatorState, time: float, yaw: float) -> None:
    """Takes the helm's desired heading."""
    _hold_error(state, time)
    period = time - state.order_time
    if 0 <= period <= GAP_S:
        state.helm_period = _towards(state.helm_period, period, 0.1)
    else:
        state.sample_time = -math.inf
    state.order_time, state.order = time, yaw


def hear_fix(state: EstimatorState, bank: Array, fix: Fix, ordered_speed: float) -> None:
    """Takes a fix, and learns from it if the boat has been sailing under the helm's orders.

    With an empty bank, what is known of the steering stays as it is.
    """
    _hold_error(state, fix.time)
    period = fix.time - state.fix_time
    if 0 <= period <= GAP_S:
        state.fix_period = _towards(state.fix_period, period, 0.1)
    state.fix_time, state.yaw = fix.time, fix.yaw

    dt = fix.time - state.sample_time
    if 0 <= dt < SAMPLE_S:
        return
    steered = abs(fix.time - state.order_time) <= GAP_S
    sailing = 0 <= dt <= GAP_S and steered and min(abs(fix.speed), ordered_speed) >= MIN_SPEED
    if not (sailing and _sample(state, bank, fix, ordered_speed, dt)):
        state.unbroken_s = state.rate = state.slow_rate = state.past_rate = state.surprise = 0.0
        state.east, state.north = fix.speed * math.cos(fix.yaw), fix.speed * math.sin(fix.yaw)
        bank[: steering.TODAY] = 0.0
        state.usual_order = fix.yaw
    state.sample_time = state.error_time = fix.time
    state.sample_x, state.sample_y, state.sample_yaw = fix.x, fix.y, fix.yaw
    state.error_sum = 0.0


def _sample(state: EstimatorState, bank: Array, fix: Fix, ordered_speed: float, dt: float) -> bool:
    """Learns from the interval that ends at this fix; false if no boat could have sailed it."""
    turned = wrap(fix.yaw - state.sample_yaw)
    rate, yaw = turned / dt, state.sample_yaw + turned / 2
    east, north = (fix.x - state.sample_x) / dt, (fix.y - state.sample_y) / dt
    if abs(rate) > MAX_YAW_RATE or east * east + north * north > (2 * ordered_speed + 4) ** 2:
        return False

    state.rate = _towards(state.rate, rate, dt / 0.8)
    state.slow_rate = _towards(state.slow_rate, rate, dt / 4.0)
    state.past_rate = _towards(state.past_rate, rate, dt / 12.0)
    state.east = _towards(state.east, east, dt / 0.8)
    state.north = _towards(state.north, north, dt / 0.8)
    # A turn is known by the order and not by the error, which waves and a steady wind also cause.
    order_change = wrap(state.order - state.usual_order)
    state.usual_order += order_change * dt / 6.0
    turning = abs(order_change) > TURNING
    state.unbroken_s += dt
    error, settled = state.error_sum / dt, state.unbroken_s >= WARM_UP_S
    pace = _learn_drift(state, east, north, yaw, ordered_speed, turning, dt) if settled else 0.0
    if len(bank):
        _follow_steering(bank, error, rate, ordered_speed if turning and pace > 0.15 else 0.0, dt)
    if not settled:
        return True

    state.pace = _towards(state.pace, pace, dt / 1.0)
    state.reported_pace = _towards(state.reported_pace, fix.speed / ordered_speed, dt / 1.0)
    if abs(error) > HARD_OVER:
        state.hard_s = min(state.hard_s + dt, HARD_MEMORY_S)
        state.hard_speed = _towards(state.hard_speed, pace, dt / state.hard_s)
        state.hard_rate = _towards(state.hard_rate, rate if error > 0 else -rate, dt / state.hard_s)
    if turning:
        state.turned = min(state.turned + abs(turned), math.tau)
        state.turn_speed = _towards(state.turn_speed, pace, abs(turned) / state.turned)
    else:
        state.held_error = _towards(state.held_error, error, dt / 10.0)
        state.straight_speed = _towards(state.straight_speed, pace, dt / 10.0)
        state.rate_variance = _towards(state.rate_variance, rate * rate, dt / 20.0)
    return True


def _follow_steering(bank: Array, error: float, rate: float, speed: float, dt: float) -> None:
    """Runs the bank's filters on. With a `speed` above 0, this is a sample to learn from."""
    response = steering.respond(bank[: steering.TODAY], error, dt)
    if speed > 0:
        steering.learn(bank[steering.TODAY : steering.INHERITED], response, rate, speed, dt)


def _learn_drift(
    state: EstimatorState,
    east: float,
    north: float,
    yaw: float,
    speed: float,
    turning: bool,
    dt: float,
) -> float:
    """Takes the velocity over ground at a heading, and gives the pace that it implies."""
    cos, sin = math.cos(yaw), math.sin(yaw)
    ahead = (east - state.drift[drift.EAST]) * cos + (north - state.drift[drift.NORTH]) * sin
    # Sliding is not quite linear, so a sample from a turn says less about the current. A heavy
    # boat slides on for long after it.
    misfit = 0.4 * speed * (abs(state.rate) + abs(state.slow_rate) + 2 * abs(state.past_rate))
    spread = math.sqrt((math.sqrt(state.position_variance) / dt + 0.04) ** 2 + misfit**2)
    across = north * cos - east * sin
    surprise = drift.learn(state.drift, across, spread, yaw, ahead, state.rate, state.slow_rate, dt)
    state.surprise = _towards(state.surprise, surprise, dt / 3.0)
    if not turning:
        squared = min((surprise * dt) ** 2, 4.0)
        state.position_variance = _towards(state.position_variance, squared, dt / 20.0)
    return clamp(ahead / speed, 0.0, 2.0)


def refresh(state: EstimatorState, bank: Array, speed: float) -> None:
    """Weighs the steering bank anew, for a voyage at this ordered speed. It costs many fixes."""
    if len(bank):
        turning = steering.estimate(steering.all_evidence(bank, speed), state.length, speed)
        state.gain, state.turn_rate, state.lag, state.delay = turning[:4]
        state.learned_speed, state.confidence, state.misfit = turning[4:]


def boat_of(state: EstimatorState) -> BoatEstimate:
    """The estimate, with the steering as of the last `refresh`."""
    slides = state.drift[drift.SLIDE] + state.drift[drift.SLOW_SLIDE]
    return BoatEstimate(
        *(state.length, state.gain, state.turn_rate, state.lag, state.delay),
        *(state.learned_speed, state.confidence, state.misfit, slides),
        *(state.drift[drift.SLOW_SLIDE], state.straight_speed, state.turn_speed),
        *(state.drift[drift.CRAB], state.drift[drift.EAST], state.drift[drift.NORTH]),
        *(state.helm_period, state.fix_period),
        *(math.sqrt(state.position_variance), math.sqrt(state.rate_variance)),
    )
