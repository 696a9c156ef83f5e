"""Labelled turns for the default model: each is sailed on several plans, from the same state.

The plans that are tried depend on the boat's estimate alone. Were they found by a search in the
simulator, they would give away the true boat, and a network that saw them would trust any plan too
much.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.learning.dataset import Dataset, Recipe
from usv_dnn_supervisor.learning.default.voyages import Boats
from usv_dnn_supervisor.learning.model_files import Files, as_supervisor
from usv_dnn_supervisor.learning.workers import across_processes
from usv_dnn_supervisor.sim.batch.fleet import Answer, Fleet
from usv_dnn_supervisor.sim.batch.rule import Rule
from usv_dnn_supervisor.sim.batch.stock import Stock
from usv_dnn_supervisor.sim.batch.trials import (
    PausedTurns,
    Trials,
    sail_choosing,
    scatter,
    try_dying,
    try_plans,
)
from usv_dnn_supervisor.supervisor import gate
from usv_dnn_supervisor.supervisor.situation import columns, mission_plans

BOATS_AT_ONCE = 500  # so that memory does not grow with the dataset, beyond its rows
ORDINARY_SHARE = 0.4  # of the boats
TRIM_SHARE = 0.55  # of the voyages
SHADOW_SHARE = 0.08  # of the voyages, which are left alone
# A turn's trials are the mission's plan, one of the gate's candidates, and these around the
# policy's. The spread is that of the logarithms of a plan's settings. That of the turn's lead is
# wide, because a short and a long one can both be good where those between are not.
SCATTER = np.array(
    [(0.12, 0.4, 0.2, 0.5), (0.2, 0.8, 0.3, 1.0), (0.3, 1.1, 0.45, 2.0), (0.45, 1.5, 0.7, 3.0)]
)
TRIALS, DYING_TRIALS = 2 + len(SCATTER), 4
DYING_SHARE = 0.25  # of the turns, whose first trials are sailed again with our computer dying
# A risk's label rises from 0 to 1 between so many metres beyond what the stock voyage allows.
TOO_FAR, STRAYS, LOST = (0.1, 0.5), (1.5, 5.0), (6.0, 15.0)


# The gate in training. It has none of the extra cautions, so that DNN-1 also sees those turns.
MARGINS = gate.Margins(
    *(0.04, 0.025, 0.008, 0.03, 0.25),
    trimmed_cut=1.0,
    alone_pass=1.0,
    unknown_boat=1.0,
    own_share=0.9,
    usual_gain=0.0,
    straight_s=math.inf,
    short_legs=0.0,
    first_peak=math.inf,
    more_rudder=math.inf,
    more_peak=math.inf,
    strong_current=math.inf,
    alone_reach=math.inf,
)


class Policy(NamedTuple):
    """Each takes rows of situations."""

    wishes: Callable[[Array], Array]  # the plans around which others are tried
    decisions: Callable[[Array], Array]  # the plans that go to the helm
    trims: Answer
    width: float = 1.0  # of the scatter

    @classmethod
    def of(cls, files: Files) -> "Policy":
        """A model's, with all three networks."""
        supervisor = as_supervisor(files)
        trim, supervisor.margins = supervisor.trim, MARGINS
        assert trim
        return cls(supervisor.estimator.wishes, supervisor.decide_all, lambda _, s: trim.trims(s))


BY_RULE = Policy(
    Rule().plans,
    lambda situations: gate.unchecked(situations, Rule().plans(situations)),
    lambda _, situations: Rule().trims(situations),
    width=1.3,
)


def _ramp(metres: Array, ends: tuple[float, float]) -> Array:
    return np.asarray(np.interp(np.nan_to_num(metres), ends, (0.0, 1.0)))


def _measured(trials: Trials, stock: Stock) -> dict[str, Array]:
    results, peak = trials.fleet.results, trials.fleet.states["max_error"].reshape(trials.shape)
    further, deeper = stock.excess(trials.fleet, trials.legs)
    stock_peak = trials.worst(stock.results["peak"][trials.legs])
    return {
        "mean_error": trials.of_turn(results["mean_error"]),
        "passing": trials.of_turn(results["closest"]),
        "overreach": trials.of_turn(further),
        "overcut": trials.worst(deeper),
        "passing_cost": np.fmax(trials.worst(further), 0),
        "cut_risk": _ramp(trials.worst(deeper), TOO_FAR),
        "pass_risk": _ramp(trials.worst(further), TOO_FAR),
        "stray_risk": np.maximum(_ramp(peak - stock_peak, STRAYS), trials.stuck),
        "error_cost": trials.gained("error_sum"),
        "rudder_cost": trials.gained("rudder_travel"),
        "time_cost": trials.gained("time"),
        "peak_cost": np.log(peak + 0.1),
    }


def _labels(
    fleet: Fleet, stock: Stock, turns: PausedTurns, plans: Array, policy: Policy
) -> dict[str, Array]:
    """The first trial keeps to the mission's settings. In the others, the policy goes on."""
    first = _measured(try_plans(fleet, turns, plans[:, :1]), stock)
    labels = {name: np.full(plans.shape[:2], np.nan) for name in first}
    retunes = columns(turns.situations).may_retune > 0
    # With trim alone there is only one other plan.
    for chosen, last in ((retunes, TRIALS), (~retunes, 2)):
        if len(rows := np.flatnonzero(chosen)):
            tried, some = plans[rows, 1:last], turns.some(rows)
            trials = try_plans(fleet, some, tried, lambda _, s: policy.decisions(s), policy.trims)
            for name, values in _measured(trials, stock).items():
                labels[name][rows, 1:last] = values
    for name, values in first.items():
        labels[name][:, :1] = values

    error = labels["error_cost"]
    labels["worse_risk"] = np.heaviside(error - 1.1 * error[:, :1] - 0.01, 0)
    labels["overreach"] += turns.supervisions["watch"]["extra_passing"][:, None]
    labels["peak_cost"] -= first["peak_cost"]
    # A tenth of the stock error keeps a voyage that is all but perfect from outweighing the rest.
    theirs = stock.states["error_sum"]
    totals = {
        "error_cost": 0.9 * np.minimum(fleet.states["error_sum"], theirs) + 0.1 * theirs,
        "rudder_cost": stock.states["rudder_travel"],
        "time_cost": stock.states["time"],
    }
    for name, total in totals.items():
        usual = (total / np.diff(fleet.edges) + 0.5)[turns.voyages, None]
        labels[name] = (labels[name] - np.nanmedian(labels[name], axis=1, keepdims=True)) / usual
    return labels


def _frozen_risks(
    fleet: Fleet,
    stock: Stock,
    turns: PausedTurns,
    plans: Array,
    policy: Policy,
    random: np.random.Generator,
) -> Array:
    risks = np.full(plans.shape[:2], np.nan)
    rows = np.flatnonzero(random.random(len(plans)) < DYING_SHARE)
    some, known = turns.some(rows), columns(turns.situations[rows])
    after_s = random.random(len(rows)) * (known.to_go / known.speed + 15)
    trials = try_dying(fleet, some, plans[rows, :DYING_TRIALS], after_s, policy.trims)
    peak = trials.fleet.states["max_error"].reshape(trials.shape)
    further = peak - stock.states["max_error"][some.voyages, None]
    risks[rows, :DYING_TRIALS] = np.maximum(_ramp(further, LOST), trials.stuck)
    return risks


def _plans_to_try(situations: Array, policy: Policy, random: np.random.Generator) -> Array:
    own, candidates = (
        mission_plans(situations),
        gate.candidates(situations, policy.wishes(situations)),
    )
    which = random.integers(-4, candidates.shape[1], len(own)).clip(0)  # most often the first
    between = candidates[np.arange(len(own)), which]
    around = scatter(random, situations, candidates[:, 0], policy.width * SCATTER, len(SCATTER))
    around = np.where(columns(situations).may_retune[:, None, None], around, candidates[:, :1])
    return np.concatenate([own[:, None], between[:, None], around], axis=1)


def _sail_and_try(fleet: Fleet, policy: Policy, random: np.random.Generator) -> Dataset:
    stock, shadow = Stock(fleet), random.random(len(fleet)) < SHADOW_SHARE

    def choose(due: PausedTurns) -> Array:
        own = mission_plans(due.situations)
        return np.where(shadow[due.voyages, None], own, policy.decisions(due.situations))

    turns = sail_choosing(fleet, choose, policy.trims)
    known = columns(turns.situations)
    turns = turns.some(
        np.flatnonzero(stock.states["finished"][turns.voyages] & (known.trouble == 0))
    )
    plans = _plans_to_try(turns.situations, policy, random)
    labels = _labels(fleet, stock, turns, plans, policy)
    labels["frozen_risk"] = _frozen_risks(fleet, stock, turns, plans, policy, random)
    return Dataset.of(turns.situations, plans, labels, turns.voyages)


def _two_voyages(recipe: Recipe, files: Files | None, lap: int, part: range) -> Dataset:
    """Those of the boats with these numbers."""
    seed = f"training {recipe.seed} {lap} {part.start}"
    policy = Policy.of(files) if files else BY_RULE
    boats = Boats(seed, recipe.hulls, TRIM_SHARE, ORDINARY_SHARE)
    random, parts = np.random.default_rng(Random(seed).getrandbits(63)), []
    for new in (len(part), 0):
        with boats.fleet(new) as fleet:
            parts.append(_sail_and_try(fleet, policy, random))
    whole = Dataset.joined(parts)
    return replace(whole, groups=whole.groups + part.start)


def family_turns(recipe: Recipe, files: Files | None = None, lap: int = 0) -> Dataset:
    """Sails `recipe.size` boats, and tries plans near this model's, or else near the rule's."""
    numbers, size = range(recipe.size), BOATS_AT_ONCE
    jobs = [(recipe, files, lap, numbers[first : first + size]) for first in numbers[::size]]
    parts = across_processes(_two_voyages, jobs)
    return Dataset.joined(tqdm(parts, "sailing", len(jobs), disable=None, leave=False))
