"""`usv-supervisor score`."""

from pathlib import Path

import click

from usv_dnn_supervisor.cli import _options
from usv_dnn_supervisor.cli._output import answer, echo, json_option, report_option, write_result
from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.moos.files.bhv import read_bhv
from usv_dnn_supervisor.moos.text import number
from usv_dnn_supervisor.report.spreadsheet import legs_csv, turns_csv
from usv_dnn_supervisor.runtime.parameters import USUAL_LENGTH
from usv_dnn_supervisor.tools import score
from usv_dnn_supervisor.tools.logs.logbook import read_logbook

_CSV = click.Path(dir_okay=False, path_type=Path)


def _tolerance(text: str) -> float:
    if (metres := number(text)) <= 0:
        raise InputError("give a distance in metres, above 0")
    return metres


@click.command()
@_options.logs_argument
@_options.bhv_option
@_options.length_option
@click.option(
    "--tolerance",
    metavar="M",
    callback=_options.checked(_tolerance),
    help="Score each leg, and find the stretches that were not passed within so many metres.",
)
@click.option("--legs-csv", "legs_file", type=_CSV, help="Also write a row for each leg.")
@click.option("--turns-csv", "turns_file", type=_CSV, help="Also write a row for each turn.")
@json_option
@report_option
def command(
    logs: tuple[Path, ...],
    bhv: Path | None,
    boat_length: float | None,
    tolerance: float | None,
    legs_file: Path | None,
    turns_file: Path | None,
    as_json: bool,
    report_file: Path | None,
) -> None:
    """Say how well a logged voyage was tracked, and what the supervisor did.

    Several logs are set side by side.
    """
    file, legs = read_bhv(bhv) if bhv else None, bool(tolerance or legs_file)
    voyages, scores, findings, notes = [], [], [], []
    for path, name in zip(logs, score.short_names(logs), strict=True):
        log = read_logbook(path, file, score.wanted(legs=legs))
        voyage = score.scored_voyage(name, log, boat_length or USUAL_LENGTH, tolerance, legs=legs)
        voyages.append(voyage)
        stock = score.stock_estimate(log, file, boat_length or USUAL_LENGTH)._asdict()
        said = [*score.record_of(log, voyage), stock.pop("sentence")]
        if as_json:
            spells = [spell._asdict() for spell in voyage.spells]
            scores.append({"log": str(path), **voyage.as_json(), **stock, "spells": spells})
        prefix = f"{name}: " if len(logs) > 1 else ""
        findings += [prefix + sentence for sentence in said if sentence]
        notes += [prefix + note for note in score.notes_on(log)]
    for target, table in ((legs_file, legs_csv), (turns_file, turns_csv)):
        if target:
            write_result(table(voyages), target)
            echo(f"Wrote {target}", err=True)
    data = scores[0] if len(scores) == 1 else {"logs": scores}
    report = score.score_report(voyages, findings, notes)
    answer(report, data, as_json=as_json, report_file=report_file)
