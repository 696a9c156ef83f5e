"""A seeded family of boats from 1 to 12 m, whose ranges take in the four published hulls."""

import math
from dataclasses import replace
from random import Random

from usv_dnn_supervisor.guidance.geometry import clamp
from usv_dnn_supervisor.sim.scenarios.autopilot_tuning import Taste, tune
from usv_dnn_supervisor.sim.scenarios.boat import Autopilot, Boat, Hull, SimMarine, mail_delay

SHORTEST, LONGEST = 1.0, 12.0  # m


def spread(random: Random, low: float, high: float) -> float:
    """A number that is as likely to be in any octave of the range as in another."""
    return low * math.pow(high / low, random.random())


def draw_hull(random: Random, length: float, speed: float) -> Hull:
    """Drawn as time constants and turning circles, from which the coefficients follow."""
    mass = length**2.6 * spread(random, 2.5, 20)
    sway_mass = mass * random.uniform(1.0, 2.0)
    inertia = mass * (length * random.uniform(0.24, 0.46)) ** 2

    drag_slope = mass / (length**0.7 * spread(random, 0.08, 1.5))
    quadratic_share = random.uniform(0.0, 0.95)
    surge_linear = drag_slope * (1 - quadratic_share)
    surge_quadratic = drag_slope * quadratic_share / (2 * speed)
    top_speed = speed * spread(random, 1.25, 3.2)

    sway_linear = sway_mass / spread(random, 0.3, 30)
    sway_quadratic = sway_mass / length * spread(random, 0.1, 8)
    sway_quadratic = max(sway_quadratic, 0.5 * sway_mass - 1.5 * sway_linear)  # none is a puck

    yaw_linear = inertia / (math.sqrt(length) * spread(random, 0.15, 6))
    yaw_quadratic = yaw_linear * spread(random, 0.2, 12)
    hull = Hull(
        surge_mass=mass,
        sway_mass=sway_mass,
        yaw_inertia=inertia,
        surge_linear=surge_linear,
        surge_quadratic=surge_quadratic,
        sway_linear=sway_linear,
        sway_quadratic=sway_quadratic,
        yaw_linear=yaw_linear,
        yaw_quadratic=yaw_quadratic,
        max_thrust=(surge_linear + surge_quadratic * top_speed) * top_speed,
        front_area=0.06 * length**1.9 * spread(random, 0.6, 1.5),
        side_area=0.13 * length**1.9 * spread(random, 0.6, 1.5),
        weathervane=random.choice((0.0, random.uniform(0, 1.5))) * yaw_linear / speed / length,
        actuator_lag=spread(random, 0.1, 1.1),
        wind_arm=length * random.uniform(-0.03, 0.03),
    )
    if random.random() < (0.7 if length < 6 else 0.15):
        arm = length * random.uniform(0.1, 0.3)
        return replace(hull, thruster_arm=arm, reverse_share=random.uniform(0.3, 0.9))
    top_rate = clamp(speed / (length * spread(random, 0.4, 2.5)), 0.12, 1.2)
    # The hull must hold the rudder's side force. By strip theory, what damps yaw damps sway too:
    # 12 / L^2 times the linear term and 32 / L^3 times the quadratic.
    return replace(
        hull,
        sway_linear=max(sway_linear, 12 * yaw_linear / length**2),
        sway_quadratic=max(sway_quadratic, 32 * yaw_quadratic / length**3),
        rudder_force=(yaw_linear + yaw_quadratic * top_rate) * top_rate / (0.45 * length),
        rudder_arm=0.45 * length,
        rudder_speed=random.choice((0.0, speed * random.uniform(0.6, 1.1))),
        max_rudder_rate=spread(random, 50, 400),
    )


def draw_hull_boat(
    random: Random, name: str, length: float, speed: float = 0.0, rudder_rate: float = 0.0
) -> tuple[Boat, float]:
    """A boat with inertia and an autopilot that is plausibly tuned, and its cruising speed.

    With a `rudder_rate` it has that limit, and not the family's; the same goes for a `speed`.
    """
    speed = speed or round(clamp(length**0.42 * random.uniform(0.7, 1.6), 0.7, 5.0), 1)
    hull = draw_hull(random, length, speed)
    hull = replace(hull, max_rudder_rate=rudder_rate or hull.max_rudder_rate)
    steps_per_fix, late_steps = random.choice((1, 1, 2, 2, 2, 5)), random.choice((0, 1, 1, 2, 4))
    taste = Taste(
        briskness=spread(random, 0.4, 2.0),
        damping=random.uniform(0.55, 1.1),
        speed_error=random.uniform(-0.12, 0.12),
        speed_loop=random.random() < 0.3,
    )
    boat = Boat(
        name,
        length,
        hull,
        tune(hull, length, speed, (steps_per_fix / 2 + late_steps) / 10, taste),
        helm_rate=random.choice((1, 2, 4, 4, 4, 5, 10)),
        step_rate=10,
        steps_per_fix=steps_per_fix,
        late_steps=late_steps,
        compass_error=random.choice((0.0, math.radians(random.gauss(0, 1.5)))),
        speed_over_ground=random.random() < 0.5,
    )
    return boat, speed


def draw_sim_marine(
    random: Random, name: str, length: float, speed: float = 0.0
) -> tuple[Boat, float]:
    """A boat of `uSimMarine`, the old program or the new, as missions configure it."""
    old = random.random() < 0.4
    speed = speed or round(spread(random, 1.0, 4.5), 1)
    hull = SimMarine(
        turn_rate=random.uniform(40, 100),
        full_turn_speed=0.0 if old else 5.0,
        turn_speed_loss=0.85 if old else random.choice((0.85, random.uniform(0.2, 0.85))),
        max_acceleration=random.choice((0.0, 0.0, spread(random, 0.2, 2))),
        max_rudder_rate=random.choice((0.0, 0.0, 0.0, spread(random, 20, 100))),
    )
    # The heading gain for a kp of one. Nobody keeps a kp at which the boat wallows or weaves.
    bite = hull.turn_rate / 100 * (1 if old else speed / 5) * speed / 2.5
    kp = clamp(spread(random, 0.4, 1.4), 0.07 / bite, (0.5 if hull.max_rudder_rate else 1.7) / bite)
    boat = Boat(
        name,
        length,
        hull,
        Autopilot(kp=kp, kd=random.choice((0.0, kp * random.uniform(0.1, 0.35)))),
        helm_rate=random.choice((1, 2, 4, 4, 4, 4, 4, 10)),
        step_rate=random.choice((4, 4, 4, 10)),
        steps_per_fix=1 if old else 2,
        order_delay=mail_delay(random.choice((1, 10))),
    )
    return boat, speed


def draw_boat(random: Random, name: str) -> tuple[Boat, float]:
    """Any boat of the family; one in four is a `uSimMarine`."""
    draw = draw_sim_marine if random.random() < 0.25 else draw_hull_boat
    return draw(random, name, spread(random, SHORTEST, LONGEST))
