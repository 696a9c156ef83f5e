"""The model of `BHV_Waypoint`: its route and settings, where it steers, and when it moves on."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from usv_dnn_supervisor.guidance.geometry import (
    TINY,
    Point,
    Reals,
    along_track,
    cross_track,
    distance,
    turn_angle,
)
from usv_dnn_supervisor.guidance.settings import UNSET, Settings

SAME_POINT = 0.5  # m; a waypoint so near to the one before is a repeat of it
_MOST_REPEATS = 32  # that are looked past


class Leg(NamedTuple):
    """The active leg runs from `start` to `end`. Flat, so that compiled code can take it.

    `start`, `end`, `next` and `after` are the helm's own points, repeats included. The others leave
    the repeats out: the corner ahead is from-end-out, and the last was behind-from-end. `before` is
    `behind` if that leg was followed. Where the route has no such point, the nearest is repeated.
    """

    before_x: float
    before_y: float
    start_x: float
    start_y: float
    end_x: float
    end_y: float
    next_x: float
    next_y: float
    after_x: float
    after_y: float
    speed: float  # m/s, as the mission orders it
    lead: float  # this and the radii are the mission's own, never ours
    damper: float
    capture_radius: float
    slip_radius: float
    capture_line: bool
    follows_line: bool  # false on the way to the first waypoint without `lead_to_start`
    last: bool  # the behaviour completes at `end`
    behind_x: float
    behind_y: float
    from_x: float
    from_y: float
    out_x: float
    out_y: float
    next_angle: float  # rad to port: the corner at `out`
    leg_after: float  # m: the leg that leaves `out`
    after_angle: float  # rad to port: the corner at its end
    repeated: bool  # `end` is `start` again, so this leg belongs to the turn before
    final: bool  # only repeats of `end` follow it

    @property
    def settings(self) -> Settings:
        """The mission's own values of the settings that we may change."""
        return Settings(self.lead, self.damper, self.capture_radius)


@dataclass(frozen=True)
class Behaviour:
    """One `BHV_Waypoint`, with the helm's defaults.

    A *step* counts the waypoints reached so far, through all cycles: cycles * len(points) + index.
    """

    name: str
    points: tuple[Point, ...]  # in the order in which they are sailed
    speed: float  # m/s
    settings: Settings = Settings(lead=UNSET, damper=UNSET, capture_radius=3.0)  # noqa: RUF009
    slip_radius: float = 15.0  # this and the capture radius are 0 with `capture_line = absolute`
    capture_line: bool = False
    lead_to_start: bool = False
    repeats: float = 0  # cycles after the first; infinite for `forever`
    update_variable: str = ""  # empty where the behaviour has none

    @property
    def steps(self) -> float:
        """How many waypoints are reached before the behaviour completes; may be infinite."""
        return len(self.points) * (1 + self.repeats) if self.points else 0

    @property
    def endless(self) -> bool:
        """Whether the route repeats for ever."""
        return math.isinf(self.repeats)

    def active_leg(self, index: int, cycles: int, origin: Point) -> tuple[int, Leg]:
        """The step and the leg for the `index` and `cycles` that the helm reports."""
        # A perpetual behaviour goes on counting cycles after it completes and starts again.
        step = int(cycles % (1 + self.repeats)) * len(self.points) + index
        if step == 0 and cycles > 0:
            return step, self.leg(step, self.points[-1])._replace(follows_line=True)
        return step, self.leg(step, origin)

    def leg(self, step: int, origin: Point) -> Leg:
        """The leg sailed at `step`, by a boat that was at `origin` when the behaviour began."""
        points, last = self.points, self.steps - 1

        def waypoint(at: int) -> Point:
            return origin if at < 0 else points[(at if at < last else int(last)) % len(points)]

        def corners(way: int, count: int) -> tuple[list[Point], int]:
            """The next so many points ahead (1) or astern (-1) without repeats; the last's step."""
            found, found_at = [end], step
            for at in range(step + way, step + way * _MOST_REPEATS, way):
                if math.dist(point := waypoint(at), found[-1]) > SAME_POINT:
                    found.append(point)
                    found_at = at
                if len(found) > count or not -1 < at < last:
                    break
            return (found + found[-1:] * count)[1 : count + 1], found_at

        start, end = waypoint(step - 1), waypoint(step)
        (came_from, behind), behind_at = corners(-1, 2)
        (out, onward, beyond), _ = corners(1, 3)
        # Without `lead_to_start` the way to the first waypoint is no leg to be near to.
        before = behind if self.lead_to_start or behind_at >= 0 else came_from
        return Leg(
            *(*before, *start, *end, *waypoint(step + 1), *waypoint(step + 2)),
            self.speed,
            *self.settings,
            self.slip_radius,
            self.capture_line,
            step > 0 or self.lead_to_start,
            step >= last,
            *(*behind, *came_from, *out),
            next_angle=turn_angle(*end, *out, *onward),
            leg_after=math.dist(out, onward),
            after_angle=turn_angle(*out, *onward, *beyond),
            repeated=step > 0 and math.dist(start, end) <= SAME_POINT,
            final=out == end,
        )


def reached(leg: Leg, capture: float, x: Reals, y: Reals, away: Reals, nearest: Reals) -> Reals:
    """Whether the helm moves on: by the capture radius, the slip radius or the capture line.

    `away` is the distance to the waypoint, and `nearest` the least that it has been on this leg.
    The position and both distances may be arrays.
    """
    slipped = (leg.slip_radius > capture) & (nearest <= leg.slip_radius) & (away > nearest)
    short = (x - leg.end_x) * (leg.start_x - leg.end_x) + (y - leg.end_y) * (
        leg.start_y - leg.end_y
    )
    return (away < capture) | slipped | (leg.capture_line & (short <= 0))


def course_to(leg: Leg, along: float, x: float, y: float) -> float:
    """The yaw from the boat to the point that is so far along the leg's line."""
    share = along / (distance(leg.start_x, leg.start_y, leg.end_x, leg.end_y) + TINY)
    east = leg.start_x + share * (leg.end_x - leg.start_x) - x
    return math.atan2(leg.start_y + share * (leg.end_y - leg.start_y) - y, east)


def helm_course(leg: Leg, x: float, y: float, lead: float, damper: float) -> float:
    """The yaw to the aim point; within the damper of the line, the lead grows to three times."""
    ax, ay, bx, by = leg.start_x, leg.start_y, leg.end_x, leg.end_y
    if lead <= 0 or not leg.follows_line:
        return math.atan2(by - y, bx - x)
    along = along_track(ax, ay, bx, by, x, y)
    foot = max(along, 0.0)
    off = distance(foot, 0.0, along, cross_track(ax, ay, bx, by, x, y))
    stretch = 1 + 2 * (1 - off / damper) if off < damper else 1.0
    return course_to(leg, min(foot + lead * stretch, distance(ax, ay, bx, by)), x, y)
