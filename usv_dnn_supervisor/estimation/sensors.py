"""Makes fixes of what ROS sensors report."""

import math
from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.guidance.geometry import distance, wrap

if TYPE_CHECKING:
    from usv_dnn_supervisor.estimation.geodesy import LocalFrame, MissionFrame

Quaternion: TypeAlias = tuple[float, float, float, float]  # x, y, z, w

SPEED_BASE_S = 1.0  # a speed from positions is taken over this long, or their noise would swamp it


def yaw_of(orientation: Quaternion) -> float:
    """Which way the bow points, whatever the roll and pitch; NaN for a quaternion left at zero."""
    x, y, z, w = orientation
    if not 0.5 < x * x + y * y + z * z + w * w < 2:
        return math.nan
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)


@dataclass(frozen=True)
class Mounting:
    """How a sensor's axes lie."""

    north_east_down: bool = False
    offset: float = 0.0  # rad, counter-clockwise

    def yaw(self, orientation: Quaternion) -> float:
        """The boat's yaw from east."""
        yaw = yaw_of(orientation)
        return (math.pi / 2 - yaw if self.north_east_down else yaw) + self.offset


def _fix(time: float, x: float, y: float, yaw: float, speed: float) -> Fix:
    return Fix(time, x, y, wrap(yaw) if math.isfinite(yaw) else yaw, speed)


@dataclass(frozen=True)
class Odometer:
    """Fixes from poses, whose frame is the mission's own unless `frames` relates the two."""

    mounting: Mounting
    frames: "tuple[LocalFrame, MissionFrame] | None" = None
    turned: float = 0.0  # rad counter-clockwise, from east to the frame's x axis

    def fix(self, time: float, x: float, y: float, orientation: Quaternion, speed: float) -> Fix:
        """The fix for a pose in the sensor's frame."""
        if self.mounting.north_east_down:
            x, y = y, x
        cos, sin = math.cos(self.turned), math.sin(self.turned)
        x, y, yaw = (
            x * cos - y * sin,
            x * sin + y * cos,
            self.mounting.yaw(orientation) + self.turned,
        )
        if self.frames:
            local, mission = self.frames
            x, y = mission.locate(*local.place(x, y))
            yaw += mission.rotation
        return _fix(time, x, y, yaw, speed)


class Gnss:
    """Fixes from latitude, longitude and an orientation. The speed is over ground."""

    def __init__(self, mounting: Mounting, frame: "MissionFrame") -> None:
        """Converts to this frame."""
        self._mounting, self._frame = mounting, frame
        self._recent: deque[tuple[float, float, float]] = deque(maxlen=1000)

    def fix(self, time: float, latitude: float, longitude: float, orientation: Quaternion) -> Fix:
        """The fix for a position; its speed is 0 until there is an earlier one to compare."""
        x, y = self._frame.locate(latitude, longitude)
        recent = self._recent
        if recent and time < recent[-1][0]:
            recent.clear()
        if math.isfinite(x + y):
            recent.append((time, x, y))
        while len(recent) > 1 and time - recent[1][0] >= SPEED_BASE_S:
            recent.popleft()
        then, from_x, from_y = recent[0] if recent else (time, x, y)
        enough = time - then >= SPEED_BASE_S / 2
        speed = distance(from_x, from_y, x, y) / (time - then) if enough else 0.0
        return _fix(time, x, y, self._mounting.yaw(orientation) + self._frame.rotation, speed)
