"""Whether the heading fits the track."""

import math
from collections import deque
from typing import NamedTuple

from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.guidance.geometry import clamp, distance, wrap

STRETCH_S = 4.0  # the track's direction is taken over this long
MAX_CRAB = math.radians(70)  # a light boat in a strong wind and current can crab by 60 degrees
FITS = math.radians(25)
PATIENCE = 4  # so many more stretches must disagree than agree
MIN_SPEED, MIN_SPEED_ADRIFT = 0.5, 1.5  # m/s over ground; a boat without orders may be drifting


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
    return f"the track is {off:+.0f} degrees from it, so check the compass and `heading_offset`"


class HeadingCheck:
    """Compares heading and track over stretches of a few seconds."""

    def __init__(self) -> None:
        """Starts with no suspicion."""
        self.fault = ""
        self._doubt = 0
        self._disagreeing: deque[_Stretch] = deque(maxlen=PATIENCE - 1)
        self._start: Fix | None = None
        self._east = self._north = 0.0  # the sum of the bow's directions on this stretch
        self._frozen = True

    def interrupt(self) -> None:
        """Joins no later fix to an earlier one."""
        self._start = None

    def hear(self, fix: Fix, driven: bool) -> None:
        """Takes a finite fix; `driven` says that the helm is ordering some speed."""
        start = self._start
        if start is not None:
            self._east += math.cos(fix.yaw)
            self._north += math.sin(fix.yaw)
            self._frozen &= fix.yaw == start.yaw
            if fix.time - start.time < STRETCH_S:
                return
            speed = distance(start.x, start.y, fix.x, fix.y) / (fix.time - start.time)
            if fix.speed >= 0 and speed >= (MIN_SPEED if driven else MIN_SPEED_ADRIFT):
                course = math.atan2(fix.y - start.y, fix.x - start.x)
                yaw = fix.yaw if self._frozen else math.atan2(self._north, self._east)
                self._judge(_Stretch(course, yaw, self._frozen))
        self._start, self._east, self._north, self._frozen = fix, 0.0, 0.0, True

    def _judge(self, stretch: _Stretch) -> None:
        disagrees = abs(wrap(stretch.yaw - stretch.course)) > MAX_CRAB
        self._doubt = int(clamp(self._doubt + (1 if disagrees else -1), 0, 2 * PATIENCE))
        if disagrees:
            self._disagreeing.append(stretch)
        if self._doubt == 0:
            self.fault = ""
        elif self._doubt >= PATIENCE and not self.fault:
            self.fault = (
                f"the heading keeps disagreeing with the track: {_cause(self._disagreeing)}"
            )
