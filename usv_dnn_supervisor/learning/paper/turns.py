"""Turns of the paper's one boat in one sea, so that its six inputs decide the level."""

import math
from random import Random

import numpy as np
from tqdm import tqdm

from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.guidance.envelope import RETUNING
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.learning.dataset import Dataset, Recipe
from usv_dnn_supervisor.sim.batch.fleet import Fleet
from usv_dnn_supervisor.sim.batch.trials import sail_choosing, try_plans
from usv_dnn_supervisor.sim.scenarios import missions
from usv_dnn_supervisor.sim.scenarios.boat import Boat
from usv_dnn_supervisor.sim.scenarios.family import spread
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario, Sea, Start
from usv_dnn_supervisor.supervisor.situation import mission_plans

LEG = 90.0  # m, on both sides of the turn
# The inputs say nothing of the current, so it is always the same: light, and out of the turn.
SEA = missions.with_current(Sea(), 0.15, -math.pi / 4)
TURNS_AT_ONCE = 2000
TRIALS = 12  # pairs of lead and damper that each turn is sailed on
RANGES = {
    "speed": (0.8, 4.0),
    "lead": (2.0, 30.0),
    "damper": (0.1, 10.0),
    "capture_radius": (1.0, 15.0),
    "slip_radius": (5.0, 25.0),
}


def one_turn(speed: float, angle: float, capture: float, slip: float, seed: int = 0) -> Scenario:
    """The paper's boat, under way on a leg, with one turn ahead of it."""
    settings = missions.TABLE_1[0]._replace(capture_radius=capture)
    points = missions.route_of([(0.0, LEG), (angle, LEG)])
    behaviour = Behaviour("turn", points, speed, settings, slip, lead_to_start=True)
    return Scenario(Boat(), behaviour, Start(speed=speed), SEA, seed)


def sail_turns(scenarios: list[Scenario], leads: Array, dampers: Array) -> Dataset:
    """Sails the first turn of each scenario on each of its leads and dampers."""
    fleet = Fleet(scenarios)
    fleet.equip(RETUNING)
    every = sail_choosing(fleet, lambda due: mission_plans(due.situations))
    turns = every.some(np.unique(every.voyages, return_index=True)[1])
    captures = np.broadcast_to(fleet.legs["capture_radius"][turns.legs, None], leads.shape)
    tried = np.stack([captures, leads, leads, dampers, np.zeros_like(leads)], axis=-1)
    trials = try_plans(fleet, turns, tried)
    errors = trials.of_turn(trials.fleet.results["mean_error"])
    return Dataset.of(turns.situations, tried, {"mean_error": errors}, turns.voyages)


def paper_turns(recipe: Recipe) -> Dataset:
    """Sails `recipe.size` turns, with the six inputs drawn independently."""
    random = Random(f"paper {recipe.seed}")
    numbers = np.random.default_rng(random.getrandbits(63))
    least_lead, most_lead = RANGES["lead"]
    parts = []
    for first in tqdm(range(0, recipe.size, TURNS_AT_ONCE), "sailing", disable=None, leave=False):
        count = min(TURNS_AT_ONCE, recipe.size - first)
        scenarios = [
            one_turn(
                spread(random, *RANGES["speed"]),
                random.uniform(0, math.pi),
                random.uniform(*RANGES["capture_radius"]),
                random.uniform(*RANGES["slip_radius"]),
                seed=first + at,
            )
            for at in range(count)
        ]
        leads = np.exp(numbers.uniform(math.log(least_lead), math.log(most_lead), (count, TRIALS)))
        dampers = numbers.uniform(*RANGES["damper"], (count, TRIALS))
        part = sail_turns(scenarios, leads, dampers)
        parts.append(Dataset(part.situations, part.plans, part.labels, part.groups + first))
    return Dataset.joined(parts)
