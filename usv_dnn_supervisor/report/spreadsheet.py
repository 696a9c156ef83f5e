"""Legs and turns as CSV, with the same names as in JSON."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

from usv_dnn_supervisor.guidance.settings import Plan
from usv_dnn_supervisor.report.content import SailedLeg, Turn, Voyage


def legs_csv(voyages: Sequence[Voyage]) -> str:
    """A row for each leg. Its gaps are one cell, in metres along it: `0.0-12.5 140.1-150.0`."""
    rows = (
        {**leg._asdict(), "log": voyage.name, "gaps": _gaps(leg)}
        for voyage in voyages
        for leg in (voyage.survey.legs if voyage.survey else ())
    )
    return _csv(["log", *SailedLeg._fields], rows)


def turns_csv(voyages: Sequence[Voyage]) -> str:
    """A row for each turn."""
    columns = [name for name in Turn._fields if name not in ("settings", "flags")]
    rows = (
        {**turn._asdict(), "log": voyage.name, **(turn.settings._asdict() if turn.settings else {})}
        for voyage in voyages
        for turn in voyage.turns
    )
    return _csv(["log", *columns, *Plan._fields], rows)


def _gaps(leg: SailedLeg) -> str:
    return " ".join(f"{gap.from_m:.1f}-{gap.to_m:.1f}" for gap in leg.gaps or ())


def _csv(columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, 3) + 0
    # A spreadsheet would run text that begins like a formula.
    return f"'{value}" if isinstance(value, str) and value.lstrip()[:1] in [*"=+-@"] else value
