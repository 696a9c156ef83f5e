"""How commands answer: with tables, with JSON, and with a report."""

import json
import math
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import click

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.report.content import Report
from usv_dnn_supervisor.report.tables import Table, measures_table, sections
from usv_dnn_supervisor.storage import writing_in

FORMAT_VERSION = 1
MAX_ROWS = 20  # in a terminal; JSON has them all

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, not tables.")
report_option = click.option(
    "--report",
    "report_file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write a self-contained page; with a name in .svg, only its chart.",
)


def echo(text: str = "", *, err: bool = False) -> None:
    """Prints a line. Control characters from a user's file must not reach the terminal."""
    click.echo("".join(c if c.isprintable() else "?" for c in text), err=err)


def print_table(table: Table) -> None:
    """Prints the table in aligned columns, after an empty line and its title."""
    rows = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    echo()
    if table.title:
        echo(table.title)
    for row in rows:
        cells = (
            cell.ljust(width) if table.is_prose(at) else cell.rjust(width)
            for at, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        echo("  ".join(cells).rstrip())


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return round(float(value), 6) if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


def json_text(data: Mapping[str, Any]) -> str:
    """Strict JSON with the format version; a number that is not finite becomes null."""
    return json.dumps({"format_version": FORMAT_VERSION, **_plain(data)}, indent=1)


def print_json(data: Mapping[str, Any]) -> None:
    """Prints `json_text`."""
    click.echo(json_text(data))


def print_report(report: Report) -> None:
    """Prints the answer, the tables, the lines to paste and the notes."""
    echo(report.answer)
    for finding in report.findings:
        echo(f"- {finding}")
    tables = chain(*sections(report.voyages, MAX_ROWS).values())
    for table in [measures_table(report.voyages), *tables]:
        if table.rows:
            print_table(table)
    for purpose, lines in report.pastes:
        for line in ["", f"{purpose}:", *(f"  {line}" for line in lines)]:
            echo(line)
    print_notes(report.notes)


def print_notes(notes: Sequence[str]) -> None:
    """Prints them after an empty line."""
    for line in [""] * bool(notes) + [f"Note: {note}" for note in notes]:
        echo(line)


def write_report(report: Report, path: Path) -> None:
    """Writes the page, or the chart alone to an `.svg` file."""
    from usv_dnn_supervisor.report.page import render_chart, render_page

    text = render_chart(report.voyages) if path.suffix.lower() == ".svg" else render_page(report)
    write_result(text, path)


def write_result(text: str, path: Path) -> None:
    """Writes a page or a table, but never over a mission or a log."""
    if path.suffix.lower() in (".alog", ".bhv", ".moos", ".gz"):
        raise InputError(f"{path} would replace a mission or a log; give it another ending")
    with writing_in(path.parent):
        path.write_text(text, encoding="utf-8", errors="replace")


def answer(
    report: Report, data: Mapping[str, Any], *, as_json: bool, report_file: Path | None
) -> None:
    """Gives a command's result in the forms that its options ask for."""
    if report_file:
        write_report(report, report_file)
    if as_json:
        print_json({**data, "notes": report.notes})
    else:
        print_report(report)
    if report_file:
        echo(f"Wrote {report_file}", err=True)
