"""The best plan for each turn, found with hindsight: on the true boat, in the weather to come."""

import numpy as np

from usv_dnn_supervisor.benchmark.scores import RUDDER_ALLOWANCE, Baseline, Scores
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.sim.batch import plans
from usv_dnn_supervisor.sim.batch.fleet import Fleet
from usv_dnn_supervisor.sim.batch.trials import PausedTurns, sail_choosing, try_plans

SPREAD = np.array([0.5, 0.8, 0.8, 1.5])  # of the logarithms of a plan, in the first round
ROUNDS, PLANS_A_ROUND = 5, 16


def _improve(
    fleet: Fleet,
    baseline: Baseline,
    best: Array,
    scores: Scores,
    rudder_price: Array,
    random: np.random.Generator,
) -> Scores:
    """One voyage of each boat, in which each plan of `best` is searched for afresh, in place."""
    # At these prices, a cost is the change in the logarithm of the voyage's ratios.
    prices = {
        "error_sum": 1 / np.fmax(scores.measures["iae"], 0.1),
        "rudder_travel": rudder_price / np.fmax(scores.measures["rudder_travel"], 1.0),
    }

    def choose(turns: PausedTurns) -> Array:
        rows = np.arange(len(turns.legs))
        for width in 0.6 ** np.arange(ROUNDS):
            centres = best[turns.legs]
            tried = plans.scatter(random, turns.situations, centres, width * SPREAD, PLANS_A_ROUND)
            tried[:, 0] = np.clip(centres, *plans.bounds(turns.situations))
            trials = try_plans(fleet, turns, tried, best, baseline.allowed)
            cost = np.where(trials["further"] > 0, 1 + trials["further"], 0.0)
            for name, price in prices.items():
                cost += trials[name] * price[turns.voyages, None]
            best[turns.legs] = tried[rows, cost.argmin(axis=1)]
        return best[turns.legs]

    fleet.restart()
    fleet.begin_watch()
    sail_choosing(fleet, choose)
    return Scores.of(fleet)


def ceiling(fleet: Fleet, baseline: Baseline, constants: Array, passes: int) -> Scores:
    """Starts from each group's best constant settings, and keeps each group's best pass.

    From pass to pass, the price of rudder travel moves until the group spends its allowance.
    """
    random = np.random.default_rng(0)
    best = constants[baseline.groups[baseline.voyage_of_leg]][:, [0, 1, 1, 2]]
    price = np.full(len(constants), 0.1)
    scores, kept, least = baseline.scores, best.copy(), np.full(len(constants), np.inf)
    for _ in range(passes):
        scores = _improve(fleet, baseline, best, scores, price[baseline.groups], random)
        cost = baseline.cost(scores)
        better = (cost < least)[baseline.groups[baseline.voyage_of_leg]]
        kept[better], least = best[better], np.minimum(cost, least)
        spent = baseline.group_mean(baseline.log_ratio(scores, "rudder_travel"))
        price *= np.exp(np.clip(5 * (spent - np.log(0.97 * RUDDER_ALLOWANCE)), -0.8, 0.8))
    fleet.restart()
    fleet.begin_watch()
    sail_choosing(fleet, lambda turns: kept[turns.legs])
    return Scores.of(fleet)
