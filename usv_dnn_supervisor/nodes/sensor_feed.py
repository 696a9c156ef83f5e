"""Navigation from ROS: subscribes to the sensors that the parameters name."""

import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from nav_msgs.msg import Odometry
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import InvalidTopicNameException
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Imu, NavSatFix

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.estimation.sensors import Gnss, Mounting, Odometer, Quaternion
from usv_dnn_supervisor.runtime.parameters import Parameters

if TYPE_CHECKING:
    from usv_dnn_supervisor.estimation.geodesy import MissionFrame

# Best effort hears both kinds of publisher (REP 2003), and of a burst only the newest is wanted.
_SENSOR_QOS = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
MAX_IMU_AGE_S = 1.5
# Each message costs about a millisecond to wake for. A sensor whose next one comes within the first
# of these times is left alone for the second, which brings any rate down to 33 Hz or less.
HASTY_S, REST_S = 0.03, 0.06


class _Gate(MutuallyExclusiveCallbackGroup):  # type: ignore[misc]
    """While it is shut, the executor does not wake for its subscription."""

    shut = False

    def can_execute(self, entity: Any) -> bool:
        return not self.shut and bool(super().can_execute(entity))


def _mission_frame(config: Parameters) -> "MissionFrame":
    from usv_dnn_supervisor.estimation.geodesy import MissionFrame

    if math.isnan(config.lat_origin + config.lon_origin):
        raise InputError("set lat_origin and lon_origin to the mission's LatOrigin and LongOrigin")
    return MissionFrame(config.lat_origin, config.lon_origin)


def _odometer(config: Parameters, mounting: Mounting) -> Odometer:
    if math.isnan(config.odometry_lat) != math.isnan(config.odometry_lon):
        raise InputError("set both odometry_lat and odometry_lon, or neither")
    if math.isnan(config.odometry_lat):
        return Odometer(mounting)
    from usv_dnn_supervisor.estimation.geodesy import LocalFrame

    local = LocalFrame(config.odometry_lat, config.odometry_lon)
    return Odometer(mounting, (local, _mission_frame(config)))


def _name(subscription: Any) -> str:
    return f"{subscription.topic_name} ({subscription.msg_type.__name__})"


def _quaternion(message: Any) -> Quaternion:
    return message.x, message.y, message.z, message.w


class SensorFeed:
    """Gives fixes timed by their arrival, so that no ROS clock has any say in them."""

    def __init__(
        self,
        node: Any,
        config: Parameters,
        mission_time: Callable[[], float],
        on_fix: Callable[[Fix], None],
        on_flaw: Callable[[str], None],
    ) -> None:
        """Calls `on_flaw` with the reason where a message is of no use."""
        self._node, self._time, self._on_fix, self._on_flaw = node, mission_time, on_fix, on_flaw
        self._stamps: dict[type, tuple[int, int]] = {}
        self._gate, self._opened = _Gate(), -math.inf
        self._rest = node.create_timer(
            REST_S, self._open, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )
        self._rest.cancel()
        mounting = Mounting(config.orientation == "ned", -math.radians(config.heading_offset))
        self._on_position: Callable[[Any], None]
        if config.navigation == "odometry":
            self._odometer, self._on_position = _odometer(config, mounting), self._on_odometry
            positions = self._subscribe(Odometry, config.odometry_topic, self._gate)
        else:
            self._gnss, self._on_position = Gnss(mounting, _mission_frame(config)), self._on_gnss
            self._imu: Any = None
            self._imu_arrived = time.monotonic()
            never = _Gate()  # the newest Imu is fetched when a position comes
            never.shut = True
            self._imus = self._subscribe(Imu, config.imu_topic, never)
            positions = self._subscribe(NavSatFix, config.gnss_topic, self._gate)
        self.source = _name(positions)

    def _subscribe(self, kind: Any, topic: str, gate: _Gate) -> Any:
        try:
            return self._node.create_subscription(
                kind, topic, self._hear, _SENSOR_QOS, callback_group=gate
            )
        except InvalidTopicNameException as error:
            raise InputError(f"{topic!r} is not a ROS topic name") from error

    def _hear(self, message: Any) -> None:
        if time.monotonic() - self._opened < HASTY_S:
            self._gate.shut = True
            self._rest.reset()
        self._opened = time.monotonic()
        if self._is_new(message):
            self._on_position(message)

    def _open(self) -> None:
        self._rest.cancel()
        self._gate.shut, self._opened = False, time.monotonic()

    def _is_new(self, message: Any) -> bool:
        """False for a driver that keeps publishing its last reading."""
        stamp = (message.header.stamp.sec, message.header.stamp.nanosec)
        before, self._stamps[type(message)] = self._stamps.get(type(message)), stamp
        return stamp == (0, 0) or stamp != before

    def _on_odometry(self, odometry: Any) -> None:
        pose, velocity = odometry.pose.pose, odometry.twist.twist.linear
        # The magnitude is right whether the twist is in the body's frame, as it should be, or not.
        speed = math.hypot(velocity.x, velocity.y)
        x, y, orientation = pose.position.x, pose.position.y, _quaternion(pose.orientation)
        self._on_fix(self._odometer.fix(self._time(), x, y, orientation, speed))

    def _on_gnss(self, gnss: Any) -> None:
        with self._imus.handle:
            taken = self._imus.handle.take_message(Imu, False)
        if taken and self._is_new(taken[0]):
            self._imu, self._imu_arrived = taken[0], time.monotonic()
        if gnss.status.status == gnss.status.STATUS_NO_FIX:
            self._on_flaw(f"{self.source} has no fix")
        elif time.monotonic() - self._imu_arrived > MAX_IMU_AGE_S:
            self._on_flaw(f"no heading is coming from {_name(self._imus)}")
        elif self._imu is None:
            return
        elif self._imu.orientation_covariance[0] == -1:
            self._on_flaw(f"{_name(self._imus)} says that it has no orientation")
        else:
            orientation = _quaternion(self._imu.orientation)
            self._on_fix(self._gnss.fix(self._time(), gnss.latitude, gnss.longitude, orientation))
