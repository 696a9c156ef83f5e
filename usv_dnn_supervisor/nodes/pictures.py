"""The route, the track and the coming turn for RViz and Foxglove, drawn only while they watch."""

import math
from collections import deque
from typing import Any

from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion, Vector3
from nav_msgs.msg import Path
from rclpy.qos import QoSProfile
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.guidance.geometry import distance
from usv_dnn_supervisor.nodes import topics
from usv_dnn_supervisor.nodes.base import SupervisorNode

# These topics are here, so that the bridge need not load their messages.
ROUTE_PATH = topics.Topic("route_path", Path, topics.ROUTE.qos)
TRACK = topics.Topic("track", Path, QoSProfile(depth=1))
MARKERS = topics.Topic("markers", MarkerArray, QoSProfile(depth=10))

FRAME = "map"
TRACK_POINTS = 1000
TRACK_SPACING_M = 1.0

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
_LEVEL_COLOURS = ("0072b2", "56b4e9", "f0e442", "e69f00", "d55e00")
_ROUTE_COLOUR, _TRACK_COLOUR, _TEXT_COLOUR = "999999", "009e73", "ffffff"


def _pose(x: float, y: float, yaw: float = 0.0) -> Any:
    heading = Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2))
    return Pose(position=Point(x=x, y=y), orientation=heading)


def _stamped(x: float, y: float, yaw: float = 0.0) -> Any:
    return PoseStamped(header=Header(frame_id=FRAME), pose=_pose(x, y, yaw))


def _marker(name: str, kind: int, colour: str, size: tuple[float, ...], **fields: Any) -> Any:
    red, green, blue = (part / 255 for part in bytes.fromhex(colour))
    return Marker(
        header=Header(frame_id=FRAME),
        ns=name,
        type=kind,
        color=ColorRGBA(r=red, g=green, b=blue, a=0.8),
        scale=Vector3(**dict(zip("xyz", map(float, size), strict=False))),
        **fields,
    )


def _line(name: str, colour: str, poses: list[Any]) -> Any:
    points = [pose.pose.position for pose in poses]
    action = Marker.ADD if len(points) > 1 else Marker.DELETE
    return _marker(name, Marker.LINE_STRIP, colour, (0.3,), points=points, action=action)


def turn_markers(decision: Any, *, applied: bool) -> Any:
    """A disc out to the wheel-over in the colour of the expected level, and that level in words."""
    turn, own, ours = decision.turn, decision.mission_forecast.level, decision.forecast.level
    text = f"level {own}"
    if decision.retune or decision.plan.trim:
        text += f" > {ours}" if applied else f" (could be {ours})"
    width = 2 * max(decision.plan.capture_radius if applied else turn.leg.capture_radius, 1.0)
    colour = _LEVEL_COLOURS[(ours if applied else own) - 1]
    x, y = turn.leg.end_x, turn.leg.end_y
    above = _pose(x, y + width / 2 + 3)
    markers = [
        _marker("turn", Marker.CYLINDER, colour, (width, width, 0.01), pose=_pose(x, y)),
        _marker("level", Marker.TEXT_VIEW_FACING, _TEXT_COLOUR, (0, 0, 4), pose=above, text=text),
    ]
    for marker in markers:
        marker.lifetime.sec = 3
    return MarkerArray(markers=markers)


class Chart:
    """The route, the boat and its recent track, as markers and as paths."""

    def __init__(self, node: SupervisorNode) -> None:
        """Publishes from this node."""
        self._markers = node.publisher(MARKERS)
        self._route_path = node.publisher(ROUTE_PATH)
        self._track_path = node.publisher(TRACK)
        self._track: deque[Any] = deque(maxlen=TRACK_POINTS)
        self._route: list[tuple[float, float]] = []
        self._route_watchers = (0, 0)
        node.subscribe(topics.ROUTE, self._on_route)

    def draw(self, fix: Fix | None, boat_length: float) -> None:
        """Adds the fix to the track, and publishes what somebody is watching."""
        watchers = (
            self._markers.get_subscription_count(),
            self._route_path.get_subscription_count(),
        )
        if any(watchers) and watchers != self._route_watchers:
            route = [_stamped(x, y) for x, y in self._route]
            self._route_path.publish(Path(header=Header(frame_id=FRAME), poses=route))
            self._markers.publish(MarkerArray(markers=[_line("route", _ROUTE_COLOUR, route)]))
        self._route_watchers = watchers
        if fix is None:
            return
        last = self._track[-1].pose.position if self._track else None
        if last is None or distance(last.x, last.y, fix.x, fix.y) >= TRACK_SPACING_M:
            self._track.append(_stamped(fix.x, fix.y, fix.yaw))
        if self._track_path.get_subscription_count():
            self._track_path.publish(Path(header=Header(frame_id=FRAME), poses=list(self._track)))
        if watchers[0]:
            size, pose = (boat_length, boat_length / 4, 0.2), _pose(fix.x, fix.y, fix.yaw)
            boat = _marker("boat", Marker.ARROW, _TRACK_COLOUR, size, pose=pose)
            track = _line("track", _TRACK_COLOUR, list(self._track))
            self._markers.publish(MarkerArray(markers=[boat, track]))

    def _on_route(self, route: Any) -> None:
        self._route = list(zip(route.x, route.y, strict=True))
        if route.closed:
            self._route += self._route[:1]
        self._route_watchers = (0, 0)
