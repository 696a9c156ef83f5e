"""The voyages that the default model is trained on: the family, and every hard condition.

Each boat sails two voyages and carries its profile from the first to the second, so the networks
see the estimates that the estimator really gives, cold and warm.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from random import Random

from usv_dnn_supervisor.estimation.profile import Profile
from usv_dnn_supervisor.guidance.envelope import Permissions
from usv_dnn_supervisor.guidance.settings import UNSET
from usv_dnn_supervisor.sim.batch.fleet import Fleet
from usv_dnn_supervisor.sim.batch.tuning import well_tuned
from usv_dnn_supervisor.sim.scenarios.boat import Hull
from usv_dnn_supervisor.sim.scenarios.conditions import (
    ALSO_TRAINED,
    CONDITIONS,
    Condition,
    Cruising,
    draw_pair,
)
from usv_dnn_supervisor.sim.scenarios.family import spread
from usv_dnn_supervisor.sim.scenarios.hull_files import load_boat
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario
from usv_dnn_supervisor.supervisor.situation import MOST_EXTRA_PASSING, WIDEST_CORRIDOR

OWN_HULL_SHARE = 0.4
TRIM_ALONE_SHARE = 0.3  # of the voyages with trim
TUNING_TRIES = 25
_HARD = (*CONDITIONS.values(), *ALSO_TRAINED, *ALSO_TRAINED)
_WEIGHTS = [condition.weight for condition in _HARD]


def _own_boat(random: Random, own: Sequence[Cruising]) -> Cruising:
    """A data sheet is never quite the boat, so the gains vary a little around the file's."""
    boat, speed = random.choice(own)
    kp, kd = (gain * spread(random, 0.8, 1.25) for gain in (boat.autopilot.kp, boat.autopilot.kd))
    return replace(boat, autopilot=replace(boat.autopilot, kp=kp, kd=kd)), speed


def _with_flaws(random: Random, cruising: Cruising) -> Cruising:
    """Some real boats pull to one side, or ignore a small rudder order."""
    boat, speed = cruising
    if not isinstance(boat.hull, Hull) or random.random() > 0.2:
        return cruising
    flaws = {"rudder_offset": random.gauss(0, 3), "deadband": random.choice((0, 1, 2, 4))}
    return replace(boat, hull=replace(boat.hull, **flaws)), speed


def _draw(
    random: Random, own: Sequence[Cruising], ordinary_share: float
) -> tuple[Condition, Scenario, Scenario]:
    if own and random.random() < OWN_HULL_SHARE:
        condition, cruising = Condition(), _own_boat(random, own)
    else:
        [hard] = random.choices(_HARD, _WEIGHTS)
        condition = Condition() if random.random() < ordinary_share else hard
        cruising = _with_flaws(random, condition.boat(random))
    return condition, *draw_pair(random, condition, cruising)


def _permissions(random: Random, trim_share: float) -> Permissions:
    corridor = random.choices(
        (math.nan, WIDEST_CORRIDOR, 0.0, spread(random, 0.3, WIDEST_CORRIDOR)), (64, 18, 2, 16)
    )[0]
    extra = random.choices((0.0, MOST_EXTRA_PASSING, spread(random, 0.2, 10)), (90, 2, 8))[0]
    trim = random.random() < trim_share
    return Permissions(corridor, extra, not trim or random.random() > TRIM_ALONE_SHARE, trim)


def _as_permitted(random: Random, scenario: Scenario, permissions: Permissions) -> Scenario:
    """One reason for which we may not retune is that the mission has no lead."""
    if permissions.retune or random.random() > 0.15:
        return scenario
    settings = scenario.behaviour.settings._replace(lead=UNSET, damper=UNSET)
    return replace(scenario, behaviour=replace(scenario.behaviour, settings=settings))


class Boats:
    """Deals out equipped fleets. It can be handed to another process, and back."""

    def __init__(
        self, seed: str, hulls: Sequence[str], trim_share: float, ordinary_share: float
    ) -> None:
        """`hulls` are mixed into the family, and `trim_share` of the voyages may be trimmed.

        `ordinary_share` of the boats are on ordinary voyages, and the rest in a hard condition.
        """
        self._random, self._trim_share = Random(seed), trim_share
        self._ordinary_share = ordinary_share
        self._own = [load_boat(hull) for hull in hulls]
        self._second: list[Scenario] = []
        self._profiles: list[Profile] = []

    @contextmanager
    def fleet(self, boats: int) -> Iterator[Fleet]:
        """So many new boats, and after them the second voyages of those that were new last time.

        It must be sailed under a supervisor inside the `with`, which gives the boats' profiles.
        """
        random = self._random
        drawn = [_draw(random, self._own, self._ordinary_share) for _ in range(boats)]
        voyages = [voyage for _, *pair in drawn for voyage in pair]
        if tuned := [at for at in range(2 * boats) if drawn[at // 2][0].tuned]:
            best = well_tuned([voyages[at] for at in tuned], TUNING_TRIES)
            for at, voyage in zip(tuned, best, strict=True):
                voyages[at] = voyage
        sailing = [*voyages[::2], *self._second]
        permitted = [_permissions(random, self._trim_share) for _ in sailing]
        fleet = Fleet(
            [_as_permitted(random, *pair) for pair in zip(sailing, permitted, strict=True)]
        )
        fleet.equip(permitted, [*[None] * boats, *self._profiles])
        yield fleet
        self._second, self._profiles = voyages[1::2], fleet.profiles()[:boats]
