"""Turns of the whole family of boats, for the default model.

Each boat sails several voyages and carries its profile from one to the next, so the networks see
the estimates that the estimator really gives, cold and warm. The plans that are tried on a turn
depend on that estimate alone. Were they found by a search in the simulator, they would give away
the true boat, and a network that saw them would trust any plan too much.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from random import Random

import numpy as np
from tqdm import tqdm

from usv_dnn_supervisor.estimation.profile import Profile
from usv_dnn_supervisor.guidance.envelope import allowed_pass
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.learning.dataset import Dataset, Recipe
from usv_dnn_supervisor.sim.batch import plans
from usv_dnn_supervisor.sim.batch.fleet import Fleet
from usv_dnn_supervisor.sim.batch.trials import PausedTurns, sail_choosing, try_plans
from usv_dnn_supervisor.sim.physics.records import Records
from usv_dnn_supervisor.sim.scenarios import family, missions
from usv_dnn_supervisor.sim.scenarios.boat import Boat
from usv_dnn_supervisor.sim.scenarios.hull_files import load_boat

Policy = Callable[[Array], Array]  # from rows of situations to rows of plans

VOYAGES = 2  # for each boat: one cold and one warm
BOATS_AT_ONCE = 500  # so that memory does not grow with the dataset, beyond its rows
TRIALS = 6  # the mission's own plan, the policy's, and others around that
SPREAD = np.array([0.3, 0.5, 0.5, 1.0])  # of the logarithm of each field of a plan
NAVIGATION_SLACK = 0.5  # m
OWN_HULL_SHARE = 0.4
LEFT_ALONE_SHARE = 0.12  # of voyages, as in shadow mode, and of the other voyages' turns


def rule_of_thumb(situations: Array) -> Array:
    """Where to look first: wheel over by the turning circle, and lead by the boat's slowness."""
    known = plans.columns(situations)
    radius = known.speed / known.turn_rate
    lead = 0.6 * known.speed * (1 / known.gain + known.lag + known.slide)
    capture = 0.8 * radius * np.tan(np.minimum(known.angle, 2.4) / 2) + known.speed * np.abs(
        known.lag
    )
    return np.stack([capture, lead, lead, np.ones_like(lead)], axis=-1)


def _draw_boat(random: Random, own: Sequence[tuple[Boat, float]]) -> tuple[Boat, float]:
    if not own or random.random() > OWN_HULL_SHARE:
        return family.draw_boat(random, "training")
    # A data sheet is never quite the boat, so the gains vary a little around the file's.
    boat, speed = random.choice(own)
    kp, kd = (
        gain * family.spread(random, 0.8, 1.25) for gain in (boat.autopilot.kp, boat.autopilot.kd)
    )
    return replace(boat, autopilot=replace(boat.autopilot, kp=kp, kd=kd)), speed


def _speed_of_the_day(random: Random, cruise: float) -> float:
    return cruise if random.random() < 0.75 else round(cruise * random.uniform(0.7, 1.15), 1)


def _labels(fleet: Fleet, stock: Records, turns: PausedTurns, trials: Records) -> Array:
    def per_turn(totals: Array, least: float) -> Array:
        average: Array = (totals / np.diff(fleet.edges) + least)[turns.voyages, None]
        return average

    def cost(name: str, usual: Array) -> Array:
        relative: Array = (trials[name] - np.median(trials[name], axis=1, keepdims=True)) / usual
        return relative

    allowed = allowed_pass(fleet.legs["capture_radius"][turns.legs], trials["passing"][:, 0])[
        :, None
    ]
    # The helm ends a voyage on the capture radius itself, give or take its navigation.
    allowed += NAVIGATION_SLACK * fleet.legs["last"][turns.legs, None]
    overreach = trials["passing"] - allowed
    # A tenth of the stock error keeps a voyage that is all but perfect from outweighing the rest.
    error = (
        0.9 * np.minimum(fleet.states["error_sum"], stock["error_sum"]) + 0.1 * stock["error_sum"]
    )
    labels = (
        trials["mean_error"],
        trials["passing"],
        overreach,
        cost("error_sum", per_turn(error, 0.5)),
        cost("rudder_travel", per_turn(stock["rudder_travel"], 1.0)),
        cost("duration", per_turn(stock["time"], 1.0)),
        trials["further"],
    )
    return np.stack(labels, axis=-1)


def _sail_and_try(
    fleet: Fleet,
    profiles: Sequence[Profile | None],
    policy: Policy,
    width: float,
    random: np.random.Generator,
) -> Dataset:
    fleet.sail_alone()
    stock, allowed = (
        fleet.states,
        allowed_pass(fleet.legs["capture_radius"], fleet.results["closest"]),
    )
    own = plans.mission_plans(fleet.legs)
    wished = own.copy()
    shadow = random.random(len(stock)) < LEFT_ALONE_SHARE

    def choose(turns: PausedTurns) -> Array:
        wished[turns.legs] = np.clip(policy(turns.situations), *plans.bounds(turns.situations))
        near = plans.scatter(random, turns.situations, wished[turns.legs], SPREAD / 4, 1)[:, 0]
        alone = shadow[turns.voyages] | (random.random(len(near)) < LEFT_ALONE_SHARE / 2)
        return np.where(alone[:, None], own[turns.legs], near)

    fleet.restart()
    fleet.begin_watch(profiles)
    turns = sail_choosing(fleet, choose)
    widths = width * np.linspace(0, 1.6, TRIALS - 1)[:, None] * SPREAD
    others = plans.scatter(random, turns.situations, wished[turns.legs], widths, TRIALS - 1)
    tried = np.concatenate([own[turns.legs, None], others], axis=1)
    trials = try_plans(fleet, turns, tried, wished, allowed)
    # The mission's plan is costed like the others, but its level is that of keeping to it.
    kept = try_plans(fleet, turns, tried[:, :1])
    for name in ("mean_error", "passing"):
        trials[name][:, :1] = kept[name]
    is_own = np.broadcast_to(np.arange(TRIALS)[:, None] == 0, (len(tried), TRIALS, 1))
    data = Dataset(
        turns.situations.astype(np.float32),
        np.dstack([tried, is_own]).astype(np.float32),
        _labels(fleet, stock, turns, trials).astype(np.float32),
        turns.voyages,
    )
    return data[stock["finished"][turns.voyages]]


def _parts(recipe: Recipe, policy: Policy | None, lap: int) -> Iterator[Dataset]:
    random = Random(f"training {recipe.seed} {lap}")
    numbers = np.random.default_rng(random.getrandbits(63))
    own = [load_boat(hull) for hull in recipe.hulls]
    with tqdm(total=recipe.size, desc="sailing", unit="boat", disable=None, leave=False) as bar:
        for first in range(0, recipe.size, BOATS_AT_ONCE):
            count = min(BOATS_AT_ONCE, recipe.size - first)
            boats = [_draw_boat(random, own) for _ in range(count)]
            profiles: Sequence[Profile | None] = [None] * count
            for _ in range(VOYAGES):
                speeds = [(boat, _speed_of_the_day(random, speed)) for boat, speed in boats]
                fleet = Fleet([missions.draw_voyage(random, *pair) for pair in speeds])
                width = 1.0 if policy else 1.8
                part = _sail_and_try(fleet, profiles, policy or rule_of_thumb, width, numbers)
                yield replace(part, groups=part.groups + first)
                profiles = [Profile.of(estimate) for estimate in fleet.estimates]
            bar.update(count)


def family_turns(recipe: Recipe, policy: Policy | None = None, lap: int = 0) -> Dataset:
    """Sails `recipe.size` boats, trying plans near the policy's, or widely around a rule's."""
    return Dataset.joined(_parts(recipe, policy, lap))
