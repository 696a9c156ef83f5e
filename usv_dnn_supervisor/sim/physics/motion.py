"""One step of the boat through the water, and the fix that its navigation then gives."""

import math

from usv_dnn_supervisor.guidance.geometry import clamp, wrap
from usv_dnn_supervisor.sim.physics import estimated, noise
from usv_dnn_supervisor.sim.physics.compiled import inner
from usv_dnn_supervisor.sim.physics.records import TRAIL, Record

WIND_PRESSURE = 0.5 * 1.225 * 0.8  # half the density of air, times a drag coefficient
LEEWAY = 0.02  # share of the wind's speed; for a boat with no mass on which to push


@inner
def _squared(value: float) -> float:
    """As numba does it; Python's own power may differ in the last bit."""
    return value * value


@inner
def _move_rudder(state: Record, max_rate: float, dt: float) -> float:
    change = clamp(state.desired_rudder, -100.0, 100.0) - state.rudder
    return clamp(change, -max_rate * dt, max_rate * dt) if max_rate > 0 else float(change)


@inner
def _mapped_speed(setup: Record, thrust: float) -> float:
    thrusts, speeds = setup.thrusts, setup.speeds
    for i in range(1, len(thrusts)):
        if thrust < thrusts[i]:
            share = (thrust - thrusts[i - 1]) / (thrusts[i] - thrusts[i - 1])
            return float(speeds[i - 1] + share * (speeds[i] - speeds[i - 1]))
    return float(speeds[-1])


@inner
def _drive_sim_marine(setup: Record, state: Record, dt: float) -> None:
    boat = setup.sim_marine
    state.rudder += _move_rudder(state, boat.max_rudder_rate, dt)
    state.thrust = state.desired_thrust
    speed = _mapped_speed(setup, state.thrust)
    speed *= 1 - abs(state.rudder) / 100 * boat.turn_speed_loss
    if boat.max_acceleration > 0:
        speed = min(speed, state.surge + boat.max_acceleration * dt)
    if boat.max_deceleration > 0:
        speed = max(speed, state.surge - boat.max_deceleration * dt)
    bite = speed / boat.full_turn_speed if speed < boat.full_turn_speed else 1.0 * (speed > 0)
    to_starboard = state.rudder / 100 * boat.turn_rate * bite * state.thrust / 50
    state.surge, state.yaw_rate = speed, -math.radians(to_starboard + boat.rotate_speed)


@inner
def _drive_hull(setup: Record, state: Record, dt: float) -> None:
    hull, sea = setup.hull, setup.sea
    follows = dt / (hull.actuator_lag + dt)
    state.rudder += _move_rudder(state, hull.max_rudder_rate / follows, dt) * follows
    state.thrust += (state.desired_thrust - state.thrust) * follows
    u, v, r = state.surge, state.sway, state.yaw_rate

    rudder = state.rudder - clamp(state.rudder, -hull.deadband, hull.deadband) + hull.rudder_offset
    split = rudder if hull.thruster_arm > 0 else 0.0
    port = clamp((state.thrust + split) / 100, -hull.reverse_share, 1.0) * hull.max_thrust / 2
    starboard = clamp((state.thrust - split) / 100, -hull.reverse_share, 1.0) * hull.max_thrust / 2
    flow = _squared(u / hull.rudder_speed) if abs(u) < hull.rudder_speed else 1.0
    side = hull.rudder_force * flow * rudder / 100  # pushes the stern to port
    ahead = port + starboard
    moment = (starboard - port) * hull.thruster_arm - side * hull.rudder_arm

    if sea.wind_east != 0 or sea.wind_north != 0:
        cos, sin = math.cos(state.yaw), math.sin(state.yaw)
        wind = math.sqrt(_squared(sea.wind_east) + _squared(sea.wind_north))
        pressure = WIND_PRESSURE * wind * _squared(1 + state.gust)
        abeam = pressure * hull.side_area * (sea.wind_north * cos - sea.wind_east * sin)
        ahead += pressure * hull.front_area * (sea.wind_east * cos + sea.wind_north * sin)
        side += abeam
        moment += abeam * hull.wind_arm

    # Damping is taken at the end of the step, so that a light boat is stable at any step.
    damping = hull.yaw_linear + hull.yaw_quadratic * abs(r) + hull.yaw_cubic * r * r
    moment += hull.weathervane * u * v
    r = (hull.yaw_inertia * r + moment * dt) / (hull.yaw_inertia + damping * dt)
    damping = hull.sway_linear + hull.sway_quadratic * abs(v)
    side -= hull.surge_mass * u * r
    v = (hull.sway_mass * v + side * dt) / (hull.sway_mass + damping * dt)
    damping = hull.surge_linear + hull.surge_quadratic * abs(u)
    ahead += hull.sway_mass * v * r
    u = (hull.surge_mass * u + ahead * dt) / (hull.surge_mass + damping * dt)
    state.surge, state.sway, state.yaw_rate = u, v, r


@inner
def _drive_estimate(setup: Record, state: Record, dt: float) -> None:
    new = clamp((state.time - state.order_time) / dt, 0.0, 1.0)  # the last order's share of dt
    order = state.heard_yaw + new * wrap(state.desired_yaw - state.heard_yaw)
    yaw = state.yaw + setup.compass_error
    error, since = wrap(order - yaw), wrap(yaw - state.fix_yaw)
    if state.desired_speed > 0:
        estimated.drive(setup.estimated, state, error, since, state.desired_speed, dt)
    state.desired_rudder = state.rudder


@inner
def move(setup: Record, state: Record) -> None:
    """Advances the boat by one step, on the latest rudder and thrust."""
    dt, sea = setup.step_period, setup.sea
    surge, sway = state.surge, state.sway
    east, north = sea.current_east, sea.current_north
    if setup.kinematic:
        _drive_sim_marine(setup, state, dt)
        east += LEEWAY * sea.wind_east * (1 + state.gust)
        north += LEEWAY * sea.wind_north * (1 + state.gust)
    elif setup.is_estimate:
        _drive_estimate(setup, state, dt)
    else:
        _drive_hull(setup, state, dt)
    turned = state.yaw_rate * dt + noise.stir(state, sea, dt)
    surge, sway = (surge + state.surge) / 2, (sway + state.sway) / 2
    cos, sin = math.cos(state.yaw + turned / 2), math.sin(state.yaw + turned / 2)
    east += surge * cos - sway * sin
    north += surge * sin + sway * cos
    state.x += east * dt
    state.y += north * dt
    state.yaw = wrap(state.yaw + turned)

    speed = math.sqrt(east * east + north * north) if setup.speed_over_ground else surge
    if setup.kinematic:
        speed = min(speed, setup.sim_marine.max_reported_speed)
    state.steps += 1
    now = state.trail[state.steps % TRAIL]
    now[0], now[1], now[2], now[3] = state.x, state.y, state.yaw, speed


@inner
def navigate(setup: Record, state: Record) -> None:
    """Takes a fix: late, noisy, and off by the compass's error."""
    then = state.trail[(state.steps - setup.late_steps) % TRAIL]
    state.fix_x, state.fix_y = then[0], then[1]
    state.fix_yaw, state.fix_speed = then[2] + setup.compass_error, then[3]
    spread, dt = setup.sea.position_noise, setup.step_period * setup.steps_per_fix
    if spread > 0:
        state.fix_x += noise.stray(state, state.stray_east, spread, dt)
        state.fix_y += noise.stray(state, state.stray_north, spread, dt)
    if setup.sea.heading_noise > 0:
        state.fix_yaw += setup.sea.heading_noise * noise.normal(state)
