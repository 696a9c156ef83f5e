"""The best constant settings for a route, for those who want no network on board."""

import operator
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.estimation.estimator import BoatEstimate
from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.envelope import allowed_pass
from usv_dnn_supervisor.guidance.settings import Plan, Settings
from usv_dnn_supervisor.supervisor.networks import LevelPredictor
from usv_dnn_supervisor.supervisor.situation import Situation
from usv_dnn_supervisor.tools.dry_run import dry_run, mean_error

SAMPLE = 16  # turns on which the search runs; what it finds is checked on all
WORTH_IT = 0.95  # of the mission's error
MORE_STEERING = 1.3  # as much as the supervisor is allowed
_LEADS = (1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 24.0)
_DAMPERS = (0.1, 0.5, 1.0, 2.0, 5.0)


class Judged(NamedTuple):
    """One turn, with what the supervisor made of it."""

    situation: Situation
    seconds: float
    overreach: float  # on the mission's settings


class Constant(NamedTuple):
    """Settings for the whole route."""

    settings: Settings
    share: float  # of the error on the mission's settings


def _error(predictor: LevelPredictor, turns: Sequence[Judged], settings: Settings) -> float:
    """Infinite if a waypoint might be passed further off than the supervisor would allow."""
    total = 0.0
    for situation, seconds, overreach in turns:
        # The route ends at the capture radius, whatever it is; that makes no turn wider.
        capture = situation.capture_radius if situation.last else settings.capture_radius
        forecast = predictor.forecast(
            situation, Plan.holding(settings._replace(capture_radius=capture))
        )
        if not (situation.last or forecast.overreach <= max(overreach, 0.0)):
            return np.inf
        total += forecast.mean_error * seconds
    return total / sum(turn.seconds for turn in turns)


def _passes_dry_run(boat: BoatEstimate, legs: Sequence[Leg]) -> Callable[[Settings], bool]:
    """A second opinion, on a boat that answers a little later than we think.

    A search finds the network's mistakes, and the network knows nothing of rudder travel.
    """
    boat = boat._replace(lag=1.25 * boat.lag + 0.1)

    def costs(settings: Settings) -> tuple[float, ...]:
        walks = list(dry_run(boat, [leg._replace(**settings._asdict()) for leg in legs]))
        passes = (min(to.nearest_end, away.nearest_start) for to, away in pairwise(walks))
        steering, orbits = sum(w.steering for w in walks), sum(w.orbits for w in walks)
        return mean_error(walks), steering, orbits, *passes

    own = legs[0].settings
    error, steering, orbits, *passes = costs(own)
    limits = (error, MORE_STEERING * steering, orbits, *allowed_pass(own.capture_radius, passes))
    return lambda settings: all(map(operator.le, costs(settings), limits))


def best_constant(
    predictor: LevelPredictor, turns: Sequence[Judged], boat: BoatEstimate, legs: Sequence[Leg]
) -> Constant | None:
    """The least error that DNN-1 expects, found one setting at a time; None if the mission's is."""
    own = turns[0].situation.settings
    bends = [turn.situation for turn in turns if not turn.situation.last] or [turns[0].situation]
    least, most = max(s.min_capture for s in bends), min(s.max_capture for s in bends)
    tried = {
        "lead": _LEADS,
        "damper": _DAMPERS,
        "capture_radius": np.linspace(max(least, own.capture_radius / 2), most, 7)
        .round(1)
        .tolist(),
    }
    sample, best = turns[:: len(turns) // SAMPLE + 1], own
    expected = cache(partial(_error, predictor, sample))
    sound = cache(_passes_dry_run(boat, legs[:SAMPLE]))
    for field in 2 * list(tried):
        candidates = [best, *(best._replace(**{field: value}) for value in tried[field])]
        best = next(filter(sound, sorted(candidates, key=expected)), best)

    own_error = _error(predictor, turns, own)
    for settings in (best, best._replace(capture_radius=own.capture_radius)):
        share = _error(predictor, turns, settings) / own_error
        if share < WORTH_IT and sound(settings):
            return Constant(settings, share)
    return None
