"""What a report is about. The names of a turn's fields are also its keys in JSON."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from usv_dnn_supervisor.guidance.geometry import Array, Point
from usv_dnn_supervisor.guidance.lines import on_line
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
    action: str | None = None  # in a log: `retune`, `not taken`, `would_retune` or `leave`
    onboard_error_m: float | None = None  # the mean error as the supervisor reported it
    trimmed_share: float | None = None  # of the time on the leg to this waypoint

    @property
    def error_m(self) -> float:
        """The mean error as sailed, or else as predicted for the mission's settings."""
        known = self.mean_error_m if self.mean_error_m is not None else self.mission_error_m
        return known or 0.0

    def as_json(self) -> dict[str, Any]:
        """The fields that are known."""
        known = {key: value for key, value in self._asdict().items() if value is not None}
        return known | ({"settings": self.settings._asdict()} if self.settings else {})


class Gap(NamedTuple):
    """A stretch of a leg that was out of tolerance, by metres along the leg and by position."""

    from_m: float
    to_m: float
    from_x: float
    from_y: float
    to_x: float
    to_y: float


class SailedLeg(NamedTuple):
    """The leg to one waypoint. What is not known is None.

    Errors are distances from this leg while the helm was on it. `line_` is its middle half alone.
    """

    behaviour: str
    waypoint: int
    lap: int
    start_x: float
    start_y: float
    end_x: float
    end_y: float
    length_m: float
    duration_s: float
    line_error_m: float | None
    mean_error_m: float | None
    p95_error_m: float | None
    max_error_m: float | None
    rudder_travel: float | None
    line_rudder_travel: float | None
    yaw_rate_deg_s: float | None  # this and the next are root mean squares
    line_yaw_rate_deg_s: float | None
    within_tolerance: float | None = None  # this and the rest need a tolerance
    lost_at_start_m: float | None = None
    lost_at_end_m: float | None = None
    gaps: tuple[Gap, ...] | None = None

    def as_json(self) -> dict[str, Any]:
        """All fields."""
        return self._asdict() | {"gaps": self.gaps and [gap._asdict() for gap in self.gaps]}


class Survey(NamedTuple):
    """How well a voyage kept to its lines."""

    line_error_m: float | None
    tolerance_m: float | None = None
    legs: tuple[SailedLeg, ...] = ()

    def within_tolerance(self, *, lines_only: bool = False) -> float | None:
        """The share of the length of all legs, or of those long enough to have a line error."""
        legs = [leg for leg in self.legs if not lines_only or is_line(leg.length_m)]
        if not (self.tolerance_m and legs):
            return None
        covered = sum(leg.length_m * (leg.within_tolerance or 0.0) for leg in legs)
        return covered / sum(leg.length_m for leg in legs)

    def as_json(self) -> dict[str, Any]:
        """The legs are null unless they were asked for."""
        return self._asdict() | {
            "within_tolerance": self.within_tolerance(),
            "lines_within_tolerance": self.within_tolerance(lines_only=True),
            "legs": [leg.as_json() for leg in self.legs] or None,
        }


def is_line(length: float) -> bool:
    """Whether a leg is long enough to have a line error."""
    return bool(on_line(length, length / 2))


TRIMMED, STOOD_DOWN = "trimmed", "stood down"


class Spell(NamedTuple):
    """A time in which the supervisor trimmed the heading, or could not act."""

    start_s: float  # on the log's clock
    end_s: float
    what: str
    reason: str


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
    """One boat on its routes; a voyage that is only planned has no measures."""

    name: str
    routes: tuple[tuple[Point, ...], ...]
    turns: tuple[Turn, ...]
    measures: Measures | None = None
    track: Track | None = None
    settings: Mapping[str, Series] = field(default_factory=dict)  # by the fields of `Settings`
    survey: Survey | None = None
    spells: tuple[Spell, ...] = ()
    areas: tuple[tuple[Point, ...], ...] = ()  # the outlines of regions and obstacles

    def as_json(self) -> dict[str, Any]:
        """The measures, and the turns under `turns`."""
        measures = asdict(self.measures) if self.measures else {}
        survey = self.survey.as_json() if self.survey else {}
        return {**measures, **survey, "turns": [turn.as_json() for turn in self.turns]}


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
    findings: tuple[str, ...] = ()  # sentences that follow the answer
