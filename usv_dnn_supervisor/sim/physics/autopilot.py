"""One tick of `pMarinePID`: from the helm's orders and the last fix to rudder and thrust."""

import math

from usv_dnn_supervisor.guidance.geometry import clamp, wrap
from usv_dnn_supervisor.sim.physics.compiled import inner
from usv_dnn_supervisor.sim.physics.records import PID_MEMORY, Record


@inner
def _pid(
    pid: Record, error: float, kp: float, kd: float, ki: float, limit: float, dt: float
) -> float:
    # The mean of the last differences is the one difference across them all.
    span = min(pid.ticks, PID_MEMORY)
    slope = (error - pid.errors[(pid.ticks - span) % PID_MEMORY]) / (span * dt) if span else 0.0
    pid.errors[pid.ticks % PID_MEMORY] = error
    pid.ticks += 1
    pid.integral = clamp(pid.integral + ki * error * dt, -limit, limit)
    return float(kp * error + kd * slope + pid.integral)


@inner
def steer(setup: Record, state: Record) -> None:
    """Sets the desired rudder and thrust."""
    if setup.is_estimate:  # that hull includes its autopilot
        return
    gains, dt = setup.autopilot, setup.autopilot_period
    yaw, speed = (state.yaw, state.surge) if gains.coupled else (state.fix_yaw, state.fix_speed)
    thrust = state.desired_speed * gains.speed_factor
    if gains.speed_factor == 0 and state.desired_speed > 0:
        kp, kd, ki = gains.speed_kp, gains.speed_kd, gains.speed_ki
        error, limit = state.desired_speed - speed, gains.speed_integral_limit
        thrust = state.desired_thrust + _pid(state.speed_pid, error, kp, kd, ki, limit, dt)
    state.desired_thrust = clamp(thrust, 0.0, gains.max_thrust)
    if state.next_autopilot >= state.order_time + setup.order_delay:
        state.heard_yaw = state.desired_yaw
    rudder = 0.0
    if thrust > 0:
        error, limit = math.degrees(wrap(yaw - state.heard_yaw)), gains.integral_limit
        rudder = _pid(state.heading_pid, error, gains.kp, gains.kd, gains.ki, limit, dt)
    state.desired_rudder = clamp(rudder, -gains.max_rudder, gains.max_rudder)
