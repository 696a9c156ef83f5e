"""What is wrong with a mission. Each check gives a sentence for each thing that it finds."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.guidance.geometry import Array, Point, distance_to_leg
from usv_dnn_supervisor.moos.can_act import leaves_course_alone
from usv_dnn_supervisor.moos.files import trim_block
from usv_dnn_supervisor.moos.files.areas import Area
from usv_dnn_supervisor.moos.files.bhv import BehaviourFile
from usv_dnn_supervisor.moos.files.lines import HELM_LINE, is_continued, physical_lines

STRAY_FACTOR, STRAY_M = 5.0, 200.0  # times the size of the rest of the route, and the least
MOST_STRAYS = 3


def lines_that_the_helm_refuses(path: Path, text: str) -> Iterator[str]:
    """We read these lines, but `pHelmIvP` does not."""
    if text.startswith("\ufeff"):
        yield f"{path} begins with a byte order mark, which the helm refuses; --write removes it"
    for count, line in enumerate(physical_lines(text), start=1):
        if (size := len(line.removesuffix("\n").encode(errors="replace"))) >= HELM_LINE:
            yield (
                f"{path}:{count}: the line has {size:,} bytes, and the helm reads fewer than "
                f"{HELM_LINE:,}; --write continues it with \\"
            )
        elif is_continued(line) and line.endswith("\r\n"):
            yield (
                f"{path}:{count}: the helm does not continue a line that ends in \\ and CR LF; "
                "--write mends that"
            )


def not_planned(file: BehaviourFile) -> Iterator[str]:
    """The other behaviours. Where one of them steers, the boat does not go as planned."""
    others = [block for block in file.others if block.value("name") != trim_block.NAME]
    for harmless, words in (
        (False, "can change the course, and are not planned"),
        (True, "leave the course alone; any change that they make to the speed is not planned"),
    ):
        blocks = [block for block in others if leaves_course_alone(block.kind) == harmless]
        if blocks:
            names = [f"{block.value('name', 'unnamed')} ({block.kind})" for block in blocks]
            yield f"these behaviours {words}: {some_of(names)}"


def some_of(names: Sequence[object], most: int = 8) -> str:
    """A list for a sentence, cut short if it is long."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(str, names[:most])) + more


def stray_waypoints(behaviour: Behaviour) -> Iterator[str]:
    """Up to three that lie far from all the rest, as a slip of a digit or a sign puts them."""
    points = np.array(behaviour.points).reshape(-1, 2)
    if len(points) < 4:
        return
    away = np.hypot(*(points - np.median(points, axis=0)).T)
    order = np.argsort(-away)
    for count in range(min(MOST_STRAYS, len(points) - 3, len(points) // 4), 0, -1):
        if away[order[count - 1]] > max(STRAY_FACTOR * away[order[count]], STRAY_M):
            for at in sorted(order[:count].tolist()):
                x, y = behaviour.points[at]
                yield (
                    f"waypoint {at} of {behaviour.name}, at {x:g}, {y:g}, lies {away[at]:,.0f} m "
                    "from the rest: is it mistyped?"
                )
            return


def too_strong_a_current(behaviour: Behaviour, current: Point, speed: float) -> Iterator[str]:
    """`speed` is the boat's through the water."""
    if (strength := math.hypot(*current)) >= speed:
        yield (
            f"the current of {strength:.2g} m/s is no slower than the boat, which makes "
            f"{speed:.2g} m/s on {behaviour.name}: it cannot stem it, whatever the settings"
        )


def outside(corners: Sequence[Point], x: Array, y: Array) -> Array:
    """How far each position is outside a polygon; negative inside it."""
    nearest, within = np.full(len(x), np.inf), np.zeros(len(x), bool)
    for (ax, ay), (bx, by) in zip(corners, [*corners[1:], corners[0]], strict=True):
        nearest = np.minimum(nearest, distance_to_leg(ax, ay, bx, by, x, y))
        if ay != by:
            within ^= ((ay > y) != (by > y)) & (x < ax + (y - ay) * (bx - ax) / (by - ay))
    return np.where(within, -nearest, nearest)


def trespass(area: Area, x: Array, y: Array, boat_length: float) -> str:
    """How a track offends against an area, to follow "the track"; empty if it does not.

    A region counts from the boat's first entry, as it does for the helm.
    """
    if not area.corners or not len(x):
        return ""
    if not area.keep_inside:
        low, high = np.min(area.corners, 0) - boat_length, np.max(area.corners, 0) + boat_length
        near = (x > low[0]) & (x < high[0]) & (y > low[1]) & (y < high[1])
        x, y = x[near], y[near]
        clear = outside(area.corners, x, y)
        if clear.min(initial=np.inf) > boat_length / 2:
            return ""
        at = clear.argmin()
        return f"meets the obstacle {area.name} at {x[at]:.0f}, {y[at]:.0f} ({area.place})"
    beyond = outside(area.corners, x, y) - area.margin
    if beyond.min() > 0:
        return f"never enters the region {area.name} ({area.place})"
    first = int(np.argmax(beyond <= 0))
    at = first + beyond[first:].argmax()
    if beyond[at] <= 0:
        return ""
    where = f"at {x[at]:.0f}, {y[at]:.0f} ({area.place})"
    return f"leaves the region {area.name} by {beyond[at]:.1f} m {where}"
