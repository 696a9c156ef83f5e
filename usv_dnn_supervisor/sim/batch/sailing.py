"""Sails scenarios with no sockets, alone or under the same decision code as the nodes run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from usv_dnn_supervisor.estimation.profile import Profile
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.guidance.measures import Measures
from usv_dnn_supervisor.sim.batch.fleet import Answer, Fleet, Indices, legs_of
from usv_dnn_supervisor.sim.physics.records import Records
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario
from usv_dnn_supervisor.supervisor.situation import Situation

if TYPE_CHECKING:  # a voyage with no supervisor need not load onnxruntime
    from usv_dnn_supervisor.supervisor.decision import Decision, Supervisor

TYPICAL_OF = 64  # runs
TYPICAL_LEGS = 1000  # a long voyage averages itself, and needs fewer runs


class DecidedTurn(NamedTuple):
    """One decision, and what came of it."""

    step: int
    time: float
    situation: Situation
    decision: "Decision"
    mean_error: float  # m, over the turn's stretch; NaN if none of it was scored


@dataclass(frozen=True)
class Result:
    """One voyage."""

    measures: Measures
    finished: bool  # false if the boat was still under way at four times the time it should take
    track: Records  # rows of `fleet.TRACK`; empty unless recorded
    turns: tuple[DecidedTurn, ...] = ()
    profile: Profile | None = None  # what the supervisor learned
    turn_errors: Sequence[float] = ()  # the mean over each turn's stretch, or NaN; by step
    ticks: Records = ()  # as `track`, at each tick of the helm


def sail(
    scenarios: Sequence[Scenario],
    supervisor: "Supervisor | None" = None,
    profiles: Sequence[Profile | None] | None = None,
    *,
    record: bool = False,
    shadow: bool = False,
) -> list[Result]:
    """Sails each scenario to its end, and keeps every decision. In `shadow` none is acted on."""
    fleet = Fleet(scenarios, record=record)
    decided: list[list[tuple[int, float, Situation, Decision]]] = [[] for _ in scenarios]
    learned: Sequence[Profile | None] = [None] * len(fleet)
    if supervisor is None:
        fleet.sail_alone()
    else:

        def plans(voyages: Indices, situations: Array) -> Array:
            turns = list(map(Situation._make, situations.tolist()))
            decisions = supervisor.decide_each(turns, shadow=shadow)
            legs, times = (fleet.states[name][voyages].tolist() for name in ("leg", "time"))
            for i, made in zip(
                voyages.tolist(), zip(legs, times, turns, decisions, strict=True), strict=True
            ):
                decided[i].append(made)
            return np.array([decision.plan for decision in decisions])

        fleet.equip(supervisor.permissions, profiles)
        fleet.sail(plans, trims_of(supervisor))
        learned = fleet.profiles()

    errors = fleet.results["mean_error"].tolist()
    return [
        Result(
            fleet.measures(i),
            bool(fleet.states["finished"][i]),
            fleet.track(i),
            tuple(DecidedTurn(made[0] - first, *made[1:], errors[made[0]]) for made in decided[i]),
            learned[i],
            errors[first : fleet.edges[i + 1]],
            fleet.track(i, "tick"),
        )
        for i, first in enumerate(fleet.edges[:-1].tolist())
    ]


def trims_of(supervisor: "Supervisor") -> Answer | None:
    """Its trim network, as a fleet asks it."""
    network = supervisor.trim
    return (lambda _, situations: network.trims(situations)) if network else None


def supervise(fleet: Fleet, supervisor: "Supervisor") -> None:
    """Sails an equipped fleet under a supervisor, and keeps only the fleet's own figures."""
    fleet.sail(lambda _, situations: supervisor.decide_all(situations), trims_of(supervisor))


def learned_on(scenarios: Sequence[Scenario], supervisor: "Supervisor") -> list[Profile]:
    """The profile that each boat has after one voyage on which it was retuned."""
    fleet = Fleet(scenarios)
    fleet.equip(supervisor.permissions._replace(retune=True, trim=False))
    supervise(fleet, supervisor)
    return fleet.profiles()


def errors_by_seed(scenario: Scenario) -> list[float]:
    """The unsupervised mean error with the seeds 0, 1, 2 and so on.

    Two runs of one real mission differ, by where the helm's tick happens to fall between the
    simulator's. The seed stands for that.
    """
    runs = min(max(TYPICAL_LEGS // len(legs_of(scenario)), 1), TYPICAL_OF)
    results = sail([replace(scenario, seed=seed) for seed in range(runs)])
    return [result.measures.mean_error_m for result in results]


def typical(scenario: Scenario, errors: Sequence[float]) -> Scenario:
    """The scenario with the seed whose error is midway between the best and the worst of `errors`.

    However a real run falls, no other is surer to be near to it.
    """
    middle = (min(errors) + max(errors)) / 2
    return replace(scenario, seed=int(np.abs(np.subtract(errors, middle)).argmin()))
