"""Sails every contender over the same cases."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from usv_dnn_supervisor.benchmark import rivals
from usv_dnn_supervisor.benchmark.ablations import ablations
from usv_dnn_supervisor.benchmark.cases import Case
from usv_dnn_supervisor.benchmark.ceiling import ceiling
from usv_dnn_supervisor.benchmark.forecasts import Accuracy, accuracy, sail_forecasting
from usv_dnn_supervisor.benchmark.scores import Baseline, Scores
from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.sim.batch.fleet import Fleet
from usv_dnn_supervisor.sim.batch.sailing import learned_on, supervise
from usv_dnn_supervisor.supervisor.decision import Supervisor

RIVAL_TRIES, RULE_TRIES, CEILING_PASSES = 400, 200, 5
CONSTANT, BEST_RULE = "best constant", "best of the three rules"
PAPER, COLD, WARM, CEILING = "the paper's model", "ours, cold", "ours, warm", "hindsight ceiling"
CLASSICAL_TRIM, TRIM_ALONE = "classical trim", "ours, trim alone"
TRIM_COLD, TRIM_WARM = "ours with trim, cold", "ours with trim, warm"
# For each of ours: whether it starts from a profile, whether it retunes, and whether it trims.
OURS = {
    COLD: (False, True, False),
    WARM: (True, True, False),
    TRIM_ALONE: (True, False, True),
    TRIM_COLD: (False, True, True),
    TRIM_WARM: (True, True, True),
}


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
        np.choose(chosen[baseline.voyage_of_leg], [rule.further for rule in rules]),
        np.choose(chosen[baseline.voyage_of_leg], [rule.deeper for rule in rules]),
    )


class Contest:
    """The scores of the contenders that have sailed so far, and what only ours can tell."""

    def __init__(self, cases: Sequence[Case], supervisor: Supervisor) -> None:
        """Sails the stock settings, and the voyages that give each case its profile."""
        self.cases, self._supervisor = cases, supervisor
        self._fleet = Fleet([case.scenario for case in cases])
        self._profiles = learned_on([case.warm_up for case in cases], supervisor)
        self.baseline = Baseline(self._equipped(*OURS[COLD]), numbered(cases, "boat", "stock"))
        if not self.baseline.counted.any():
            raise InputError(
                "no voyage finishes on the stock settings: check the hull and its gains"
            )
        self.scores: dict[str, Scores] = {}
        self.ablated: dict[str, Scores] = {}
        self.forecasts: dict[str, Accuracy] = {}
        self.acted: dict[str, float] = {}  # the share of turns that were not left alone

    def sail_ours(self) -> None:
        """Those of `OURS` that the model has the networks for."""
        supervisor = self._supervisor
        shadow = sail_forecasting(self._equipped(*OURS[WARM]), supervisor, shadow=True)
        for name, (warm, retune, trim) in OURS.items():
            if supervisor.trim or not trim:
                turns = sail_forecasting(self._equipped(warm, retune, trim), supervisor)
                self.scores[name], self.acted[name] = self._scores(), float(turns.acted.mean())
                self.forecasts[name] = accuracy(turns)
        self.forecasts["in shadow mode"] = accuracy(shadow)

    def sail_all(self, effort: float = 1.0) -> None:
        """`effort` scales the searches for the rivals' constants and for the ceiling."""
        scores, baseline, constants = self.scores, self.baseline, {}
        with tqdm(total=len(rivals.RIVALS) + 3, desc="rivals", disable=None, leave=False) as bar:
            for name, rival in rivals.RIVALS.items():
                tries = max(round(effort * RIVAL_TRIES), 2)
                scores[name], constants[name] = rivals.tune(self._fleet, baseline, rival, tries)
                bar.update()
            rules = [rule for name, rule in scores.items() if name != CONSTANT]
            scores[BEST_RULE] = _best_rule(baseline, rules)
            passes = max(round(effort * CEILING_PASSES), 1)
            fleet = self._equipped(*OURS[COLD])
            scores[CEILING] = ceiling(fleet, baseline, constants[CONSTANT], passes)
            bar.update()
            tries = max(round(effort * RULE_TRIES), 2)
            fleet = self._equipped(*OURS[TRIM_WARM])
            scores[CLASSICAL_TRIM] = rivals.tune_rule(fleet, baseline, tries)
            bar.update()
            supervise(self._equipped(*OURS[COLD]), Supervisor("paper"))
            scores[PAPER] = self._scores()
            self.sail_ours()
            for name, decide in ablations(self._supervisor).items():
                self._equipped(*OURS[WARM]).sail(lambda _, rows, decide=decide: decide(rows))  # type: ignore[misc]
                self.ablated[name] = self._scores()

    def _equipped(self, warm: bool, retune: bool, trim: bool) -> Fleet:
        permissions = self._supervisor.permissions._replace(retune=retune, trim=trim)
        self._fleet.equip(permissions, self._profiles if warm else None)
        return self._fleet

    def _scores(self) -> Scores:
        return Scores.of(self._fleet, self.baseline.stock)
