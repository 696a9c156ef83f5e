"""Where one waypoint behaviour is on its route."""

import math

from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.guidance.behaviour import Behaviour, Leg, helm_course
from usv_dnn_supervisor.guidance.geometry import Point, wrap
from usv_dnn_supervisor.moos.protocol.helm_strings import WaypointStatus

ASTRAY_M = 3.0  # the helm's distance to its waypoint may differ from ours by this,
ASTRAY_S = 3.0  # and by what the boat covers in this time
ASTRAY_REPORTS = 4  # beyond that in so many reports running, our route is not the helm's
# Where line following would steer so far from the waypoint, an order so near to it shows that there
# is none; so many orders running are proof.
LEAD_MATTERS, SAME_COURSE, LEADLESS_ORDERS = math.radians(8), math.radians(2.5), 8


class RouteProgress:
    """Follows a behaviour's status reports, and checks the route that we know against them."""

    def __init__(self, *, from_the_start: bool) -> None:
        """The helm does not say how many repeats are left: we must have heard them all to know."""
        self.status: WaypointStatus | None = None
        self._counted = from_the_start
        self._origin: Point | None = None
        self._astray = self._leadless = 0
        self._place: tuple[object, tuple[int, Leg]] | None = None  # the last, and what it was from

    @property
    def ignores_lead(self) -> bool:
        """Whether the helm steers straight for the waypoint, as under a false `lead_condition`."""
        return self._leadless >= LEADLESS_ORDERS

    @property
    def astray(self) -> bool:
        """Whether the helm makes for another point than we think."""
        return self._astray >= ASTRAY_REPORTS

    def hear(self, status: WaypointStatus, behaviour: Behaviour | None, fix: Fix | None) -> None:
        """Takes a status report, with the newest fix."""
        if status.event == "completed":
            self.status = self._origin = None
        if status.event:
            return
        self.status = status
        if fix is None or not math.isfinite(sum(fix)):
            return
        self._origin = self._origin or (fix.x, fix.y)
        if behaviour and status.index < len(behaviour.points):
            ours = math.dist((fix.x, fix.y), behaviour.points[status.index])
            allowed = ASTRAY_M + ASTRAY_S * max(abs(fix.speed), behaviour.speed)
            self._astray = self._astray + 1 if abs(ours - status.distance) > allowed else 0

    def hear_order(self, yaw: float, behaviour: Behaviour, fix: Fix) -> None:
        """Takes the helm's desired heading, while this behaviour alone steers."""
        if (place := self.leg(behaviour)) is None or not math.isfinite(sum(fix) + yaw):
            return
        leg = place[1]
        direct = helm_course(leg, fix.x, fix.y, 0.0, 0.0)
        if abs(wrap(helm_course(leg, fix.x, fix.y, leg.lead, leg.damper) - direct)) > LEAD_MATTERS:
            self._leadless = self._leadless + 1 if abs(wrap(yaw - direct)) < SAME_COURSE else 0

    def interrupt(self) -> None:
        """The behaviour has gone idle, or mail was missed; it may have been reset meanwhile."""
        self._counted = self._counted and self.status is None
        self.status = None

    def leg(self, behaviour: Behaviour) -> tuple[int, Leg] | None:
        """The step and the leg; None until the helm has said where it is on this route."""
        status, count = self.status, len(behaviour.points)
        if status is None or self._origin is None or status.index >= count:
            return None
        place = (status.index, status.cycles, self._origin)
        if self._place is None or self._place[0] != (behaviour, place):
            self._place = (behaviour, place), behaviour.active_leg(*place)
        step, leg = self._place[1]
        if status.index == count - 1 and not (self._counted or behaviour.endless):
            leg = leg._replace(last=True)  # it may be, and the last waypoint keeps its radius
        return step, leg
