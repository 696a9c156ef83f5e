"""An autopilot for a hull, tuned as a careful person would on one afternoon."""

import math
from typing import NamedTuple

from usv_dnn_supervisor.guidance.geometry import clamp
from usv_dnn_supervisor.sim.scenarios.boat import Autopilot, Hull

# With more, the rudder goes from stop to stop for a few degrees, and nobody keeps such gains.
MAX_KP, MAX_KD = 3.0, 6.0


class Taste(NamedTuple):
    """Where one person's tuning differs from another's."""

    briskness: float = 1.0  # heading gain, as a multiple of what is usual for the length
    damping: float = 0.8  # of the heading loop, as a ratio
    speed_error: float = 0.0  # of the speed factor, as a share
    speed_loop: bool = False  # a speed PID in place of the speed factor


def thrust_for(hull: Hull, speed: float) -> float:
    """The thrust, out of 100, that holds this speed."""
    return 100 * (hull.surge_linear + hull.surge_quadratic * speed) * speed / hull.max_thrust


def tune(hull: Hull, length: float, speed: float, fix_delay: float, taste: Taste) -> Autopilot:
    """Places the poles of the heading loop, no faster than the delays in that loop allow."""
    flow = min(speed / hull.rudder_speed, 1.0) ** 2 if hull.rudder_speed else 1.0
    moment = hull.max_thrust * hull.thruster_arm + hull.rudder_force * flow * hull.rudder_arm
    per_degree = math.radians(1) * 100 / moment  # from N m for each rad to rudder for each degree
    delay = fix_delay + hull.actuator_lag + 0.25  # the last is the window of the derivative
    delay += 30 / hull.max_rudder_rate if hull.max_rudder_rate else 0.0
    usual_rate = 0.1  # rad/s, at which the damping is linearised
    natural = hull.yaw_linear + hull.yaw_quadratic * usual_rate + hull.yaw_cubic * usual_rate**2

    gain = min(0.8 * length**-0.3 * taste.briskness, 0.5 / delay)
    wanted_lag = max(1 / (4 * taste.damping**2 * gain), 1.6 * delay)
    damping = clamp(hull.yaw_inertia / wanted_lag, natural, natural + MAX_KD / per_degree)
    gain = min(gain, damping / hull.yaw_inertia / (2 * taste.damping**2))
    gain = min(gain, MAX_KP / (damping * per_degree))

    # pMarinePID adds its speed PID to the thrust at every tick: kd acts as a proportional gain.
    per_tick = 100 * hull.surge_mass / hull.max_thrust / Autopilot.rate
    bandwidth = 0.25 / (delay + 0.5)
    drag_rate = (hull.surge_linear + 2 * hull.surge_quadratic * speed) / hull.surge_mass
    factor = thrust_for(hull, speed * (1 + taste.speed_error)) / speed
    return Autopilot(
        kp=gain * damping * per_degree,
        kd=(damping - natural) * per_degree,
        speed_factor=0.0 if taste.speed_loop else factor,
        speed_kp=per_tick * bandwidth * max(drag_rate, bandwidth / 2),
        speed_kd=per_tick * bandwidth,
    )
