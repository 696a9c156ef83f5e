"""What the supervisor posts of its own doings, so that the `.alog` holds it all.

The bridge writes these strings and `score` reads them. Lengths are in metres.
"""

import math
import re
from typing import NamedTuple

from usv_dnn_supervisor.guidance.settings import Plan
from usv_dnn_supervisor.moos.text import fields

DECISION, OUTCOME, MODE, STATE = "USV_DECISION", "USV_OUTCOME", "USV_MODE", "USV_STATE"
RETUNE, WOULD_RETUNE, LEAVE = "retune", "would_retune", "leave"
# Any other `STATE` says why we stand down.
ACTING, READY = "acting", "ready: the helm has the mission's settings"
STOPPING = "the supervisor is stopping"
NOT_APPLIED = "not applied"  # in the reason of a decision that did not reach the helm


def _text(text: str) -> str:
    return re.sub(r"[,=\s]+", " ", text)


class DecisionRecord(NamedTuple):
    """One `USV_DECISION`."""

    behaviour: str
    step: int
    action: str
    plan: Plan
    reason: str
    mission_level: int  # expected on the mission's settings
    level: int  # expected on `plan`
    mission_error: float = math.nan
    error: float = math.nan

    def text(self) -> str:
        """As it is posted."""
        settings = ",".join(f"{key}={value:g}" for key, value in self.plan._asdict().items())
        return (
            f"behaviour={_text(self.behaviour)},step={self.step},action={self.action},"
            f"mission_level={self.mission_level},level={self.level},{settings},"
            f"mission_error={self.mission_error:.2f},error={self.error:.2f},"
            f"reason={_text(self.reason)}"
        )


class OutcomeRecord(NamedTuple):
    """One `USV_OUTCOME`: how a turn went, by the boat's own navigation."""

    behaviour: str
    step: int
    retuned: bool  # the helm confirmed our settings
    level: int
    error: float
    expected_level: int  # on the settings that were sailed
    expected_error: float

    def text(self) -> str:
        """As it is posted."""
        return (
            f"behaviour={_text(self.behaviour)},step={self.step},"
            f"retuned={str(self.retuned).lower()},level={self.level},error={self.error:.2f},"
            f"expected_level={self.expected_level},expected_error={self.expected_error:.2f}"
        )


def parse_decision(text: str) -> DecisionRecord | None:
    """None for damaged text. Release 0.1.0 gave the two errors only in its reason."""
    values = fields(text)
    try:
        plan = Plan(**{key: float(values[key]) for key in Plan._fields if key in values})
        told = re.search(r"([\d.]+) m against ([\d.]+) m", values["reason"])
        error, mission_error = told.groups() if told else ("nan", "nan")
        return DecisionRecord(
            *(values["behaviour"], int(values["step"]), values["action"], plan, values["reason"]),
            *(int(values["mission_level"]), int(values["level"])),
            float(values.get("mission_error", mission_error)),
            float(values.get("error", error)),
        )
    except (KeyError, TypeError, ValueError):
        return None


def parse_outcome(text: str) -> OutcomeRecord | None:
    """None for damaged text."""
    values = fields(text)
    try:
        return OutcomeRecord(
            *(values["behaviour"], int(values["step"]), values["retuned"] == "true"),
            *(int(values["level"]), float(values["error"])),
            *(int(values["expected_level"]), float(values["expected_error"])),
        )
    except (KeyError, ValueError):
        return None
