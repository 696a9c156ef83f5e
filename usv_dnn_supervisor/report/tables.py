"""The tables of a report, as text: the page and the terminal show the same ones."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from usv_dnn_supervisor.guidance.measures import Measures
from usv_dnn_supervisor.report.content import Turn, Voyage


class Table(NamedTuple):
    """Cells of text. The first column and those named in `prose` are words; the rest, figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""
    prose: Sequence[str] = ()

    def is_prose(self, column: int) -> bool:
        """Whether the column is set flush left."""
        return column == 0 or self.header[column] in self.prose


def figure(value: float | None, decimals: int = 2) -> str:
    """A number for a table; empty if it is not known."""
    return "" if value is None else f"{round(value, decimals) + 0:,.{decimals}f}"


def change(value: float, reference: float) -> str:
    """Such as `52% lower`, for a sentence."""
    percent = round(100 * (value / reference - 1)) if reference else 0
    return f"{abs(percent)}% {'lower' if percent < 0 else 'higher'}" if percent else "the same"


_MEASURES: tuple[tuple[str, Callable[[Measures], float | None], int], ...] = (
    ("mean error (m)", lambda m: m.mean_error_m, 2),
    ("maximum error (m)", lambda m: m.max_error_m, 2),
    ("variance (m2)", lambda m: m.variance_m2, 2),
    ("IAE (m s)", lambda m: m.iae_m_s, 0),
    ("ITAE (m s2)", lambda m: m.itae_m_s2, 0),
    ("duration (s)", lambda m: m.duration_s, 1),
    ("rudder travel", lambda m: m.rudder_travel, 0),
    ("widest pass of a waypoint (m)", lambda m: max(m.closest_approach_m, default=None), 2),
    ("updates", lambda m: m.updates, 0),
)


def measures_table(voyages: Sequence[Voyage]) -> Table:
    """The sailed voyages side by side, each with its change from the first."""
    scored = [(voyage.name, voyage.measures) for voyage in voyages if voyage.measures]
    rows = []
    for label, measure, decimals in _MEASURES:
        values = [measure(measures) for _, measures in scored]
        cells = [figure(value, decimals) for value in values]
        for at, value in enumerate(values[1:], start=1):
            if values[0] and value is not None:
                cells[at] += f" ({round(100 * (value / values[0] - 1)):+d}%)"
        if any(cells):
            rows.append([label, *cells])
    return Table(["", *(name for name, _ in scored)], rows)


def _angle(turn: Turn) -> str:
    degrees = round(turn.angle_deg)
    return f"{abs(degrees)} {'stbd' if degrees > 0 else 'port'}" if degrees else "0"


def _predicted(level: int | None, error: float | None) -> str:
    return "" if level is None else f"level {level}, {figure(error)} m"


def _settings(turn: Turn) -> str:
    if not turn.settings:
        return turn.reason or ""
    capture, turn_lead, straight_lead, damper = turn.settings
    return f"capture {capture:g}, lead {straight_lead:g} then {turn_lead:g}, damper {damper:g}"


# The figures come first, because a phone shows only a few columns at a time.
_TURN_COLUMNS: dict[str, Callable[[Turn], str]] = {
    "level": lambda turn: figure(turn.level, 0),
    "mean (m)": lambda turn: figure(turn.mean_error_m),
    "max (m)": lambda turn: figure(turn.max_error_m),
    "passed (m)": lambda turn: figure(turn.closest_approach_m),
    "expected alone": lambda turn: _predicted(turn.mission_level, turn.mission_error_m),
    "expected with us": lambda turn: _predicted(turn.supervised_level, turn.supervised_error_m),
    "at": lambda turn: f"{round(turn.x)}, {round(turn.y)}",
    "turn (deg)": _angle,
    "settings": _settings,
    "flags": lambda turn: "; ".join(turn.flags or ()),
}


def turns_table(voyage: Voyage, most: int) -> Table:
    """The worst turns, worst first, in those columns that say something."""
    turns = sorted(voyage.turns, key=lambda turn: (not turn.flags, -turn.error_m))[:most]
    several = len({turn.behaviour for turn in voyage.turns}) > 1
    laps = any(turn.lap > 1 for turn in voyage.turns)
    columns = {
        "waypoint": [
            f"{turn.behaviour} " * several + str(turn.waypoint) + f", lap {turn.lap}" * laps
            for turn in turns
        ]
    }
    for header, cell in _TURN_COLUMNS.items():
        if any(cells := [cell(turn) for turn in turns]):
            columns[header] = cells
    which = f"the {most} worst of {len(voyage.turns):,} turns"
    title = f"{voyage.name}: {which if len(voyage.turns) > most else 'turns, worst first'}"
    rows = list(zip(*columns.values(), strict=True))
    return Table(list(columns), rows, title, prose=("settings", "flags"))
