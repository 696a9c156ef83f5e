"""How often a supervised voyage is worse than a stock one, in each hard condition.

Each voyage is sailed on the stock settings, and then again with other noise and other timings:
once more on the stock settings, which gives the noise floor, and under each level of help. So a
supervisor that did nothing would be exactly at the floor.
"""

from dataclasses import replace
from random import Random
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from usv_dnn_supervisor.benchmark.forecasts import sail_forecasting
from usv_dnn_supervisor.benchmark.scores import Baseline, Scores
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.sim.batch.fleet import Fleet
from usv_dnn_supervisor.sim.batch.sailing import learned_on
from usv_dnn_supervisor.sim.batch.tuning import well_tuned
from usv_dnn_supervisor.sim.scenarios.conditions import CONDITIONS, draw_pair
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario
from usv_dnn_supervisor.supervisor.decision import Supervisor

VOYAGES = 1000  # in each condition
TUNING_TRIES = 80
TOO_FAR = 0.5  # m beyond what is allowed, for a pass and for a cut
FLOOR = "noise floor"
HELP = {"retuned": (True, False), "with trim": (True, True), "trim alone": (False, True)}
# By how much each share of the voyages may exceed its noise floor, unless that is sampling error.
LIMITS = {
    "over_10_percent_worse": 0.015,
    "strays_5_m": 0.015,
    "strays_20_m": 0.003,
    "passes_further": 0.015,
    "cuts_deeper": 0.015,
    "unfinished": 0.003,
}
LOSSES = ("strays_20_m", "unfinished")  # the limits that hold even if our computer dies


class Voyages(NamedTuple):
    """Those of one condition, all of which finish on the stock settings."""

    condition: str
    earlier: list[Scenario]  # from which a profile is taken
    scenarios: list[Scenario]


def draw_voyages(name: str, count: int, purpose: str) -> Voyages:
    """`purpose` is `test` or `validation`; each has seeds of its own."""
    condition, random = CONDITIONS[name], Random(f"{purpose} harm {name}")
    boat = (purpose == "test" and condition.test_boat) or condition.boat
    kept = Voyages(name, [], [])
    while lacking := count - len(kept.scenarios):
        pairs = [draw_pair(random, condition, boat(random)) for _ in range(lacking)]
        scenarios = [scenario for _, scenario in pairs]
        scenarios = well_tuned(scenarios, TUNING_TRIES) if condition.tuned else scenarios
        (fleet := Fleet(scenarios)).sail_alone()
        for at in np.flatnonzero(fleet.states["finished"]):
            kept.earlier.append(pairs[at][0])
            kept.scenarios.append(scenarios[at])
    return kept


def harms(baseline: Baseline, scores: Scores) -> dict[str, Array]:
    """For each of `LIMITS`, whether it befell each voyage."""

    def any_leg(metres: Array) -> Array:
        return np.asarray(np.bincount(baseline.voyage_of_leg, metres > TOO_FAR) > 0)

    strays = scores.measures["max_error"] - baseline.scores.measures["max_error"]
    return {
        "over_10_percent_worse": baseline.log_ratio(scores, "mean_error") > np.log(1.1),
        "strays_5_m": strays > 5,
        "strays_20_m": strays > 20,
        "passes_further": any_leg(scores.further),
        "cuts_deeper": any_leg(scores.deeper),
        "unfinished": ~scores.finished,
    }


def _figures(baseline: Baseline, scores: Scores, floor: Scores, dies: bool) -> dict[str, Any]:
    ours, theirs = harms(baseline, scores), harms(baseline, floor)
    count = len(scores.finished)

    def too_many(name: str) -> bool:
        sampling_error = 1.96 * np.sqrt(np.sum(ours[name] != theirs[name]))
        more = int(ours[name].sum()) - int(theirs[name].sum())
        return bool(more > max(LIMITS[name] * count, sampling_error))

    def ratio(name: str) -> float:
        """To the stock voyages with the same noise."""
        logarithms = baseline.log_ratio(scores, name) - baseline.log_ratio(floor, name)
        return float(np.exp(logarithms.mean()))

    return {
        **{name: ratio(name) for name in ("mean_error", "rudder_travel")},
        **{name: float(befell.mean()) for name, befell in ours.items()},
        "corners_cut_deeper": float(np.mean(scores.deeper > TOO_FAR)),
        "over_the_limit": [name for name in (LOSSES if dies else LIMITS) if too_many(name)],
    }


def sail_condition(voyages: Voyages, supervisor: Supervisor) -> tuple[Baseline, dict[str, Any]]:
    """The stock voyages, and for the floor and each level of help its scores and its forecasts."""
    condition, count = CONDITIONS[voyages.condition], len(voyages.scenarios)
    stock = Fleet(voyages.scenarios)
    stock.equip(supervisor.permissions)
    baseline = Baseline(stock, np.arange(count))
    fleet = Fleet([replace(each, seed=each.seed + 2) for each in voyages.scenarios])
    fleet.sail_alone()
    sailed: dict[str, Any] = {FLOOR: (Scores.of(fleet, baseline.stock), None)}
    profiles = None if condition.profile == "none" else learned_on(voyages.earlier, supervisor)
    for name, (retune, trim) in HELP.items():
        if supervisor.trim or not trim:
            fleet.equip(supervisor.permissions._replace(retune=retune, trim=trim), profiles)
            if condition.dies:
                shares = np.random.default_rng(0).random(count)
                fleet.first_supervisions["dies_at"] = shares * baseline.stock.states["time"]
            turns = sail_forecasting(fleet, supervisor)
            sailed[name] = Scores.of(fleet, baseline.stock), turns
    return baseline, sailed


def harm_in(voyages: Voyages, supervisor: Supervisor) -> dict[str, dict[str, Any]]:
    """The figures of one condition, for the floor and for each level of help."""
    (baseline, sailed), dies = (
        sail_condition(voyages, supervisor),
        CONDITIONS[voyages.condition].dies,
    )
    figures = {}
    for name, (scores, turns) in sailed.items():
        figures[name] = _figures(baseline, scores, sailed[FLOOR][0], dies)
        if turns:
            figures[name]["turns_acted_on"] = float(turns.acted.mean())
            figures[name]["inside_interval"] = float(turns.inside.mean())
    return figures


def harm_table(supervisor: Supervisor, count: int, purpose: str) -> dict[str, Any]:
    """The same for every condition."""
    names = tqdm(CONDITIONS, "hard conditions", disable=None, leave=False)
    return {name: harm_in(draw_voyages(name, count, purpose), supervisor) for name in names}
