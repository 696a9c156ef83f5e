"""The tables of a report, as text: the page and the terminal show the same ones."""

import math
from collections.abc import Callable, Mapping, Sequence
from heapq import nlargest
from typing import NamedTuple, TypeVar

from usv_dnn_supervisor.guidance.measures import Measures
from usv_dnn_supervisor.report.content import STOOD_DOWN, SailedLeg, Turn, Voyage

Row = TypeVar("Row", Turn, SailedLeg)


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
    return (
        "" if value is None or math.isnan(value) else f"{round(value, decimals) + 0:,.{decimals}f}"
    )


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


def _percent(share: float | None) -> float | None:
    return None if share is None else 100 * share


def _measured(voyage: Voyage) -> dict[str, tuple[float | None, int]]:
    """Each measure with its decimals, by its label."""
    known = voyage.measures
    rows = {label: (of(known) if known else None, places) for label, of, places in _MEASURES}
    if survey := voyage.survey:
        within = f"within {survey.tolerance_m or 0:g} m (%)"
        rows["line error (m)"] = survey.line_error_m, 2
        rows[f"all legs {within}"] = _percent(survey.within_tolerance()), 0
        rows[f"lines {within}"] = _percent(survey.within_tolerance(lines_only=True)), 0
    return rows


def measures_table(voyages: Sequence[Voyage]) -> Table:
    """The sailed voyages side by side, each with its change from the first."""
    scored = [(voyage.name, _measured(voyage)) for voyage in voyages if voyage.measures]
    rows = []
    for label, (_, decimals) in scored[0][1].items() if scored else ():
        values = [measured.get(label, (None, 0))[0] for _, measured in scored]
        cells = [figure(value, decimals) for value in values]
        for at, value in enumerate(values[1:], start=1):
            if values[0] and value is not None and not label.endswith("(%)"):
                cells[at] += f" ({round(100 * (value / values[0] - 1)):+d}%)"
        if any(cells):
            rows.append([label, *cells])
    return Table(["", *(name for name, _ in scored)], rows)


def _angle(turn: Turn) -> str:
    degrees = round(turn.angle_deg)
    return f"{abs(degrees)} {'stbd' if degrees > 0 else 'port'}" if degrees else "0"


def _predicted(level: int | None, error: float | None) -> str:
    metres = "" if error is None else f", {figure(error)} m"
    return "" if level is None else f"level {level}{metres}"


def _settings(turn: Turn) -> str:
    if not turn.settings:
        return turn.reason or ""
    capture, turn_lead, straight_lead, damper, _ = turn.settings
    return f"capture {capture:g}, lead {straight_lead:g} then {turn_lead:g}, damper {damper:g}"


# The figures come first, because a phone shows only a few columns at a time.
_TURN_COLUMNS: dict[str, Callable[[Turn], str]] = {
    "level": lambda turn: figure(turn.level, 0),
    "mean (m)": lambda turn: figure(turn.mean_error_m),
    "max (m)": lambda turn: figure(turn.max_error_m),
    "passed (m)": lambda turn: figure(turn.closest_approach_m),
    "expected alone": lambda turn: _predicted(turn.mission_level, turn.mission_error_m),
    "expected with us": lambda turn: _predicted(turn.supervised_level, turn.supervised_error_m),
    "decision": lambda turn: (turn.action or "").replace("_", " "),
    "trimmed (%)": lambda turn: figure(_percent(turn.trimmed_share), 0),
    "at": lambda turn: f"{round(turn.x)}, {round(turn.y)}",
    "turn (deg)": _angle,
    "settings": _settings,
    "flags": lambda turn: "; ".join(turn.flags or ()),
}


_LEG_COLUMNS: dict[str, Callable[[SailedLeg], str]] = {
    "within (%)": lambda leg: figure(_percent(leg.within_tolerance), 0),
    "line (m)": lambda leg: figure(leg.line_error_m),
    "mean (m)": lambda leg: figure(leg.mean_error_m),
    "95% (m)": lambda leg: figure(leg.p95_error_m),
    "max (m)": lambda leg: figure(leg.max_error_m),
    "length (m)": lambda leg: figure(leg.length_m, 0),
    "lost at start": lambda leg: figure(leg.lost_at_start_m, 0),
    "at end (m)": lambda leg: figure(leg.lost_at_end_m, 0),
    "rudder": lambda leg: figure(leg.rudder_travel, 0),
    "yaw (deg/s)": lambda leg: figure(leg.yaw_rate_deg_s, 1),
}


def _waypoints_table(
    title: str, heading: str, shown: Sequence[Row], cells: Mapping[str, Callable[[Row], str]]
) -> Table:
    """A row for each turn or leg, in those columns that say something."""
    several = len({row.behaviour for row in shown}) > 1
    laps = any(row.lap > 1 for row in shown)
    names = [f"{r.behaviour} " * several + str(r.waypoint) + f", lap {r.lap}" * laps for r in shown]
    columns = {heading: names}
    for header, cell in cells.items():
        if any(column := [cell(row) for row in shown]):
            columns[header] = column
    rows = list(zip(*columns.values(), strict=True))
    return Table(list(columns), rows, title, prose=("decision", "settings", "flags"))


def turns_table(voyage: Voyage, most: int) -> Table:
    """The worst turns, worst first."""
    turns = sorted(voyage.turns, key=lambda turn: (not turn.flags, -turn.error_m))[:most]
    which = f"the {most} worst of {len(voyage.turns):,} turns"
    title = f"{voyage.name}: {which if len(voyage.turns) > most else 'turns, worst first'}"
    return _waypoints_table(title, "waypoint", turns, _TURN_COLUMNS)


def legs_table(voyage: Voyage, most: int) -> Table:
    """The legs in the order sailed; of too many, those with the most metres out of tolerance."""
    legs = voyage.survey.legs if voyage.survey and voyage.survey.tolerance_m else ()
    worst = set(nlargest(most, legs, lambda leg: leg.length_m * (1 - (leg.within_tolerance or 0))))
    which = f"the {most} worst of {len(legs):,} legs" if len(legs) > most else "legs"
    shown = [leg for leg in legs if leg in worst]
    return _waypoints_table(f"{voyage.name}: {which}", "to waypoint", shown, _LEG_COLUMNS)


def spells_table(voyage: Voyage, most: int) -> Table:
    """When the supervisor trimmed and stood down; of too many, the longest, pauses first."""
    spells = voyage.spells
    shown = sorted(nlargest(most, spells, lambda s: (s.what == STOOD_DOWN, s.end_s - s.start_s)))
    rows = [[s.what, figure(s.start_s, 0), figure(s.end_s - s.start_s, 0), s.reason] for s in shown]
    some = f", {most} of {len(spells):,} times" if len(spells) > most else ""
    title = f"{voyage.name}: trim and standing down{some}"
    return Table(["", "at (s)", "for (s)", "why"], rows, title, prose=("why",))


def sections(voyages: Sequence[Voyage], most: int) -> dict[str, list[Table]]:
    """The tables that have rows, under their headings."""
    makers = {"Legs": legs_table, "Turns": turns_table, "The supervisor": spells_table}
    made = {name: [make(voyage, most) for voyage in voyages] for name, make in makers.items()}
    return {name: kept for name, tables in made.items() if (kept := [t for t in tables if t.rows])}
