"""What we tell MOOS users: each decision for the log, a marker for `pMarineViewer`, an appcast."""

import re
from collections import deque
from collections.abc import Mapping

from usv_dnn_supervisor.bridge.helm.status import HelmStatus
from usv_dnn_supervisor.bridge.outbox import CLIENT_NAME, Outbox
from usv_dnn_supervisor.bridge.turn_plans import Receipt
from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.moos.text import fields
from usv_dnn_supervisor.moos.voyage_record import (
    ACTING,
    DECISION,
    LEAVE,
    MODE,
    NOT_APPLIED,
    READY,
    RETUNE,
    STATE,
    STOPPING,
    WOULD_RETUNE,
    DecisionRecord,
)

COLOURS = ("dodger_blue", "cyan", "yellow", "orange", "red")  # of the levels, by MOOS-IvP's names

APPCAST_REQUEST = "APPCAST_REQ"
APPCAST_EVERY_S = 1.0
APPCAST_FOR_S = 30.0  # a viewer renews its request sooner than this


def _text(text: str, special: str) -> str:
    """Text that stays text inside a string whose parts are set off by these characters."""
    return re.sub(rf"[{special}\s]+", " ", text)


class Display:
    """Posts them on one connection."""

    def __init__(self, outbox: Outbox, vehicle: str) -> None:
        """With nothing shown."""
        self._outbox, self._vehicle = outbox, vehicle
        self._events: deque[str] = deque(maxlen=8)
        self._marked: Leg | None = None
        self._shown: dict[str, str] = {}
        self._appcasts = 0
        self._asked_until = self._appcast_due = 0.0

    def show_decision(self, receipt: Receipt) -> None:
        """Logs what became of a decision, and marks its waypoint with the level expected."""
        decision, status, acting, why_not = receipt
        action = (RETUNE if acting else WOULD_RETUNE) if decision.retune else LEAVE
        reason = f"{decision.reason}; {NOT_APPLIED}: {why_not}" if why_not else decision.reason
        record = DecisionRecord(
            *(status.name, decision.step, action, decision.plan, reason),
            *(decision.mission_level, decision.level, decision.mission_error, decision.error),
        )
        self._outbox.post(DECISION, record.text())
        self._events.appendleft(f"turn {decision.step + 1}: {action}, {reason}")
        self._marked = status.leg
        acting = acting if decision.retune else not why_not
        level = decision.level if acting else decision.mission_level
        label = f"level {decision.mission_level}"
        if decision.retune or decision.plan.trim:
            label += f" to {decision.level}" if acting else f" (could be {decision.level})"
        self._mark(f"msg={label},primary_color={COLOURS[min(max(level, 1), len(COLOURS)) - 1]}")

    def show(
        self, status: HelmStatus, *, active: bool, fault: str, acting: bool, now: float
    ) -> None:
        """Posts what has changed, and an appcast if one is due.

        `acting` says that the helm has confirmed settings of ours, or steers by our heading.
        """
        if self._marked and status.leg != self._marked:
            self._mark("active=false")
            self._marked = None
        mode = "active" if active else "shadow"
        state = status.reason or (ACTING if acting else READY)
        if fault == STOPPING:  # for which the bridge leaves active mode, though the user has not
            mode, state = self._shown.get(MODE, mode), STOPPING
        values = {"USV_READY": str(not fault).lower(), MODE: mode, STATE: state}
        if values != self._shown:
            for variable, value in values.items() - self._shown.items():
                self._outbox.post(variable, value)
            self._shown = values
        if self._appcast_due <= now < self._asked_until:
            self._appcast_due = now + APPCAST_EVERY_S
            lines = {"Mode": mode, "Behaviour": status.name or "none", "Status": state}
            self._appcast(lines, [] if status.routine or not status.reason else [state])

    def hear_request(self, text: str, now: float) -> None:
        """Takes a viewer's request for appcasts."""
        wish = fields(text)
        node, app = wish.get("node", "all"), wish.get("app", "all")
        if node in ("all", self._vehicle) and app in ("all", CLIENT_NAME):
            self._asked_until = now + APPCAST_FOR_S

    def _appcast(self, lines: Mapping[str, str], warnings: list[str]) -> None:
        self._appcasts += 1
        table = (f"{heading + ':':<11}{_text(line, '!')}!@" for heading, line in lines.items())
        parts = {
            "proc": CLIENT_NAME,
            "iter": self._appcasts,
            "node": _text(self._vehicle, "!"),
            "messages": "".join(table),
            "events_total": len(self._events),
            "events": "!@".join(_text(event, "!") for event in self._events),
            "run_warning_total": len(warnings),
            "run_warnings": "!@".join(f"1:{_text(warning, '!')}" for warning in warnings),
        }
        self._outbox.post("APPCAST", "!@#".join(f"{k}={v}" for k, v in parts.items() if v != ""))

    def _mark(self, details: str) -> None:
        if self._marked:
            place = f"x={self._marked.end_x:.2f},y={self._marked.end_y:.2f}"
            label = f"label={_text(self._vehicle, ',=')}_usv_turn"
            self._outbox.post("VIEW_MARKER", f"type=diamond,width=6,{place},{label},{details}")
