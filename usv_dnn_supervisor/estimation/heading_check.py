"""Whether the heading fits the track, and the boat follows the helm. Logs get the same checks."""

import math
from collections import deque
from typing import NamedTuple

from usv_dnn_supervisor.estimation.course_check import CourseCheck
from usv_dnn_supervisor.estimation.estimator import GAP_S
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.estimation.steering_check import SteeringCheck
from usv_dnn_supervisor.guidance.geometry import clamp, distance, wrap

STRETCH_S = 4.0  # the track's direction is taken over this long
MAX_CRAB = math.radians(70)  # a light boat in a strong wind and current can crab by 60 degrees
FITS = math.radians(25)
PATIENCE = 4  # so many more stretches must disagree than agree
MIN_SPEED, MIN_SPEED_ADRIFT = 0.5, 1.5  # m/s over ground; a boat without orders may be drifting
STALLED = 0.6  # a reported speed below this share of the track's is one through the water


class _Stretch(NamedTuple):
    course: float
    yaw: float
    frozen: bool


def _cause(stretches: "deque[_Stretch]") -> str:
    if all(stretch.frozen and stretch.yaw == stretches[0].yaw for stretch in stretches):
        return "it does not change at all, like a frozen compass"
    if all(abs(wrap(math.pi / 2 - yaw - course)) < FITS for course, yaw, _ in stretches):
        return "it would agree with east and north swapped, so check `orientation` (enu or ned)"
    course, yaw, _ = stretches[-1]
    off = round(math.degrees(wrap(yaw - course)), -1)
    return (
        f"the track is {off:+.0f} degrees from it, so check the compass and `heading_offset`, "
        "unless the current is faster than the boat"
    )


def _current_explains(crab: float, over_ground: float, reported: float, ordered: float) -> bool:
    """Whether a current that the boat could stem would set it so far off its heading."""
    able = max(ordered, reported)
    through_water = reported if 0 < reported < STALLED * over_ground else able
    current = distance(through_water, 0, over_ground * math.cos(crab), over_ground * math.sin(crab))
    return current < able


class HeadingCheck:
    """Compares the heading with the track over stretches of a few seconds, and with the orders."""

    def __init__(self) -> None:
        """Starts with no suspicion."""
        self.off_track = ""  # how the heading disagrees with the track; empty if it does not
        self.course = CourseCheck()
        self._steering = SteeringCheck()
        self._order_time, self._order, self._ordered_speed = -math.inf, 0.0, 0.0
        self._doubt = 0
        self._disagreeing: deque[_Stretch] = deque(maxlen=PATIENCE - 1)
        self._start: Fix | None = None
        self._east = self._north = 0.0  # the sum of the bow's directions on this stretch
        self._frozen = True

    @property
    def fault(self) -> str:
        """Why the heading cannot be trusted; empty if it can."""
        return self.off_track or self._steering.fault

    def interrupt(self) -> None:
        """Joins no later fix to an earlier one."""
        self._start = None
        self._steering.interrupt()

    def hear_order(self, time: float, yaw: float, speed: float) -> None:
        """Takes the helm's desired heading and speed."""
        if math.isfinite(time + yaw + speed):
            self._order_time, self._order, self._ordered_speed = time, yaw, speed

    def hear(self, fix: Fix) -> None:
        """Takes a finite fix."""
        ordered = self._ordered_speed if abs(fix.time - self._order_time) <= GAP_S else 0.0
        if ordered > 0:
            self._steering.hear(fix.time, fix.yaw, self._order)
        else:
            self._steering.interrupt()
        start = self._start
        if start is not None:
            self._east += math.cos(fix.yaw)
            self._north += math.sin(fix.yaw)
            self._frozen &= fix.yaw == start.yaw
            if fix.time - start.time < STRETCH_S:
                return
            self._end_stretch(start, fix, ordered)
        self._start, self._east, self._north, self._frozen = fix, 0.0, 0.0, True

    def _end_stretch(self, start: Fix, end: Fix, ordered: float) -> None:
        speed = distance(start.x, start.y, end.x, end.y) / (end.time - start.time)
        if end.speed < 0 or speed < (MIN_SPEED if ordered > 0 else MIN_SPEED_ADRIFT):
            return
        course = math.atan2(end.y - start.y, end.x - start.x)
        yaw = end.yaw if self._frozen else math.atan2(self._north, self._east)
        crab = wrap(course - yaw)
        if abs(crab) <= MAX_CRAB:
            self._judge(None)
        elif not _current_explains(crab, speed, end.speed, ordered):
            self._judge(_Stretch(course, yaw, self._frozen))
        if ordered > 0:
            self.course.hear(yaw, wrap(end.yaw - start.yaw), crab, speed, ordered)

    def _judge(self, disagreeing: _Stretch | None) -> None:
        self._doubt = int(clamp(self._doubt + (1 if disagreeing else -1), 0, 2 * PATIENCE))
        if disagreeing:
            self._disagreeing.append(disagreeing)
        if self._doubt == 0:
            self.off_track = ""
        elif self._doubt >= PATIENCE and not self.off_track:
            self.off_track = (
                f"the heading keeps disagreeing with the track: {_cause(self._disagreeing)}"
            )
