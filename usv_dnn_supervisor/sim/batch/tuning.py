"""Searches for constants with hindsight, by sailing the same voyages again and again."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from usv_dnn_supervisor.guidance import envelope
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.sim.batch.fleet import Fleet
from usv_dnn_supervisor.sim.batch.stock import Stock
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario

Ranges = Sequence[tuple[float, float]]

RUDDER_ALLOWANCE = 1.3  # of the stock's travel, that a search may spend
_SETTINGS = ((1.0, envelope.MAX_LEAD), (envelope.MIN_DAMPER, 15.0), (envelope.MIN_CAPTURE, 15.0))


def search(cost: Callable[[Array], Array], ranges: Ranges, start: Array, tries: int) -> Array:
    """The best constants for each row of `start`, by a random search that narrows as it goes.

    `cost` takes a row of constants for each, and gives a number for each.
    """
    random = np.random.default_rng(0)
    low, high = np.log(ranges).T
    best = np.log(np.clip(start, *np.transpose(ranges)))
    least = cost(np.exp(best))
    for progress in np.linspace(-0.25, 1, tries):
        if progress < 0:
            tried = random.uniform(low, high, best.shape)
        else:
            # Some steps stay long, and most move only some constants, to get along narrow valleys.
            reach = 0.2 * 0.08**progress * np.exp(0.7 * random.standard_normal((len(best), 1)))
            steps = random.standard_normal(best.shape) * (random.random(best.shape) < 0.75)
            tried = np.clip(best + reach * (high - low) * steps, low, high)
        costs = cost(np.exp(tried))
        best[costs < least], least = tried[costs < least], np.minimum(costs, least)
    return np.asarray(np.exp(best))


def well_tuned(scenarios: Sequence[Scenario], tries: int) -> list[Scenario]:
    """Each with the settings that track its own route best, in its own sea but with other noise."""
    fleet = Fleet([replace(scenario, seed=scenario.seed + 1) for scenario in scenarios])
    fleet.equip(envelope.RETUNING)
    stock = Stock(fleet)
    own = np.array([scenario.behaviour.settings for scenario in scenarios])

    def rounded(settings: Array) -> Array:
        return np.where(own == 0, 0.0, settings.round(1))  # `capture_line = absolute` stays

    def cost(settings: Array) -> Array:
        fleet.first_states["settings"] = list(map(tuple, rounded(settings)))
        fleet.sail_alone()
        ours = fleet.states
        further = np.fmax.reduceat(np.fmax(stock.excess(fleet)[0], 0), fleet.edges[:-1])
        rudder = np.log(
            (ours["rudder_travel"] + 1) / (stock.states["rudder_travel"] + 1) / RUDDER_ALLOWANCE
        )
        error = np.log((ours["error_sum"] + 0.1) / (ours["scored_s"] + 0.1))
        return np.asarray(
            error + 3 * np.maximum(rudder, 0) + 0.3 * further + 10 * ~ours["finished"]
        )

    best = rounded(search(cost, _SETTINGS, own, tries)).tolist()
    return [
        replace(scenario, behaviour=replace(scenario.behaviour, settings=Settings(*settings)))
        for scenario, settings in zip(scenarios, best, strict=True)
    ]
