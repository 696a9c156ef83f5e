"""`usv-supervisor score`."""

from pathlib import Path

import click

from usv_dnn_supervisor.cli._options import bhv_option, length_option, logs_argument
from usv_dnn_supervisor.cli._output import answer, json_option, report_option
from usv_dnn_supervisor.moos.files.bhv import read_bhv
from usv_dnn_supervisor.runtime.parameters import USUAL_LENGTH
from usv_dnn_supervisor.tools.logs.logbook import read_logbook
from usv_dnn_supervisor.tools.score import notes_on, score_report, scored_voyage, short_names


@click.command()
@logs_argument
@bhv_option
@length_option
@json_option
@report_option
def command(
    logs: tuple[Path, ...],
    bhv: Path | None,
    boat_length: float | None,
    as_json: bool,
    report_file: Path | None,
) -> None:
    """Say how well a logged voyage was tracked.

    Several logs are set side by side.
    """
    blocks = read_bhv(bhv).waypoints if bhv else ()
    voyages, notes = [], []
    for path, name in zip(logs, short_names(logs), strict=True):
        log = read_logbook(path, blocks)
        voyages.append(scored_voyage(name, log, boat_length or USUAL_LENGTH))
        notes += [f"{name}: {note}" if len(logs) > 1 else note for note in notes_on(log)]
    scores = (
        [{"log": str(path), **v.as_json()} for path, v in zip(logs, voyages, strict=True)]
        if as_json
        else []
    )
    data = scores[0] if len(scores) == 1 else {"logs": scores}
    answer(score_report(voyages, notes), data, as_json=as_json, report_file=report_file)
