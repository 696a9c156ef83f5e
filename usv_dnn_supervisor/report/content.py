"""What a report is about. The names of a turn's fields are also its keys in JSON."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from usv_dnn_supervisor.guidance.geometry import Array, Point
from usv_dnn_supervisor.guidance.measures import Measures
from usv_dnn_supervisor.guidance.settings import Plan


class Turn(NamedTuple):
    """The run up to one waypoint and the turn out of it. What is not known is None."""

    behaviour: str
    waypoint: int  # its index, from 0 as in `WPT_INDEX`
    lap: int  # from 1
    x: float
    y: float
    angle_deg: float  # the change of course; positive to starboard
    time_s: float | None = None  # when its stretch began
    duration_s: float | None = None
    level: int | None = None  # this and the next three are as sailed
    mean_error_m: float | None = None
    max_error_m: float | None = None
    closest_approach_m: float | None = None
    mission_level: int | None = None  # this and the next are predicted, on the mission's settings
    mission_error_m: float | None = None
    supervised_level: int | None = None  # the same, on `settings`
    supervised_error_m: float | None = None
    settings: Plan | None = None  # where the supervisor retunes the turn
    reason: str | None = None  # for the supervisor's decision
    flags: tuple[str, ...] | None = None  # what the boat cannot do here

    @property
    def error_m(self) -> float:
        """The mean error as sailed, or else as predicted for the mission's settings."""
        known = self.mean_error_m if self.mean_error_m is not None else self.mission_error_m
        return known or 0.0

    def as_json(self) -> dict[str, Any]:
        """The fields that are known."""
        known = {key: value for key, value in self._asdict().items() if value is not None}
        return known | ({"settings": self.settings._asdict()} if self.settings else {})


class Series(NamedTuple):
    """One quantity over time; NaN leaves a gap."""

    time: Array
    value: Array


class Track(NamedTuple):
    """Where a boat was. The error is NaN where it is not scored."""

    time: Array
    x: Array
    y: Array
    error: Array


@dataclass(frozen=True)
class Voyage:
    """One boat on its routes; a voyage that is only planned has no track and no measures."""

    name: str
    routes: tuple[tuple[Point, ...], ...]
    turns: tuple[Turn, ...]
    measures: Measures | None = None
    track: Track | None = None
    settings: Mapping[str, Series] = field(default_factory=dict)  # by the fields of `Settings`

    def as_json(self) -> dict[str, Any]:
        """The measures, and the turns under `turns`."""
        measures = asdict(self.measures) if self.measures else {}
        return {**measures, "turns": [turn.as_json() for turn in self.turns]}


class Paste(NamedTuple):
    """Lines for a mission's files, and what they are for."""

    purpose: str
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Report:
    """One page. Voyages after the first are compared with the first."""

    title: str
    answer: str  # one sentence
    voyages: tuple[Voyage, ...]
    notes: tuple[str, ...] = ()
    pastes: tuple[Paste, ...] = ()
