"""One step of an `EstimatedHull`.

The simulator takes it for one boat. `calibrate` takes it for arrays of them, to fit one to a log.
"""

import numpy as np

from usv_dnn_supervisor.guidance.geometry import Reals
from usv_dnn_supervisor.sim.physics.compiled import inner
from usv_dnn_supervisor.sim.physics.records import Record

SLOPE_S = 0.45  # over which `pMarinePID` takes its derivative, at its usual 20 Hz


@inner
def _within(value: Reals, limit: Reals) -> Reals:
    return (abs(value + limit) - abs(value - limit)) / 2


@inner
def drive(hull: Record, state: Record, error: Reals, since: Reals, speed: Reals, dt: float) -> None:
    """Advances rudder, yaw rate, surge and sway.

    `error` is that of the heading, which has turned by `since` since the last fix. Damping is taken
    at the end of the step, so that a light boat is stable at any step.
    """
    u, v, r = state.surge, state.sway, state.yaw_rate
    changes, span = state.order_changes, int(SLOPE_S / dt + 0.5)
    change = error - state.last_error + r * dt
    state.order_change = state.order_change + change - changes[state.steps % span]
    changes[state.steps % span] = change
    seen_rate = r - hull.held * (since - state.last_since) / dt
    state.last_error, state.last_since = error, since
    lead = hull.kick * state.order_change / (span * dt) - hull.counter_rudder * seen_rate
    asked = hull.gain * (error + hull.held * since + lead) / hull.top_rate
    old = -state.rudder / 100
    move = (_within(asked, 1.0) - old) * dt / (hull.rudder_lag + dt)
    rudder = old + hull.rudder_rate * dt * np.tanh(move / (hull.rudder_rate * dt))
    effort = abs(rudder)

    push = hull.top_rate * rudder * (1 + hull.flow * (u / (speed * hull.straight_speed) - 1))
    push += hull.weathervane * v
    r = (hull.yaw_lag * r + push * dt) / (hull.yaw_lag + (1 + hull.yaw_drag * abs(r)) * dt)
    side = -hull.slide * u * r - hull.rudder_sway * speed * rudder
    v = (hull.slide_lag * v + side * dt) / (hull.slide_lag + (1 + hull.sway_drag * abs(v)) * dt)
    kept = 1 - effort * (hull.rudder_drag + hull.hard_drag * effort * effort)
    ahead = speed * hull.straight_speed * kept + hull.speed_lag * hull.slide_drag * v * r
    u = (hull.speed_lag * u + ahead * dt) / (hull.speed_lag + dt)
    state.rudder, state.surge, state.sway, state.yaw_rate = -100 * rudder, (u + abs(u)) / 2, v, r
