"""The benchmark's fixed boats, routes and seas, and others like them to choose designs on."""

import math
from random import Random
from typing import NamedTuple

from usv_dnn_supervisor.guidance.geometry import Point
from usv_dnn_supervisor.sim.scenarios import missions
from usv_dnn_supervisor.sim.scenarios.boat import Autopilot, Boat, SimMarine
from usv_dnn_supervisor.sim.scenarios.family import draw_hull_boat, draw_sim_marine
from usv_dnn_supervisor.sim.scenarios.hull_files import PUBLISHED, load_boat
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario, Sea, Start

FAMILY_LENGTHS = (1.1, 1.7, 2.5, 3.5, 5.0, 6.5, 9.0, 11.5)  # m
STOCKS = {"table 1": missions.TABLE_1, "commonest": missions.COMMONEST}
SEAS = ("calm", "current", "rough")
CURRENT, WIND, ROUGH_NOISE = 0.3, 5.0, 0.2  # m/s, m/s, m


Routes = dict[str, tuple[tuple[Point, ...], Start]]


class Case(NamedTuple):
    """One voyage of the benchmark, and the one that warms the supervisor up for it."""

    boat: str
    route: str
    sea: str
    stock: str
    scenario: Scenario
    warm_up: Scenario  # another route, in another current


def benchmark_boats() -> list[tuple[Boat, float]]:
    """The published hulls, two `uSimMarine` boats and eight of the family, with their speeds."""
    kayak = SimMarine(turn_rate=95, turn_speed_loss=0.4)
    names = {length: f"family {length:g} m" for length in FAMILY_LENGTHS}
    return [
        *map(load_boat, PUBLISHED),
        (Boat("uSimMarine slow"), 2.0),
        (Boat("uSimMarine kayak", 4.0, kayak, Autopilot(kp=0.9, kd=0.3)), 4.0),
        *(draw_hull_boat(Random(f"test {name}"), name, length) for length, name in names.items()),
    ]


def validation_boats() -> list[tuple[Boat, float]]:
    """Others of the family, in the same mix."""
    lengths = (*FAMILY_LENGTHS, 1.3, 2.0, 4.5, 8.0)
    draws = [
        *((draw_hull_boat, n) for n in lengths),
        (draw_sim_marine, 4.0),
        (draw_sim_marine, 7.0),
    ]
    return [draw(Random(f"validation {n}"), f"family {n:g} m", n) for draw, n in draws]


def _validation_routes() -> Routes:
    random = Random("validation routes")
    return {f"drawn {at}": (missions.draw_route(random, 2.0), Start()) for at in range(5)}


def _test_routes() -> Routes:
    random = Random("test routes")
    hairpins = [(math.radians(turn), 70.0) for turn in (150, -165, 140, -170, 155)]
    turns = zip((60, -90, 45, 100, -70, -40, 90), (25, 20, 30, 18, 24, 20, 28), strict=True)
    short = [(math.radians(turn), float(length)) for turn, length in turns]
    wander = [(random.uniform(-2.6, 2.6), random.uniform(30, 120)) for _ in range(7)]
    shapes = {
        "survey": missions.survey(4, 80, 20),
        "hairpins": hairpins,
        "short legs": short,
        "random": wander,
    }
    return {"paper": (missions.PAPER_ROUTE, missions.PAPER_START)} | {
        name: (missions.route_of([(0.5, 55.0), *legs]), Start()) for name, legs in shapes.items()
    }


def _sea(random: Random, kind: str, boat: Boat) -> Sea:
    if kind == "calm":
        return missions.CALM
    sea = missions.CALM
    if kind == "rough":
        sea = missions.rough(boat.length, WIND, random.uniform(0, math.tau), ROUGH_NOISE)
    return missions.with_current(sea, CURRENT, random.uniform(0, math.tau))


def cases(boats: list[tuple[Boat, float]], purpose: str = "test") -> list[Case]:
    """Every boat on every route, in every sea, from both stock settings.

    `purpose` is `test` or `validation`; each has routes and seeds of its own.
    """
    routes = _test_routes() if purpose == "test" else _validation_routes()
    names = list(routes)

    def scenario(boat: Boat, speed: float, route: str, sea: str, stock: str, why: str) -> Scenario:
        random = Random(f"{purpose} {why} {boat.name} {route} {sea}")
        points, start = routes[route]
        behaviour = missions.behaviour_on(points, speed, STOCKS[stock])
        return Scenario(boat, behaviour, start, _sea(random, sea, boat), random.getrandbits(63))

    return [
        Case(
            boat.name,
            route,
            sea,
            stock,
            scenario(boat, speed, route, sea, stock, "voyage"),
            scenario(boat, speed, names[at - 1], sea.replace("calm", "current"), stock, "warm-up"),
        )
        for boat, speed in boats
        for stock in STOCKS
        for at, route in enumerate(names)
        for sea in SEAS
    ]
