"""The rival laws, each tuned for each boat with hindsight, on the very voyages that are scored."""

from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.benchmark.scores import Baseline, Scores
from usv_dnn_supervisor.guidance import envelope
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.sim.batch.fleet import Fleet
from usv_dnn_supervisor.sim.physics import laws

_CAPTURE, _LEAD = (envelope.MIN_CAPTURE, 15.0), (envelope.MIN_LEAD, envelope.MAX_LEAD)


class Rival(NamedTuple):
    """A law, and the range in which each of its constants is sought."""

    law: int
    ranges: tuple[tuple[float, float], ...]


RIVALS = {
    "best constant": Rival(
        laws.CONSTANT, (_CAPTURE, _LEAD, (envelope.MIN_DAMPER, envelope.MAX_DAMPER))
    ),
    "PX4 rule": Rival(laws.PX4, (_CAPTURE, (0.1, 15.0), _LEAD, (0.3, 40.0))),
    "adaptive LOS": Rival(laws.ADAPTIVE, (_CAPTURE, _LEAD, (1e-4, 0.3))),
    "varying look-ahead": Rival(laws.VARYING, (_CAPTURE, _LEAD, (0.05, 40.0), (0.003, 10.0))),
}


def tune(fleet: Fleet, baseline: Baseline, rival: Rival, tries: int) -> tuple[Scores, Array]:
    """The best scores and constants for each group, by a random search that narrows as it goes."""
    random = np.random.default_rng(0)
    low, high = np.log(rival.ranges).T
    shape = (baseline.groups.max() + 1, len(low))

    def sail(constants: Array) -> Scores:
        fleet.setups["law"] = rival.law
        fleet.setups["constants"][:, : len(low)] = np.exp(constants)[baseline.groups]
        fleet.restart()
        fleet.sail_alone()
        fleet.setups["law"] = laws.HELM
        return Scores.of(fleet)

    best, least = np.zeros(shape), np.full(shape[0], np.inf)
    for progress in np.linspace(-0.25, 1, tries):
        if progress < 0:
            tried = random.uniform(low, high, shape)
        else:
            # Some steps stay long, and most move only some constants, to get along narrow valleys.
            reach = 0.2 * 0.08**progress * np.exp(0.7 * random.standard_normal((shape[0], 1)))
            steps = random.standard_normal(shape) * (random.random(shape) < 0.75)
            tried = np.clip(best + reach * (high - low) * steps, low, high)
        cost = baseline.cost(sail(tried))
        best[cost < least], least = tried[cost < least], np.minimum(cost, least)
    return sail(best), np.exp(best)
