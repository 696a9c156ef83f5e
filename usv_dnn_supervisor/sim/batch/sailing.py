"""Sails scenarios with no sockets, alone or under the same decision code as the nodes run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from usv_dnn_supervisor.estimation.profile import Profile
from usv_dnn_supervisor.guidance.measures import Measures
from usv_dnn_supervisor.sim.batch.fleet import Fleet, legs_of
from usv_dnn_supervisor.sim.physics.records import Records
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario
from usv_dnn_supervisor.supervisor.situation import Situation

if TYPE_CHECKING:  # a voyage with no supervisor need not load onnxruntime
    from usv_dnn_supervisor.supervisor.decision import Decision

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


def sail(
    scenarios: Sequence[Scenario],
    supervisor: "Callable[[Situation], Decision] | None" = None,
    profiles: Sequence[Profile | None] | None = None,
    *,
    record: bool = False,
) -> list[Result]:
    """Sails each scenario to its end; `supervisor` is usually a `decision.Supervisor`."""
    return sail_fleet(Fleet(scenarios, record=record), supervisor, profiles)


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


def sail_fleet(
    fleet: Fleet,
    supervisor: "Callable[[Situation], Decision] | None" = None,
    profiles: Sequence[Profile | None] | None = None,
) -> list[Result]:
    """The same, for a fleet that is laid out already; it starts again from its beginning."""
    fleet.restart()
    decided: list[list[tuple[int, Situation, Decision]]] = [[] for _ in fleet.states]
    if supervisor is None:
        fleet.sail_alone()
    else:
        fleet.begin_watch(profiles)
        while waiting := fleet.sail_to_decisions().tolist():
            for i in waiting:
                situation = Situation(*fleet.situations[i].tolist())
                decision = supervisor(situation)
                fleet.plans[i] = decision.plan
                decided[i].append((int(fleet.states["leg"][i]), situation, decision))

    def turn(first_leg: int, leg: int, situation: Situation, decision: "Decision") -> DecidedTurn:
        _, mean_error, time = fleet.results[leg].item()
        return DecidedTurn(leg - first_leg, time, situation, decision, mean_error)

    return [
        Result(
            fleet.measures(i),
            bool(fleet.states["finished"][i]),
            fleet.track(i),
            tuple(turn(int(fleet.edges[i]), *made) for made in decided[i]),
            Profile.of(fleet.estimates[i]) if supervisor else None,
        )
        for i in range(len(fleet.states))
    ]
