"""`usv-supervisor calibrate`."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import click

from usv_dnn_supervisor.cli import _options
from usv_dnn_supervisor.cli._output import echo, json_option, print_json, print_notes, print_table
from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation.profile import profile_path, read_profile
from usv_dnn_supervisor.moos.files.bhv import read_bhv
from usv_dnn_supervisor.runtime.parameters import USUAL_LENGTH
from usv_dnn_supervisor.tools.logs.logbook import Logbook, read_logbook
from usv_dnn_supervisor.tools.score import short_names


def _vehicle(logs: list[Logbook]) -> str:
    names = sorted({log.vehicle.lower() for log in logs} - {""})
    if len(names) != 1:
        found = f"are of {' and '.join(names)}" if names else "do not name the vehicle"
        raise InputError(f"the logs {found}; a profile is of one boat, so name it with --vehicle")
    return names[0]


@click.command()
@_options.logs_argument
@_options.length_option
@click.option("--vehicle", metavar="NAME", help="Its MOOS community, if not that of the logs.")
@_options.state_option
@_options.bhv_option
@_options.model_option
@json_option
def command(
    logs: tuple[Path, ...],
    boat_length: float | None,
    vehicle: str | None,
    state_dir: Path,
    bhv: Path | None,
    model: str,
    as_json: bool,
) -> None:
    """Learn a boat from its logs, and save its profile.

    The first supervised voyage then starts from it. Give the oldest log first.
    """
    from usv_dnn_supervisor.supervisor.decision import Supervisor
    from usv_dnn_supervisor.tools.calibrate import calibrate, store
    from usv_dnn_supervisor.tools.logs import replay, supervision

    supervisor, file = Supervisor(model), read_bhv(bhv) if bhv else None
    books = [read_logbook(log, file, [*replay.WANTED, *supervision.WANTED]) for log in logs]
    vehicle = vehicle or _vehicle(books)
    path = profile_path(state_dir, vehicle)
    with suppress(InputError):
        boat_length = boat_length or read_profile(path).length
    named = list(zip(short_names(logs), books, strict=True))
    result = calibrate(named, boat_length or USUAL_LENGTH, supervisor)
    notes = result.notes
    if kept := store(result.profile, path):
        notes.append(f"the profile that was there before is kept as {kept.name}")
    if not boat_length:
        notes.append(f"the boat is taken to be {USUAL_LENGTH:g} m long; give --boat-length")
    if as_json:
        boat, gains = result.boat._asdict(), [asdict(gain) for gain in result.gains]
        data = {"vehicle": vehicle, "profile": str(path), "confidence": result.boat.confidence}
        print_json({**data, "boat": boat, "logs": gains, "notes": notes})
        return
    for line in (f"Saved the profile of {vehicle} as {path}", *result.sentences()):
        echo(line)
    print_table(result.table())
    print_notes(notes)
