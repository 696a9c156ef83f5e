"""The best settings for each turn, with hindsight: on the true boat, in the weather to come."""

import numpy as np

from usv_dnn_supervisor.benchmark.scores import Baseline, Scores
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.sim.batch.fleet import Fleet, Indices
from usv_dnn_supervisor.sim.batch.trials import PausedTurns, sail_choosing, scatter, try_plans
from usv_dnn_supervisor.sim.batch.tuning import RUDDER_ALLOWANCE
from usv_dnn_supervisor.supervisor import gate

SPREAD = np.array([0.5, 0.8, 0.8, 1.5])  # of the logarithms of a plan, in the first round
ROUNDS, PLANS_A_ROUND = 5, 16


def _improve(
    fleet: Fleet,
    baseline: Baseline,
    best: Array,
    scores: Scores,
    rudder_price: Array,
    seed: int,
) -> Scores:
    """One voyage of each boat, in which each plan of `best` is searched for afresh, in place."""
    # At these prices, a cost is the change in the logarithm of the voyage's ratios.
    prices = {
        "error_sum": 1 / np.fmax(scores.measures["iae"], 0.1),
        "rudder_travel": rudder_price / np.fmax(scores.measures["rudder_travel"], 1.0),
    }

    def so_far(legs: Indices, situations: Array) -> Array:
        return gate.unchecked(situations, best[legs])

    def choose(turns: PausedTurns) -> Array:
        rows, random = np.arange(len(turns.legs)), np.random.default_rng([seed, turns.legs[0]])
        for width in 0.6 ** np.arange(ROUNDS):
            centres = gate.candidates(turns.situations, best[turns.legs])[:, 0]
            tried = scatter(random, turns.situations, centres, width * SPREAD, PLANS_A_ROUND)
            tried[:, 0] = centres
            trials = try_plans(fleet, turns, tried, so_far)
            excess = trials.worst(np.fmax(*baseline.stock.excess(trials.fleet, trials.legs)))
            cost = np.where(excess > 0, 1 + excess, 0.0) + 10 * trials.stuck
            for name, price in prices.items():
                cost += trials.gained(name) * price[turns.voyages, None]
            best[turns.legs] = tried[rows, cost.argmin(axis=1)]
        return so_far(turns.legs, turns.situations)

    sail_choosing(fleet, choose)
    return Scores.of(fleet, baseline.stock)


def ceiling(fleet: Fleet, baseline: Baseline, constants: Array, passes: int) -> Scores:
    """Starts from each group's best constant settings, and keeps each group's best pass.

    From pass to pass, the price of rudder travel moves until the group spends its allowance.
    """
    best = constants[baseline.groups[baseline.voyage_of_leg]][:, [0, 1, 1, 2, 2]] * (1, 1, 1, 1, 0)
    price = np.full(len(constants), 0.1)
    scores, kept, least = baseline.scores, best.copy(), np.full(len(constants), np.inf)
    for seed in range(passes):
        scores = _improve(fleet, baseline, best, scores, price[baseline.groups], seed)
        cost = baseline.cost(scores)
        better = (cost < least)[baseline.groups[baseline.voyage_of_leg]]
        kept[better], least = best[better], np.minimum(cost, least)
        spent = baseline.group_mean(baseline.log_ratio(scores, "rudder_travel"))
        price *= np.exp(np.clip(5 * (spent - np.log(0.97 * RUDDER_ALLOWANCE)), -0.8, 0.8))
    sail_choosing(fleet, lambda turns: gate.unchecked(turns.situations, kept[turns.legs]))
    return Scores.of(fleet, baseline.stock)
