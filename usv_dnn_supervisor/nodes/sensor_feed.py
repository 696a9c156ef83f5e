"""Navigation from ROS: subscribes to the sensors that the parameters name."""

import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from nav_msgs.msg import Odometry
from rclpy.exceptions import InvalidTopicNameException
from sensor_msgs.msg import Imu, NavSatFix

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.estimation.sensors import Gnss, Mounting, Odometer, Quaternion
from usv_dnn_supervisor.nodes.throttle import Throttle
from usv_dnn_supervisor.runtime.parameters import Parameters

if TYPE_CHECKING:
    from usv_dnn_supervisor.estimation.geodesy import MissionFrame

MAX_IMU_AGE_S = 1.5
REST_S = 0.06  # brings any sensor's rate down to 33 Hz or less


def _mission_frame(config: Parameters) -> "MissionFrame":
    from usv_dnn_supervisor.estimation.geodesy import MissionFrame

    if math.isnan(config.lat_origin + config.lon_origin):
        raise InputError("set lat_origin and lon_origin to the mission's LatOrigin and LongOrigin")
    return MissionFrame(config.lat_origin, config.lon_origin)


def _odometer(config: Parameters, mounting: Mounting) -> Odometer:
    if math.isnan(config.odometry_lat) != math.isnan(config.odometry_lon):
        raise InputError("set both odometry_lat and odometry_lon, or neither")
    if math.isnan(config.odometry_lat):
        return Odometer(mounting, None, config.odometry_yaw)
    from usv_dnn_supervisor.estimation.geodesy import LocalFrame

    local = LocalFrame(config.odometry_lat, config.odometry_lon, utm=config.odometry_grid == "utm")
    return Odometer(mounting, (local, _mission_frame(config)), config.odometry_yaw)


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
        mounting = Mounting(config.orientation == "ned", -math.radians(config.heading_offset))
        if config.navigation == "odometry":
            self._odometer, self._frame = _odometer(config, mounting), config.odometry_frame
            self.source = self._subscribe(Odometry, config.odometry_topic, self._on_odometry)
        else:
            self._gnss = Gnss(mounting, _mission_frame(config))
            self._imu: Any = None
            self._imu_arrived = time.monotonic()
            self._imus = self._subscribe(Imu, config.imu_topic, self._on_imu)
            self.source = self._subscribe(NavSatFix, config.gnss_topic, self._on_gnss)

    def _subscribe(self, kind: Any, topic: str, callback: Callable[[Any], None]) -> str:
        def hear(message: Any) -> None:
            if self._is_new(message):
                callback(message)

        try:
            return Throttle(self._node, kind, topic, hear, REST_S).name
        except InvalidTopicNameException as error:
            raise InputError(f"{topic!r} is not a ROS topic name") from error

    def _is_new(self, message: Any) -> bool:
        """False for a driver that keeps publishing its last reading."""
        stamp = (message.header.stamp.sec, message.header.stamp.nanosec)
        before, self._stamps[type(message)] = self._stamps.get(type(message)), stamp
        return stamp == (0, 0) or stamp != before

    def _on_odometry(self, odometry: Any) -> None:
        frame = odometry.header.frame_id  # which may have the boat's name before it
        if frame and not f"/{frame}".endswith(f"/{self._frame.strip('/')}"):
            self._on_flaw(
                f"{self.source} is in the frame {frame[:60]!r}, not {self._frame!r}; give the "
                "topic of a frame that is fixed to the earth, or set odometry_frame if this one is"
            )
            return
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
            self._on_flaw(f"no heading is coming from {self._imus}")
        elif self._imu is None:
            return
        elif self._imu.orientation_covariance[0] == -1:
            self._on_flaw(f"{self._imus} says that it has no orientation")
        else:
            orientation = _quaternion(self._imu.orientation)
            self._on_fix(self._gnss.fix(self._time(), gnss.latitude, gnss.longitude, orientation))
