"""Hard conditions: the boats, waters and missions in which a supervisor is likeliest to do harm.

Training, validation and the benchmark all draw from these, each with seeds of its own. Two of them
name a particular boat. Only the benchmark sails that very boat; the others get its like.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from random import Random
from typing import NamedTuple

from usv_dnn_supervisor.guidance.geometry import Point
from usv_dnn_supervisor.sim.scenarios import family, missions
from usv_dnn_supervisor.sim.scenarios.boat import Boat, Hull, SimMarine
from usv_dnn_supervisor.sim.scenarios.family import spread
from usv_dnn_supervisor.sim.scenarios.hull_files import load_boat
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario

Cruising = tuple[Boat, float]  # a boat with its cruising speed


def any_boat(random: Random) -> Cruising:
    """One of the family."""
    return family.draw_boat(random, "drawn")


def _hull_boat(random: Random) -> Cruising:
    return family.draw_hull_boat(random, "drawn", spread(random, family.SHORTEST, family.LONGEST))


def _stalling_boat(random: Random) -> Cruising:
    """A slow `uSimMarine` that loses most of its speed at full rudder."""
    boat, _ = family.draw_sim_marine(random, "drawn", spread(random, 1.5, 10))
    hull = SimMarine(turn_rate=random.uniform(45, 100), turn_speed_loss=random.uniform(0.7, 0.9))
    autopilot = replace(boat.autopilot, kp=spread(random, 0.7, 1.8))
    boat = replace(boat, hull=hull, autopilot=autopilot, steps_per_fix=2)
    return boat, round(random.uniform(0.9, 2.0), 1)


def _heavy_boat(random: Random) -> Cruising:
    """A long boat with a slow rudder."""
    return family.draw_hull_boat(
        random, "drawn", random.uniform(5.5, 12), rudder_rate=spread(random, 12, 80)
    )


def _as_drawn(_: Random, scenario: Scenario) -> Scenario:
    return scenario


def _with_boat(scenario: Scenario, **changes: object) -> Scenario:
    return replace(scenario, boat=replace(scenario.boat, **changes))  # type: ignore[arg-type]


def _on_route(scenario: Scenario, points: tuple[Point, ...]) -> Scenario:
    """The boat heads for the new first waypoint as it did for the old."""
    (old_x, old_y), (x, y) = scenario.behaviour.points[0], points[0]
    yaw = scenario.start.yaw + math.atan2(y, x) - math.atan2(old_y, old_x)
    behaviour = replace(scenario.behaviour, points=points)
    return replace(scenario, behaviour=behaviour, start=scenario.start._replace(yaw=yaw))


def _on_legs(random: Random, scenario: Scenario, legs: list[tuple[float, float]]) -> Scenario:
    first = (0.0, math.sqrt(scenario.behaviour.speed / 2) * random.uniform(35, 80))
    return _on_route(scenario, missions.route_of([first, *legs], random.uniform(-math.pi, math.pi)))


def _in_current(low: float, high: float) -> Callable[[Random, Scenario], Scenario]:
    def change(random: Random, scenario: Scenario) -> Scenario:
        strength = scenario.behaviour.speed * random.uniform(low, high)
        sea = missions.with_current(scenario.sea, strength, random.uniform(0, math.tau))
        return replace(scenario, sea=sea)

    return change


def _with_no_slip(low: float, high: float) -> Callable[[Random, Scenario], Scenario]:
    def change(random: Random, scenario: Scenario) -> Scenario:
        own = scenario.behaviour
        settings = own.settings._replace(capture_radius=round(random.uniform(low, high), 1))
        return replace(
            scenario, behaviour=replace(own, settings=settings, slip_radius=0, capture_line=False)
        )

    return change


def _with_wrong_length(random: Random, scenario: Scenario) -> Scenario:
    factor = random.uniform(2, 3) ** random.choice((-1, 1))
    return _with_boat(scenario, length=scenario.boat.length * factor)


def _at_speed(low: float, high: float) -> Callable[[Random, Scenario], Scenario]:
    def change(random: Random, scenario: Scenario) -> Scenario:
        share, start = random.uniform(low, high), scenario.start
        behaviour = replace(scenario.behaviour, speed=share * scenario.behaviour.speed)
        start = start._replace(speed=share * start.speed)
        return replace(scenario, behaviour=behaviour, start=start)

    return change


def _at_twice_the_mass(_: Random, scenario: Scenario) -> Scenario:
    hull = scenario.boat.hull
    assert isinstance(hull, Hull)
    masses = {name: 2 * getattr(hull, name) for name in ("surge_mass", "sway_mass", "yaw_inertia")}
    return _with_boat(scenario, hull=replace(hull, **masses))


def _with_poor_navigation(random: Random, scenario: Scenario) -> Scenario:
    sea = replace(scenario.sea, position_noise=random.uniform(1, 2))
    return _with_boat(replace(scenario, sea=sea), steps_per_fix=round(scenario.boat.step_rate))


def _with_compass_off(random: Random, scenario: Scenario) -> Scenario:
    return _with_boat(
        scenario, compass_error=math.radians(random.uniform(10, 30)) * random.choice((-1, 1))
    )


def _on_short_legs(random: Random, scenario: Scenario) -> Scenario:
    sharpest = spread(random, 0.3, 2.5)
    legs = [(random.uniform(-sharpest, sharpest), random.uniform(2, 10)) for _ in range(14)]
    return _on_legs(random, scenario, legs)


def _with_repeats(random: Random, scenario: Scenario) -> Scenario:
    points = scenario.behaviour.points
    return _on_route(scenario, tuple(p for p in points for _ in range(random.choice((1, 2, 2, 3)))))


def _to_and_fro(random: Random, scenario: Scenario) -> Scenario:
    length = math.sqrt(scenario.behaviour.speed / 2) * spread(random, 30, 120)
    return _on_legs(random, scenario, [(random.uniform(-2, 2), length), *[(math.pi, length)] * 4])


def _on_close_lanes(random: Random, scenario: Scenario) -> Scenario:
    own = scenario.behaviour
    slip = own.slip_radius if own.slip_radius >= max(own.settings.capture_radius + 1, 8) else 15.0
    settings = own.settings._replace(
        capture_radius=min(own.settings.capture_radius or 2.0, slip - 1)
    )
    scenario = replace(scenario, behaviour=replace(own, settings=settings, slip_radius=slip))
    length = math.sqrt(own.speed / 2) * spread(random, 50, 180)
    [_, *legs] = missions.survey(4, length, slip * random.uniform(0.3, 0.95))
    return _on_legs(random, scenario, [(random.uniform(-2.5, 2.5), length), *legs])


class Condition(NamedTuple):
    """How to draw a voyage in it."""

    change: Callable[[Random, Scenario], Scenario] = _as_drawn  # to an ordinary voyage
    boat: Callable[[Random], Cruising] = any_boat
    test_boat: Callable[[Random], Cruising] | None = None
    # Whose ordinary voyage the profile is from. With `none`, the benchmark starts cold.
    profile: str = "none"  # or `own` or `other`
    tuned: bool = False  # the mission gets the best settings that a search finds
    dies: bool = False  # our computer does, at a random moment
    weight: float = 1.0  # in training


CONDITIONS = {
    "the family": Condition(weight=0),
    "stalls in turns, current of 30 to 60%": Condition(
        _in_current(0.3, 0.6),
        _stalling_boat,
        lambda random: (Boat(), round(random.uniform(1, 1.5), 1)),
        weight=4,
    ),
    "slip radius 0, capture radius 2 m": Condition(_with_no_slip(2, 2)),
    "current of 50 to 90%": Condition(_in_current(0.5, 0.9), weight=2),
    "length wrong by 2 to 3 times": Condition(_with_wrong_length),
    "another boat's profile": Condition(profile="other"),
    "own profile, half the speed": Condition(_at_speed(0.5, 0.5), profile="own"),
    "own profile, twice the mass": Condition(_at_twice_the_mass, _hull_boat, profile="own"),
    "mission well tuned already": Condition(tuned=True),
    "heavy boat, slip radius 0": Condition(
        _with_no_slip(2, 5), _heavy_boat, lambda _: load_boat("viknes830")
    ),
    "navigation at 1 Hz, 1 to 2 m of noise": Condition(_with_poor_navigation),
    "compass 10 to 30 degrees off": Condition(_with_compass_off),
    "legs of 2 to 10 m": Condition(_on_short_legs),
    "repeated waypoints": Condition(_with_repeats),
    "turns of 180 degrees": Condition(_to_and_fro),
    "lanes closer than the slip radius": Condition(_on_close_lanes, weight=4),
    "our computer dies": Condition(dies=True, weight=0),
}
# Training also has those two kinds of boat on ordinary days, and any boat off its usual speed.
ALSO_TRAINED = (
    Condition(boat=_stalling_boat),
    Condition(boat=_heavy_boat),
    Condition(_at_speed(0.7, 1.2)),
)


def draw_pair(
    random: Random, condition: Condition, cruising: Cruising
) -> tuple[Scenario, Scenario]:
    """An earlier voyage, from which a profile may be taken, and a voyage in the condition."""
    earlier = missions.draw_voyage(
        random, *(any_boat(random) if condition.profile == "other" else cruising)
    )
    voyage = condition.change(random, missions.draw_voyage(random, *cruising))
    return (condition.change(random, earlier) if condition.profile == "none" else earlier), voyage
