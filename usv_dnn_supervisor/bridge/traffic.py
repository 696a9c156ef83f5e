"""Other vessels, so that we stand back before the helm begins to avoid one.

Where the boat is at that moment decides the encounter. A few metres to one side can change how
close it passes, so by then it must be back on the track that it would have had without us.
"""

import math

from usv_dnn_supervisor.bridge.helm.state import HelmState
from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.geometry import distance_to_leg
from usv_dnn_supervisor.guidance.trim import letting_go
from usv_dnn_supervisor.moos.compass import yaw_of
from usv_dnn_supervisor.moos.files.bhv import Block
from usv_dnn_supervisor.moos.protocol.node_reports import (
    NodeReport,
    parse_alert_range,
    parse_node_report,
)
from usv_dnn_supervisor.moos.protocol.wire import Message
from usv_dnn_supervisor.moos.text import excerpt, number

REPORTS, OWN_REPORT, ALERT = ("NODE_REPORT", "AIS_REPORT"), "NODE_REPORT_LOCAL", "BCM_ALERT_REQUEST"
VARIABLES = (*REPORTS, OWN_REPORT, ALERT)
OWN_REPORT_S = 10.0  # between those that we ask for; they only tie latitudes to the mission's frame

WIDEST_DEFAULT = 200.0  # m: `pwt_outer_dist` of `BHV_AvoidCollision`; the COLREGS one has 100
SETTLING = 2.0  # times the way that a boat needs to fall back onto the mission's track
LEAVING = 1.1  # a vessel that is near stays so out to this multiple of the range
LOOK_S, FORGET_S = 1.0, 200.0  # of MOOS time; a slow vessel's AIS speaks every 3 minutes
MOST_VESSELS = 500
_METRES_A_DEGREE = 111_200.0


def _avoids(kind: str) -> bool:
    return kind.lower().startswith(("bhv_avoidcollision", "bhv_avdcolregs"))


def _outer_range(block: Block) -> float:
    try:
        return number(block.value("pwt_outer_dist"))
    except InputError:
        return WIDEST_DEFAULT


class Traffic:
    """The vessels that report on one connection."""

    def __init__(self, vehicle: str, helm: HelmState) -> None:
        """With none heard."""
        self._helm, self._own_names = helm, {vehicle.lower()}
        self._vessels: dict[str, tuple[float, NodeReport]] = {}
        self._own: NodeReport | None = None
        self._alert_range, self._crowded_at = 0.0, -math.inf
        self._looked_at, self._reason = -math.inf, ""

    def hear(self, message: Message, time: float) -> None:
        """Takes a value of one of `VARIABLES`, which was true at this MOOS time."""
        if message.key == ALERT:
            self._alert_range = max(self._alert_range, parse_alert_range(message.text))
        elif report := parse_node_report(message.text):
            self._hear_report(report, time, own=message.key == OWN_REPORT)

    def _hear_report(self, report: NodeReport, time: float, *, own: bool) -> None:
        name = report.name.lower()
        if own:
            self._own = report
            self._own_names.add(name)
            self._vessels.pop(name, None)
        elif name not in self._own_names:
            self._vessels[name] = time, report
            if len(self._vessels) > MOST_VESSELS:
                del self._vessels[name]
                self._crowded_at = time

    def reason(self, leg: Leg, fix: Fix | None, time: float) -> str:
        """Why we must stand back; empty if no vessel is near."""
        if (self._vessels or self._reason) and fix and abs(time - self._looked_at) >= LOOK_S:
            heard = self._vessels.items()
            self._vessels = {name: last for name, last in heard if time - last[0] < FORGET_S}
            self._looked_at, self._reason = time, self._look(leg, fix, time)
        return self._reason

    def _look(self, leg: Leg, fix: Fix, time: float) -> str:
        if not (outer := self._avoidance_range()):
            return ""
        if time - self._crowded_at < FORGET_S:
            return f"over {MOST_VESSELS} vessels report, which is more than we can watch"
        way = SETTLING * letting_go(leg.lead, 0.0, leg.speed)
        near = (outer + way) * (LEAVING if self._reason else 1.0)
        for then, report in self._vessels.values():
            # One whose place is not known counts as near.
            if not self._closest(report, time - then + way / leg.speed, fix) > near:
                return self._reason or (
                    f"{excerpt(report.name)} may come within {outer:g} m, "
                    "so the boat is left to the helm's collision avoidance"
                )
        return ""

    def _avoidance_range(self) -> float:
        """From how far off the helm may avoid a vessel; 0 if it has no behaviour for that."""
        helm = self._helm
        ranges = [_outer_range(block) for block in helm.file if _avoids(block.kind)]
        if not helm.file:  # only a template says its range
            unsaid = any(map(_avoids, helm.static_kinds))
            if unsaid or not (helm.heard_start or self._alert_range):
                ranges.append(WIDEST_DEFAULT)
        return max([self._alert_range, *ranges])

    def _closest(self, report: NodeReport, seconds: float, fix: Fix) -> float:
        """How near a vessel comes to the fix within so long of its report."""
        x, y, own = report.x, report.y, self._own
        if math.isnan(x + y) and own:
            east = (report.longitude - own.longitude + 180) % 360 - 180
            x = own.x + _METRES_A_DEGREE * east * math.cos(math.radians(own.latitude))
            y = own.y + _METRES_A_DEGREE * (report.latitude - own.latitude)
        run, yaw = report.speed * seconds, yaw_of(report.heading)
        if math.isnan(run + yaw):
            run = yaw = 0.0
        end = x + run * math.cos(yaw), y + run * math.sin(yaw)
        return float(distance_to_leg(x, y, *end, fix.x, fix.y))
