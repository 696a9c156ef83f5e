"""Navigation from ROS: subscribes to the sensors that the parameters name."""

import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from rclpy.exceptions import InvalidTopicNameException
from rclpy.qos import QoSProfile, ReliabilityPolicy

from usv_dnn_supervisor.guidance.errors import InputError
from usv_dnn_supervisor.navigation.sensors import Gnss, Mounting, Odometer, Quaternion
from usv_dnn_supervisor.nodes.parameters import Parameters
from usv_dnn_supervisor.supervisor.estimator import Fix

if TYPE_CHECKING:
    from usv_dnn_supervisor.navigation.geodesy import MissionFrame

# Best effort hears both kinds of publisher (REP 2003), and of a burst only the newest is wanted.
_SENSOR_QOS = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
MAX_IMU_AGE_S = 1.5


def _mission_frame(config: Parameters) -> "MissionFrame":
    from usv_dnn_supervisor.navigation.geodesy import MissionFrame

    if math.isnan(config.lat_origin + config.lon_origin):
        raise InputError("set lat_origin and lon_origin to the mission's LatOrigin and LongOrigin")
    return MissionFrame(config.lat_origin, config.lon_origin)


def _odometer(config: Parameters, mounting: Mounting) -> Odometer:
    if math.isnan(config.odometry_lat) != math.isnan(config.odometry_lon):
        raise InputError("set both odometry_lat and odometry_lon, or neither")
    if math.isnan(config.odometry_lat):
        return Odometer(mounting)
    from usv_dnn_supervisor.navigation.geodesy import LocalFrame

    local = LocalFrame(config.odometry_lat, config.odometry_lon)
    return Odometer(mounting, (local, _mission_frame(config)))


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
        self._stamps: dict[str, tuple[int, int]] = {}
        mounting = Mounting(config.orientation == "ned", -math.radians(config.heading_offset))
        if config.navigation == "odometry":
            from nav_msgs.msg import Odometry

            self._odometer = _odometer(config, mounting)
            self.source = self._subscribe(Odometry, config.odometry_topic, self._on_odometry)
        else:
            from sensor_msgs.msg import Imu, NavSatFix

            self._gnss = Gnss(mounting, _mission_frame(config))
            self._imu: Any = None
            self._imu_arrived = time.monotonic()
            self._imu_topic = self._subscribe(Imu, config.imu_topic, self._on_imu)
            self.source = self._subscribe(NavSatFix, config.gnss_topic, self._on_gnss)

    def _subscribe(self, kind: Any, topic: str, callback: Callable[[Any], None]) -> str:
        def unless_repeated(message: Any) -> None:
            stamp = (message.header.stamp.sec, message.header.stamp.nanosec)
            if stamp == (0, 0) or stamp != self._stamps.get(topic):
                self._stamps[topic] = stamp
                callback(message)

        try:
            subscription = self._node.create_subscription(kind, topic, unless_repeated, _SENSOR_QOS)
        except InvalidTopicNameException as error:
            raise InputError(f"{topic!r} is not a ROS topic name") from error
        return f"{subscription.topic_name} ({kind.__name__})"

    def _on_odometry(self, odometry: Any) -> None:
        pose, velocity = odometry.pose.pose, odometry.twist.twist.linear
        # The magnitude is right whether the twist is in the body's frame, as it should be, or not.
        speed = math.hypot(velocity.x, velocity.y)
        x, y, orientation = pose.position.x, pose.position.y, _quaternion(pose.orientation)
        self._on_fix(self._odometer.fix(self._time(), x, y, orientation, speed))

    def _on_imu(self, imu: Any) -> None:
        self._imu, self._imu_arrived = imu, time.monotonic()

    def _on_gnss(self, gnss: Any) -> None:
        if gnss.status.status == gnss.status.STATUS_NO_FIX:
            self._on_flaw(f"{self.source} has no fix")
        elif time.monotonic() - self._imu_arrived > MAX_IMU_AGE_S:
            self._on_flaw(f"no heading is coming from {self._imu_topic}")
        elif self._imu is None:
            return
        elif self._imu.orientation_covariance[0] == -1:
            self._on_flaw(f"{self._imu_topic} says that it has no orientation")
        else:
            orientation = _quaternion(self._imu.orientation)
            self._on_fix(self._gnss.fix(self._time(), gnss.latitude, gnss.longitude, orientation))
