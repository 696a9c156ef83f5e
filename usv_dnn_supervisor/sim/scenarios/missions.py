"""Seeded routes, mission settings and weather, and the paper's own experiment."""

import math
from collections.abc import Iterable
from dataclasses import replace
from random import Random

from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.guidance.geometry import Point
from usv_dnn_supervisor.guidance.settings import UNSET, Settings
from usv_dnn_supervisor.sim.scenarios.boat import Boat
from usv_dnn_supervisor.sim.scenarios.family import spread
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario, Sea, Start

# The paper's Table 1, and the commonest settings in public missions; each with its slip radius.
TABLE_1 = (Settings(lead=8.0, damper=5.0, capture_radius=7.0), 14.0)
COMMONEST = (Settings(lead=8.0, damper=1.0, capture_radius=5.0), 15.0)

# The paper gives no route; this is the one of MOOS-IvP's first tutorial, whose names it uses.
PAPER_ROUTE = ((60.0, -40.0), (60.0, -160.0), (150.0, -160.0), (180.0, -100.0), (150.0, -40.0))
PAPER_START = Start(0.0, -20.0, -math.pi / 2)

CALM = Sea(position_noise=0.03, heading_noise=math.radians(0.2))


def behaviour_on(
    points: tuple[Point, ...], speed: float, stock: tuple[Settings, float] = TABLE_1
) -> Behaviour:
    """A waypoint behaviour with the paper's names."""
    return Behaviour("waypt_survey", points, speed, *stock, update_variable="WPT_UPDATE")


def route_of(legs: Iterable[tuple[float, float]], course: float = 0.0) -> tuple[Point, ...]:
    """The waypoints from the origin, each leg given as the turn onto it and its length."""
    x = y = 0.0
    points = []
    for turn, length in legs:
        course += turn
        x, y = x + length * math.cos(course), y + length * math.sin(course)
        points.append((round(x, 1), round(y, 1)))
    return tuple(points)


def survey(lanes: int, length: float, spacing: float) -> list[tuple[float, float]]:
    """The legs of a lawnmower pattern, after the one that leads to it."""
    legs = [(0.0, length)]
    for lane in range(lanes - 1):
        turn = math.pi / 2 * (-1) ** lane
        legs += [(turn, spacing), (turn, length)]
    return legs


def draw_route(random: Random, speed: float) -> tuple[Point, ...]:
    """A survey, a zigzag or a wander, with legs of a few seconds to more than a minute."""
    kind, scale = random.random(), math.sqrt(speed / 2)
    first = (0.0, scale * random.uniform(35, 80))
    if kind < 0.2:
        legs = survey(4, scale * spread(random, 40, 150), scale * spread(random, 8, 45))
        legs[0] = (random.uniform(-2.5, 2.5), legs[0][1])
    elif kind < 0.35:
        turn, length = math.radians(random.uniform(100, 180)), scale * spread(random, 30, 120)
        legs = [(turn * (-1) ** at, length * random.uniform(0.8, 1.2)) for at in range(6)]
    else:
        usual, sharpest = scale * spread(random, 16, 110), random.uniform(1.2, math.pi)
        legs = [
            (random.uniform(-sharpest, sharpest), usual * spread(random, 0.55, 1.7))
            for _ in range(7)
        ]
    return route_of([first, *legs], random.uniform(-math.pi, math.pi))


def draw_behaviour(random: Random, speed: float) -> Behaviour:
    """Half are copied from a tutorial, as in the field; the rest are anything that people type."""
    behaviour = behaviour_on(draw_route(random, speed), speed, random.choice((TABLE_1, COMMONEST)))
    behaviour = replace(
        behaviour, capture_line=random.random() < 0.25, lead_to_start=random.random() < 0.15
    )
    if random.random() < 0.5:
        return behaviour
    damper = UNSET if random.random() < 0.2 else round(spread(random, 0.3, 15), 1)
    lead, capture = round(spread(random, 1, 40), 1), round(spread(random, 0.5, 20), 1)
    slip = round(
        random.uniform(0, 30) if random.random() < 0.3 else capture + spread(random, 2, 25)
    )
    if behaviour.capture_line and random.random() < 0.15:
        capture = slip = 0
    return replace(behaviour, settings=Settings(lead, damper, capture), slip_radius=slip)


def with_current(sea: Sea, strength: float, towards: float) -> Sea:
    """The same sea with this current."""
    east, north = strength * math.cos(towards), strength * math.sin(towards)
    return replace(sea, current_east=east, current_north=north)


def rough(length: float, wind: float, towards: float, noise: float) -> Sea:
    """Gusty wind, the waves that it raises, which yaw a short boat more, and poor navigation."""
    return Sea(
        wind_east=wind * math.cos(towards),
        wind_north=wind * math.sin(towards),
        gusts=0.25,
        wave_yaw=math.radians(0.7 * wind / math.sqrt(length)),
        wave_period=2.5 + 0.25 * wind,
        position_noise=noise,
        heading_noise=math.radians(4 * noise),
    )


def draw_sea(random: Random, boat: Boat, speed: float) -> Sea:
    """Calm, a current, or rough with a current."""
    kind = random.random()
    sea = random.choice((CALM, CALM, Sea()))
    if kind > 0.62:
        wind, noise = random.uniform(1, 8), spread(random, 0.03, 0.5)
        sea = rough(boat.length, wind, random.uniform(0, math.tau), noise)
    if kind < 0.25:
        return sea
    strength = min(random.uniform(0, 0.6 if random.random() < 0.85 else 1.2), 0.45 * speed)
    return with_current(sea, strength, random.uniform(0, math.tau))


def draw_voyage(random: Random, boat: Boat, speed: float) -> Scenario:
    """Any mission on any day, from rest or under way."""
    behaviour = draw_behaviour(random, speed)
    x, y = behaviour.points[0]
    start = Start(
        yaw=math.atan2(y, x) + random.uniform(-1.6, 1.6), speed=random.choice((0.0, 0.0, speed))
    )
    return Scenario(boat, behaviour, start, draw_sea(random, boat, speed), random.getrandbits(63))
