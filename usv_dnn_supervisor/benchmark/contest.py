"""Sails every contender over the same cases."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from usv_dnn_supervisor.benchmark import rivals
from usv_dnn_supervisor.benchmark.ablations import Decide, ablations
from usv_dnn_supervisor.benchmark.cases import Case
from usv_dnn_supervisor.benchmark.ceiling import ceiling
from usv_dnn_supervisor.benchmark.scores import Accuracy, Baseline, Scores, accuracy
from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation.profile import Profile
from usv_dnn_supervisor.guidance.envelope import allowed_pass
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.sim.batch import plans
from usv_dnn_supervisor.sim.batch.fleet import Fleet
from usv_dnn_supervisor.sim.batch.sailing import Result, sail, sail_fleet
from usv_dnn_supervisor.sim.batch.trials import sail_choosing, try_plans
from usv_dnn_supervisor.supervisor.decision import Supervisor

RIVAL_TRIES, CEILING_PASSES = 400, 5
CONSTANT, BEST_RULE = "best constant", "best of the three rules"
PAPER, COLD, WARM, CEILING = "the paper's model", "ours, cold", "ours, warm", "hindsight ceiling"


@dataclass
class Contest:
    """The scores of all contenders, and what only our own runs can tell."""

    cases: Sequence[Case]
    baseline: Baseline
    scores: dict[str, Scores] = field(default_factory=dict)
    ablated: dict[str, Scores] = field(default_factory=dict)
    # For each retuned turn: by how much more than the envelope allows its waypoint was missed.
    beyond_envelope: dict[str, Array] = field(default_factory=dict)
    forecasts: Accuracy | None = None


def numbered(cases: Sequence[Case], *keys: str) -> NDArray[np.intp]:
    """For each case, a number that it shares with those that agree in these fields."""
    seen: dict[tuple[str, ...], int] = {}
    kinds = (tuple(getattr(case, key) for key in keys) for case in cases)
    return np.array([seen.setdefault(kind, len(seen)) for kind in kinds])


def _best_rule(baseline: Baseline, rules: Sequence[Scores]) -> Scores:
    """For each group, the voyages of the rule whose error is least there."""
    errors = [baseline.group_mean(baseline.log_ratio(rule, "mean_error")) for rule in rules]
    chosen = np.argmin(errors, axis=0)[baseline.groups]
    return Scores(
        {name: np.choose(chosen, [r.measures[name] for r in rules]) for name in rules[0].measures},
        np.choose(chosen, [rule.finished for rule in rules]),
        rules[0].updates,
        np.choose(chosen[baseline.voyage_of_leg], [rule.closest for rule in rules]),
    )


def _beyond_envelope(fleet: Fleet, results: Sequence[Result], extra: float) -> Array:
    """Sails each retuned turn again from the same state, on the mission's settings."""
    own = plans.mission_plans(fleet.legs)
    sailed = own.copy()
    for first, result in zip(fleet.edges, results, strict=False):
        for turn in result.turns:
            sailed[first + turn.step] = turn.decision.plan
    fleet.restart()
    fleet.begin_watch()
    turns = sail_choosing(fleet, lambda due: sailed[due.legs])
    would_have = try_plans(fleet, turns, own[turns.legs, None])["passing"][:, 0]
    allowed = allowed_pass(fleet.legs["capture_radius"][turns.legs], would_have, extra)
    retuned = (sailed != own).any(axis=1)[turns.legs]
    further: Array = np.fmax(fleet.results["closest"][turns.legs] - allowed, 0.0)[retuned]
    return further


def _ours(contest: Contest, fleet: Fleet, supervisor: Supervisor) -> None:
    def scored(decide: Decide, profiles: Sequence[Profile | None] | None) -> Scores:
        sail_fleet(fleet, decide, profiles)
        return Scores.of(fleet)

    contest.scores[PAPER] = scored(Supervisor("paper"), None)
    warm = [result.profile for result in sail([c.warm_up for c in contest.cases], supervisor)]
    voyages = sail_fleet(fleet, supervisor.in_shadow, warm)
    for name, profiles in ((COLD, None), (WARM, warm)):
        results = sail_fleet(fleet, supervisor, profiles)
        contest.scores[name] = Scores.of(fleet)
        contest.beyond_envelope[name] = _beyond_envelope(fleet, results, supervisor.extra_passing)
    contest.forecasts = accuracy(voyages + results)
    contest.ablated = {name: scored(decide, warm) for name, decide in ablations(supervisor).items()}


def hold_contest(cases: Sequence[Case], supervisor: Supervisor, effort: float = 1.0) -> Contest:
    """`effort` scales the searches for the rivals' constants and for the ceiling."""
    fleet = Fleet([case.scenario for case in cases])
    contest = Contest(
        cases, Baseline(fleet, numbered(cases, "boat", "stock"), supervisor.extra_passing)
    )
    scores, baseline, constants = contest.scores, contest.baseline, {}
    if not baseline.counted.any():
        raise InputError("no voyage finishes on the stock settings: check the hull and its gains")
    with tqdm(total=len(rivals.RIVALS) + 2, desc="benchmark", disable=None, leave=False) as bar:
        for name, rival in rivals.RIVALS.items():
            tries = max(round(effort * RIVAL_TRIES), 2)
            scores[name], constants[name] = rivals.tune(fleet, baseline, rival, tries)
            bar.update()
        rules = [rule for name, rule in scores.items() if name != CONSTANT]
        scores[BEST_RULE] = _best_rule(baseline, rules)
        _ours(contest, fleet, supervisor)
        bar.update()
        passes = max(round(effort * CEILING_PASSES), 1)
        scores[CEILING] = ceiling(fleet, baseline, constants[CONSTANT], passes)
    return contest
