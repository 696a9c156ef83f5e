"""How the boat and its autopilot together follow an ordered heading.

We keep a bank of candidate responses to the heading error e:

    yaw rate = gain * saturation * tanh(e / saturation), through two first-order lags

Each candidate fixes the saturation and both lags, so its gain is a linear regression. The estimate
is the mean over the bank, weighted by fit and by a prior from the boat's length. Unlike a
recursive nonlinear fit, this cannot diverge, and its evidence is a few sums that can be stored.
"""

import math

import numpy as np
from numpy.typing import NDArray

from usv_dnn_supervisor.guidance.geometry import Array, clamp

_SATURATIONS = np.array([0.15, 0.35, 0.8, 1.6, 4.0])  # rad
_LAGS = np.array([0.15, 0.4, 0.8, 1.4, 2.4, 4.0, 7.0])  # s
# s; the shorter lag, which stands for all dead time. A negative one is a lead: an autopilot's
# derivative gain answers a new order before the error has had time to act.
_DELAYS = np.array([-0.7, -0.25, 0.05, 0.3, 0.7, 1.4])
# Each candidate's index into those three.
_SATURATION_OF, _LAG_OF, _DELAY_OF = np.array(
    np.nonzero([_LAGS[:, None] >= _DELAYS] * len(_SATURATIONS))
)
SATURATION, LAG, DELAY = _SATURATIONS[_SATURATION_OF], _LAGS[_LAG_OF], _DELAYS[_DELAY_OF]
CANDIDATES = len(SATURATION)

FILTERS_SIZE = 2 * CANDIDATES  # each candidate's two lags
# The evidence: four weighted sums, then each candidate's sums of x*x and of x*y.
WEIGHT, RATE_SQUARED, SPEED, SECONDS, _PRODUCTS = range(5)
EVIDENCE_SIZE = _PRODUCTS + 2 * CANDIDATES

MEMORY_S = 600.0  # of turning; older evidence fades
HALF_SURE_S = 15.0  # of turning, at which the confidence is one half
MIN_GAIN, MAX_GAIN = 0.02, 5.0  # 1/s
SMALL_ERROR, LARGE_ERROR = 0.15, 1.5  # rad; the errors at which gain and turn rate are quoted


def _through_lag(level: Array, drive: Array, lags: Array, of: NDArray[np.intp], dt: float) -> Array:
    """Advances first-order lags in place, and gives their means over the interval."""
    change = (drive - level) * (1 - np.exp(-dt / np.abs(lags)))[of]
    level += change
    mean: Array = drive - change * (lags / dt)[of]
    return mean


def respond(filters: Array, error: float, dt: float) -> Array:
    """Each candidate's yaw rate for a gain of one, over an interval with this mean error."""
    drive = (_SATURATIONS * np.tanh(error / _SATURATIONS))[_SATURATION_OF]
    delayed = _through_lag(filters[:CANDIDATES], drive, _DELAYS, _DELAY_OF, dt)
    return _through_lag(filters[CANDIDATES:], delayed, _LAGS, _LAG_OF, dt)


def learn(evidence: Array, response: Array, rate: float, speed: float, dt: float) -> None:
    """Adds one interval in which the boat turned at `rate`."""
    # The misfit grows with the error, and the small errors are those that decide line keeping.
    weight = dt / (1 + (response.mean() / 0.3) ** 2)
    evidence *= 1 - dt / MEMORY_S
    evidence[WEIGHT] += weight
    evidence[RATE_SQUARED] += weight * rate * rate
    evidence[SPEED] += weight * speed
    evidence[SECONDS] += dt
    squares, products = evidence[_PRODUCTS:-CANDIDATES], evidence[-CANDIDATES:]
    squares += weight * response * response
    products += weight * rate * response


def estimate(evidence: Array, length: float, speed: float) -> tuple[float, ...]:
    """The posterior mean, as in `BoatEstimate`; with no evidence, a typical boat of this length."""
    xx, xy = evidence[_PRODUCTS:-CANDIDATES], evidence[-CANDIDATES:]
    weight = evidence[WEIGHT]
    usual_gain, usual_lag = 0.8 * length**-0.3, 0.5 * math.sqrt(length)

    # The noise is the best candidate's misfit, doubled since a sample resembles the one before.
    least_misfit = max(evidence[RATE_SQUARED] - (xy * xy / (xx + 1e-9)).max(), 0.0)
    noise = 2 * (least_misfit + 0.03**2 * 3) / (weight + 3)
    pull = noise / usual_gain**2
    total = usual_gain * pull + xy
    gains = total / (xx + pull)
    cost = -gains * total / noise + np.log(LAG / usual_lag) ** 2
    shares = np.exp((cost.min() - cost) / 2)

    gain = turn_rate = lag = delay = 0.0
    for i, share in enumerate(shares / shares.sum()):
        top_rate = clamp(gains[i], MIN_GAIN, MAX_GAIN) * SATURATION[i]
        gain += share * top_rate * math.tanh(SMALL_ERROR / SATURATION[i]) / SMALL_ERROR
        turn_rate += share * top_rate * math.tanh(LARGE_ERROR / SATURATION[i])
        lag += share * (LAG[i] + DELAY[i])
        delay += share * DELAY[i]
    learned_speed = (evidence[SPEED] + 0.1 * speed) / (weight + 0.1)
    confidence = evidence[SECONDS] / (evidence[SECONDS] + HALF_SURE_S)
    misfit = math.sqrt((least_misfit + 1e-4) / (evidence[RATE_SQUARED] + 1e-3))
    return gain, turn_rate, lag, delay, learned_speed, confidence, misfit
