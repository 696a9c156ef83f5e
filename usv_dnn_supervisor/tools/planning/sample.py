"""How much of a long route is sailed where it has to be sailed many times."""

from dataclasses import replace
from itertools import pairwise
from math import dist

import numpy as np

from usv_dnn_supervisor.sim.scenarios.scenario import Scenario

LEAST_LEGS, MOST_LEGS, MOST_SECONDS = 4, 24, 1200.0


def _seconds(voyage: Scenario) -> list[float]:
    behaviour = voyage.behaviour
    return [dist(*leg) / behaviour.speed for leg in pairwise((voyage.start[:2], *behaviour.points))]


def sample_of(voyage: Scenario) -> Scenario:
    """The voyage itself if it is short, and else its first legs."""
    behaviour, seconds = voyage.behaviour, np.cumsum(_seconds(voyage))
    count = int(np.clip(seconds.searchsorted(MOST_SECONDS), LEAST_LEGS, MOST_LEGS))
    laps = 1 if behaviour.endless else 1 + behaviour.repeats
    if count >= len(behaviour.points) and laps * len(behaviour.points) <= MOST_LEGS:
        return voyage
    return replace(voyage, behaviour=replace(behaviour, points=behaviour.points[:count], repeats=0))


def affordable(voyage: Scenario, seconds: float, least: int, most: int) -> int:
    """How many times the voyage can be sailed in so many seconds of sailing."""
    behaviour = voyage.behaviour
    laps = 1 if behaviour.endless else 1 + behaviour.repeats
    return int(np.clip(seconds / (laps * sum(_seconds(voyage)) + 60), least, most))
