"""The rival laws, each tuned for each boat with hindsight, on the very voyages that are scored."""

from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.benchmark.scores import Baseline, Scores
from usv_dnn_supervisor.guidance import envelope
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.sim.batch.fleet import Fleet, Indices
from usv_dnn_supervisor.sim.batch.rule import Rule
from usv_dnn_supervisor.sim.batch.tuning import search
from usv_dnn_supervisor.sim.physics import laws
from usv_dnn_supervisor.supervisor import gate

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


# The classical rival to trim: the range in which each constant of `Rule` is sought.
_RULE = Rule(
    circle=(0.02, 2.0),
    early=(0.02, 4.0),
    sharpest=(1.0, 3.0),
    helm_lead=(0.1, 4.0),
    lead=(0.15, 5.0),
    crab=(0.3, 1.5),
    adaptation=(0.02, 2.0),
    damping=(0.01, 1.5),
)


def tune(fleet: Fleet, baseline: Baseline, rival: Rival, tries: int) -> tuple[Scores, Array]:
    """The best scores and constants for each group."""

    def sail(constants: Array) -> Scores:
        fleet.setups["law"] = rival.law
        fleet.setups["constants"][:, : len(rival.ranges)] = constants[baseline.groups]
        fleet.sail_alone()
        fleet.setups["law"] = laws.HELM
        return Scores.of(fleet, baseline.stock)

    start = np.tile(np.sqrt(np.prod(rival.ranges, axis=1)), (baseline.groups.max() + 1, 1))
    best = search(lambda tried: baseline.cost(sail(tried)), rival.ranges, start, tries)
    return sail(best), best


def tune_rule(fleet: Fleet, baseline: Baseline, tries: int) -> Scores:
    """The same for `Rule`, on a fleet that is equipped to retune and to trim."""

    def sail(constants: Array) -> Scores:
        def rule(voyages: Indices) -> Rule:
            return Rule(*constants[baseline.groups[voyages]].T)

        fleet.sail(
            lambda voyages, turns: gate.unchecked(turns, rule(voyages).plans(turns)),
            lambda voyages, situations: rule(voyages).trims(situations),
        )
        return Scores.of(fleet, baseline.stock)

    start = np.tile(Rule(), (baseline.groups.max() + 1, 1))
    return sail(search(lambda tried: baseline.cost(sail(tried)), _RULE, start, tries))
