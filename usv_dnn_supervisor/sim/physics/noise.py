"""Random disturbances, from a generator that is part of each voyage's state."""

import math

from usv_dnn_supervisor.sim.physics.compiled import inner
from usv_dnn_supervisor.sim.physics.records import Record

GUST_S = 8.0  # how long a gust lasts
WANDER_S = 10.0  # how long an error of position lasts
SMOOTHING_S = 1.0
JITTER = 0.1  # the part of it that is new at every fix
WAVE_DAMPING = 0.1

_GOLDEN, _MIX_1, _MIX_2 = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB
_64_BITS = 2**64 - 1


@inner
def normal(state: Record) -> float:
    """Nearly a standard normal number: the sum of the four quarters of one SplitMix64 draw."""
    state.random = bits = (state.random + _GOLDEN) & _64_BITS
    bits = ((bits ^ (bits >> 30)) * _MIX_1) & _64_BITS
    bits = ((bits ^ (bits >> 27)) * _MIX_2) & _64_BITS
    bits ^= bits >> 31
    total = 0
    for shift in range(0, 64, 16):
        total += (bits >> shift) & 0xFFFF
    return (total / 0xFFFF - 2) * math.sqrt(3)


@inner
def wander(state: Record, value: float, spread: float, lasts: float, dt: float) -> float:
    """The next value of a Gauss-Markov process."""
    if spread == 0:
        return 0.0
    share = min(dt / lasts, 1.0)
    return value * (1 - share) + spread * math.sqrt(share * (2 - share)) * normal(state)


@inner
def stray(state: Record, error: Record, spread: float, dt: float) -> float:
    """The next error of position on one axis: it wanders, smoothed as a receiver's filter does."""
    error.raw = wander(state, error.raw, spread, WANDER_S, dt)
    error.smooth += (error.raw - error.smooth) * min(dt / SMOOTHING_S, 1.0)
    return float(error.smooth + JITTER * spread * normal(state))


@inner
def stir(state: Record, sea: Record, dt: float) -> float:
    """Advances the gusts and the waves, and gives how far the waves yawed the boat."""
    state.gust = wander(state, state.gust, sea.gusts, GUST_S, dt)
    if sea.wave_yaw == 0:
        return 0.0
    frequency = math.tau / sea.wave_period
    cubed = frequency * frequency * frequency
    push = sea.wave_yaw * math.sqrt(4 * WAVE_DAMPING * cubed * dt) * normal(state)
    pull = frequency * (2 * WAVE_DAMPING * state.wave_rate + frequency * state.wave)
    state.wave_rate += push - pull * dt
    state.wave += state.wave_rate * dt
    return float(state.wave_rate * dt)
