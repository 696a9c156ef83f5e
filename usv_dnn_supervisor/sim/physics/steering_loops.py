"""`steering.respond` and `steering.accumulate` as loops, which compiled code runs in their place.

Python is quickest with whole arrays, and numba with loops that make none. A test holds the two
forms equal.
"""

import math

import numpy as np

from usv_dnn_supervisor.estimation import steering
from usv_dnn_supervisor.estimation.steering import CANDIDATES, DELAYS, LAGS, SATURATIONS
from usv_dnn_supervisor.guidance.geometry import Array

_PAIRS = CANDIDATES // len(SATURATIONS)  # of a lag and a delay
_LAG_OF, _DELAY_OF = steering.LAG_OF[:_PAIRS].copy(), steering.DELAY_OF[:_PAIRS].copy()


def respond(filters: Array, error: float, dt: float) -> Array:
    """As `steering.respond`."""
    work = np.empty(CANDIDATES + 4 * _PAIRS)
    response, rest = work[:CANDIDATES], work[CANDIDATES:].reshape(4, _PAIRS)
    for row, lags, of in ((0, DELAYS, _DELAY_OF), (2, LAGS, _LAG_OF)):
        for i, lag in enumerate(lags):
            response[i] = 1 - math.exp(-dt / abs(lag))
        for pair in range(_PAIRS):
            rest[row, pair], rest[row + 1, pair] = response[of[pair]], lags[of[pair]] / dt
    for group, saturation in enumerate(SATURATIONS):
        drive, first = saturation * math.tanh(error / saturation), group * _PAIRS
        early, late = filters[first : first + _PAIRS], filters[CANDIDATES + first :]
        for pair in range(_PAIRS):
            change = (drive - early[pair]) * rest[0, pair]
            early[pair] += change
            delayed = drive - change * rest[1, pair]
            change = (delayed - late[pair]) * rest[2, pair]
            late[pair] += change
            response[first + pair] = delayed - change * rest[3, pair]
    return response


def accumulate(evidence: Array, response: Array, kept: float, weight: float, rate: float) -> None:
    """As `steering.accumulate`."""
    squares, products = evidence[-2 * CANDIDATES : -CANDIDATES], evidence[-CANDIDATES:]
    for i in range(CANDIDATES):
        squares[i] = kept * squares[i] + weight * response[i] * response[i]
        products[i] = kept * products[i] + weight * rate * response[i]
