"""What a simulated boat is made of: a hull, an autopilot, and the rates of its programs.

Rudder and thrust are in MOOS-IvP's units: -100 to 100, with positive rudder to starboard.
"""

from dataclasses import dataclass

MAX_THRUST_POINTS = 32
MAX_LATE_STEPS = 15  # how many steps of the hull navigation can be late by


def mail_delay(time_warp: float) -> float:
    """The mail's delay from a fix to the rudder, on the clock of a mission at this time warp.

    Each of the three deliveries takes about 0.3 ms. Under a warp, MOOS also holds the helm's burst
    of mail for 0.2 ms times the warp, in the client and again in the database.
    """
    held = 2 * 0.0002 * time_warp if time_warp > 1 else 0.0
    return (3 * 0.0003 + held) * time_warp


@dataclass(frozen=True)
class Autopilot:
    """`pMarinePID`. Its heading gains are rudder for each degree of error."""

    kp: float = 1.2
    kd: float = 0.0
    ki: float = 0.3
    integral_limit: float = 0.07
    max_rudder: float = 100.0
    speed_factor: float = 20.0  # thrust for each m/s; with 0, the speed PID adds to it each tick
    speed_kp: float = 1.0
    speed_kd: float = 0.0
    speed_ki: float = 0.0
    speed_integral_limit: float = 0.07
    max_thrust: float = 100.0
    rate: float = 20.0  # Hz
    coupled: bool = False  # it runs inside the simulator, on the true heading, at its rate


@dataclass(frozen=True)
class SimMarine:
    """The boat of `uSimMarineV22`, which has no inertia and does not slide."""

    turn_rate: float = 70.0  # degrees a second, at full rudder and half thrust
    full_turn_speed: float = 5.0  # m/s; it turns in proportion below this. 0 in the old program
    turn_speed_loss: float = 0.85  # share of the speed lost at full rudder
    max_acceleration: float = 0.0  # m/s2; 0 is no limit, here and in the next two
    max_deceleration: float = 0.5
    max_rudder_rate: float = 0.0  # rudder a second
    rotate_speed: float = 0.0  # degrees a second to starboard, whatever the rudder
    max_reported_speed: float = 5.0  # m/s
    thrust_map: tuple[tuple[float, float], ...] = ((0.0, 0.0), (100.0, 5.0))  # rising thrust, m/s


@dataclass(frozen=True)
class Hull:
    """A hull in surge, sway and yaw, in SI. Masses include the added mass.

    Damping is `linear * v + quadratic * v * |v|`, and in yaw also `cubic * r ** 3`. It steers by
    differential thrust if it has a `thruster_arm`, and by a rudder if it has a `rudder_force`.
    """

    surge_mass: float
    sway_mass: float
    yaw_inertia: float
    surge_linear: float
    surge_quadratic: float
    sway_linear: float
    sway_quadratic: float
    yaw_linear: float
    yaw_quadratic: float
    max_thrust: float  # N, all thrusters together
    front_area: float  # m2 above the water
    side_area: float
    yaw_cubic: float = 0.0
    weathervane: float = 0.0  # yaw moment for surge times sway; it turns the bow into the slide
    thruster_arm: float = 0.0  # from the centre line to each of two thrusters
    reverse_share: float = 0.5  # a thruster's force astern, as a share of that ahead
    rudder_force: float = 0.0  # N sideways, at full rudder
    rudder_arm: float = 0.0  # from the centre of mass
    rudder_speed: float = 0.0  # the force falls with the square of the speed below this
    max_rudder_rate: float = 0.0  # rudder a second; 0 is no limit
    actuator_lag: float = 0.2
    wind_arm: float = 0.0  # how far forward of the centre of mass a beam wind pushes
    rudder_offset: float = 0.0  # the rudder that it acts as if it had, when it is ordered none
    deadband: float = 0.0  # so much of any rudder order is lost


@dataclass(frozen=True)
class EstimatedHull:
    """A hull with its autopilot, known only by how the two answer the helm. SI, and to port.

    It has no masses and no forces, which no log shows, but their ratios, which one does.
    """

    gain: float  # 1/s: yaw rate for each radian of a small heading error
    top_rate: float  # rad/s at full rudder, were it not for `yaw_drag` and `flow`
    yaw_lag: float  # s
    rudder_lag: float  # s
    rudder_rate: float = 10.0  # full rudders a second
    counter_rudder: float = 0.0  # s: the heading error that each rad/s of yaw rate cancels
    kick: float = 0.0  # s: the same for each rad/s at which the order changes, which adds to it
    held: float = 1.0  # 1 if it steers by the last fix, and 0 if by a quicker compass of its own
    yaw_drag: float = 0.0  # s: the damping of yaw grows by this share for each rad/s
    flow: float = 0.0  # the share of the rudder's effect that goes with the speed
    weathervane: float = 0.0  # rad/s for each m/s of sway
    straight_speed: float = 1.0  # as a share of the ordered speed
    rudder_drag: float = 0.0  # the share of that which is lost at full rudder, in proportion
    hard_drag: float = 0.0  # and in proportion to the rudder's cube
    slide_drag: float = 1.0  # deceleration for each m/s of sway and rad/s of yaw rate
    speed_lag: float = 1.0  # s
    slide: float = 0.0  # s: sideslip angle for each rad/s of a gentle, steady turn
    slide_lag: float = 1.0  # s
    sway_drag: float = 0.0  # the damping of sway grows by this share for each m/s
    rudder_sway: float = 0.0  # sideslip angle at full rudder


@dataclass(frozen=True)
class Boat:
    """A hull with its programs. The defaults are those of MOOS-IvP's tutorial missions."""

    name: str = "alpha"
    length: float = 7.0  # m
    hull: Hull | SimMarine | EstimatedHull = SimMarine()
    autopilot: Autopilot = Autopilot()
    helm_rate: float = 4.0  # Hz
    step_rate: float = 4.0  # Hz, of the hull; a `Hull` wants 10 or more
    steps_per_fix: int = 2  # the old `uSimMarine` posts at every step
    late_steps: int = 0  # a fix tells where the boat was so many steps ago
    order_delay: float = 0.0  # s, see `mail_delay`; it counts up to one tick of the helm
    compass_error: float = 0.0  # rad, added to the yaw
    speed_over_ground: bool = False  # what `NAV_SPEED` is; else it is through the water
