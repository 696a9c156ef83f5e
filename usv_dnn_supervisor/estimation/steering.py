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

from usv_dnn_supervisor.guidance.geometry import Array

SATURATIONS = np.array([0.15, 0.35, 0.8, 1.6, 4.0])  # rad
LAGS = np.array([0.15, 0.4, 0.8, 1.4, 2.4, 4.0, 7.0])  # s
# s; the shorter lag, which stands for all dead time. A negative one is a lead: an autopilot's
# derivative gain answers a new order before the error has had time to act.
DELAYS = np.array([-0.7, -0.25, 0.05, 0.3, 0.7, 1.4])
# Each candidate's index into those three.
_SATURATION_OF, LAG_OF, DELAY_OF = np.array(
    np.nonzero([LAGS[:, None] >= DELAYS] * len(SATURATIONS))
)
SATURATION, LAG, DELAY = SATURATIONS[_SATURATION_OF], LAGS[LAG_OF], DELAYS[DELAY_OF]
CANDIDATES = len(SATURATION)

FILTERS_SIZE = 2 * CANDIDATES  # each candidate's two lags
# The evidence: four weighted sums, then each candidate's sums of x*x and of x*y.
WEIGHT, RATE_SQUARED, SPEED, SECONDS, _PRODUCTS = range(5)
EVIDENCE_SIZE = _PRODUCTS + 2 * CANDIDATES
# The bank is one array: the filters, this voyage's evidence, and the evidence from the profile.
TODAY, INHERITED = FILTERS_SIZE, FILTERS_SIZE + EVIDENCE_SIZE
BANK_SIZE = INHERITED + EVIDENCE_SIZE

MEMORY_S = 600.0  # of turning; older evidence fades
HALF_SURE_S = 15.0  # of turning, at which the confidence is one half
# A profile may explain this much less of the turning than the best fit does, and is then doubted.
USUAL_MISFIT, DOUBTFUL_MISFIT = 0.04, 0.03
OTHER_SPEED = 0.35  # as a logarithm; a profile from so different a speed counts a third
MIN_GAIN, MAX_GAIN = 0.02, 5.0  # 1/s
SMALL_ERROR, LARGE_ERROR = 0.15, 1.5  # rad; the errors at which gain and turn rate are quoted
_SMALL_ANSWER = SATURATION * np.tanh(SMALL_ERROR / SATURATION) / SMALL_ERROR
_LARGE_ANSWER = SATURATION * np.tanh(LARGE_ERROR / SATURATION)
_LOG_LAG = np.log(LAG)


def _through_lag(level: Array, drive: Array, lags: Array, of: NDArray[np.intp], dt: float) -> Array:
    """Advances first-order lags in place, and gives their means over the interval."""
    change = (drive - level) * (1 - np.exp(-dt / np.abs(lags)))[of]
    level += change
    mean: Array = drive - change * (lags / dt)[of]
    return mean


def respond(filters: Array, error: float, dt: float) -> Array:
    """Each candidate's yaw rate for a gain of one, over an interval with this mean error."""
    drive = (SATURATIONS * np.tanh(error / SATURATIONS))[_SATURATION_OF]
    delayed = _through_lag(filters[:CANDIDATES], drive, DELAYS, DELAY_OF, dt)
    return _through_lag(filters[CANDIDATES:], delayed, LAGS, LAG_OF, dt)


def learn(evidence: Array, response: Array, rate: float, speed: float, dt: float) -> None:
    """Adds one interval in which the boat turned at `rate`."""
    # The misfit grows with the error, and the small errors are those that decide line keeping.
    weight = dt / (1 + (response.mean() / 0.3) ** 2)
    kept = 1 - dt / MEMORY_S
    evidence[WEIGHT] = kept * evidence[WEIGHT] + weight
    evidence[RATE_SQUARED] = kept * evidence[RATE_SQUARED] + weight * rate * rate
    evidence[SPEED] = kept * evidence[SPEED] + weight * speed
    evidence[SECONDS] = kept * evidence[SECONDS] + dt
    accumulate(evidence, response, kept, weight, rate)


def accumulate(evidence: Array, response: Array, kept: float, weight: float, rate: float) -> None:
    """Fades each candidate's two sums, and adds one sample to them."""
    squares, products = evidence[_PRODUCTS:-CANDIDATES], evidence[-CANDIDATES:]
    squares[:] = kept * squares + weight * response * response
    products[:] = kept * products + weight * rate * response


def trust(bank: Array, speed: float) -> float:
    """How much the profile's evidence counts, from 1 down: it must fit today's turns and speed."""
    today, old = bank[TODAY:INHERITED], bank[INHERITED:]
    if old[WEIGHT] <= 0 or old[SPEED] <= 0:
        return 0.0
    xx, xy = today[_PRODUCTS:-CANDIDATES], today[-CANDIDATES:]
    gains = old[-CANDIDATES:] / (old[_PRODUCTS:-CANDIDATES] + 1e-9)
    best = np.argmax(gains * old[-CANDIDATES:])
    explained = gains[best] * (2 * xy[best] - gains[best] * xx[best])
    lost = ((xy * xy / (xx + 1e-9)).max() - explained) / (today[RATE_SQUARED] + 1e-3)
    seen = today[SECONDS] / (today[SECONDS] + HALF_SURE_S / 3)
    misfit = seen * max(lost - USUAL_MISFIT, 0.0) / DOUBTFUL_MISFIT
    other_speed = math.log(speed * old[WEIGHT] / old[SPEED]) / OTHER_SPEED if speed > 0 else 0.0
    return math.exp(-misfit - other_speed**2 - today[SECONDS] / MEMORY_S)


def all_evidence(bank: Array, speed: float) -> Array:
    """Today's evidence and what counts of the profile's; at a speed of 0, whatever its speed."""
    return bank[TODAY:INHERITED] + trust(bank, speed) * bank[INHERITED:]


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
    cost = -gains * total / noise + (_LOG_LAG - math.log(usual_lag)) ** 2
    shares = np.exp((cost.min() - cost) / 2)

    shares /= shares.sum()
    top_rates = shares * np.minimum(np.maximum(gains, MIN_GAIN), MAX_GAIN)
    gain, turn_rate = (top_rates * _SMALL_ANSWER).sum(), (top_rates * _LARGE_ANSWER).sum()
    delay = (shares * DELAY).sum()
    lag = (shares * LAG).sum() + delay
    learned_speed = (evidence[SPEED] + 0.1 * speed) / (weight + 0.1)
    confidence = evidence[SECONDS] / (evidence[SECONDS] + HALF_SURE_S)
    misfit = math.sqrt((least_misfit + 1e-4) / (evidence[RATE_SQUARED] + 1e-3))
    return (
        float(gain),
        float(turn_rate),
        float(lag),
        float(delay),
        float(learned_speed),
        float(confidence),
        misfit,
    )
