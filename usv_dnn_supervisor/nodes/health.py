"""What each node says of itself, and the watchdog with which the bridge listens to the others."""

import math
import time
from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus

from usv_dnn_supervisor.runtime.node_table import PROCESSES

HEARTBEAT_S = 1.0
SILENCE_S = 2.5
# Retuning goes on without the trim node, so the bridge watches that by its answers.
WATCHED = tuple(name for name in PROCESSES["turn_supervisor"] if name != "heading_trim")


class Health:
    """A node's conditions, by subject. Each change is logged once, so texts must not count up."""

    def __init__(self, logger: Any, on_change: Callable[[], None]) -> None:
        """Calls `on_change` when a condition has changed."""
        self._logger = logger
        self._on_change = on_change
        self.conditions: dict[str, tuple[bytes, str]] = {}

    def ok(self, subject: str, text: str) -> None:
        """All is well with this subject."""
        if self._changed(subject, DiagnosticStatus.OK, text):
            self._logger.info(text)

    def warn(self, subject: str, text: str) -> None:
        """The operator should know, but we can go on."""
        if self._changed(subject, DiagnosticStatus.WARN, text):
            self._logger.warning(text)

    def error(self, subject: str, text: str) -> None:
        """We must not act until this is over."""
        if self._changed(subject, DiagnosticStatus.ERROR, text):
            self._logger.error(text)

    @property
    def worst(self) -> tuple[bytes, str]:
        """The level and the text of the gravest condition."""
        fine = (DiagnosticStatus.OK, "running")
        return max([*reversed(self.conditions.values()), fine], key=lambda condition: condition[0])

    def _changed(self, subject: str, level: bytes, text: str) -> bool:
        if self.conditions.get(subject) == (level, text):
            return False
        self.conditions[subject] = (level, text)
        self._on_change()
        return True


class Watchdog:
    """Says whether all four nodes that lead to a decision are alive and content."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        """Starts as if none had been heard."""
        self._clock = clock
        self._heard: dict[str, tuple[float, str]] = {}

    def hear(self, status: Any) -> None:
        """Takes a message from the health topic."""
        fault = status.message if status.level == DiagnosticStatus.ERROR else ""
        self._heard[status.name] = (self._clock(), fault)

    @property
    def hears_all(self) -> bool:
        """Whether none of them is silent."""
        heard = (self._heard.get(name, (-math.inf, "")) for name in WATCHED)
        return all(self._clock() - when <= SILENCE_S for when, _ in heard)

    def fault(self) -> str:
        """Why the mission's settings must go back; empty if all is well."""
        for name in WATCHED:
            if name not in self._heard:
                return f"waiting for {name} to start"
            when, fault = self._heard[name]
            if self._clock() - when > SILENCE_S:
                return f"{name} has gone silent"
            if fault:
                return fault
        return ""
