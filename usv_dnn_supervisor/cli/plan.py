"""`usv-supervisor plan`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from usv_dnn_supervisor.cli import _options
from usv_dnn_supervisor.cli._output import answer, echo, json_option, report_option
from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation.profile import profile_path, read_profile
from usv_dnn_supervisor.guidance.envelope import Permissions
from usv_dnn_supervisor.moos.text import number
from usv_dnn_supervisor.runtime.parameters import USUAL_LENGTH
from usv_dnn_supervisor.storage import writing_in

if TYPE_CHECKING:
    from usv_dnn_supervisor.tools.planning.files import MissionFiles

MIN_SPEED, MAX_SPEED = 0.05, 50.0  # m/s


def _speed(text: str) -> float:
    if not MIN_SPEED <= (speed := number(text)) <= MAX_SPEED:
        raise InputError(f"give a speed from {MIN_SPEED:g} to {MAX_SPEED:g} m/s")
    return speed


def _saved_profile(state_dir: Path, vehicle: str | None, community: str) -> tuple[Path | None, str]:
    """The vehicle's, or the mission's, or the only one; with advice if there is none to take."""
    saved = list(state_dir.glob("*.profile.json"))
    if vehicle or profile_path(state_dir, community) in saved:
        return profile_path(state_dir, vehicle or community), ""
    if len(saved) == 1:
        return saved[0], ""
    return (
        None,
        "choose its profile with --vehicle" if saved else "`calibrate` learns it from a log",
    )


def _write_copy(files: "MissionFiles", behaviour: str | None, target: Path) -> list[str]:
    """Gives the difference."""
    from usv_dnn_supervisor.tools.planning import ready

    if len(files.texts) > 1:
        raise InputError("the helm has several behaviour files; for --write, plan one of them")
    [(path, before)] = files.texts.items()
    ready.refuse_to_replace(target, [path, *([files.mission.path] if files.mission else [])])
    after = ready.made_ready(path, before, behaviour, files.mission_text)
    with writing_in(target.parent):
        target.write_bytes(after.encode(errors="surrogateescape"))
    return list(ready.difference(before, after, path, target))


@click.command()
@click.argument("mission", metavar="MISSION.moos|MISSION.bhv", type=_options.FILE)
@_options.behaviour_option
@_options.current_option
@click.option(
    "--start",
    metavar="X,Y",
    callback=_options.checked(_options.pair),
    help="Where the boat comes from, in metres.  [default: the simulator's start, or 0,0]",
)
@click.option(
    "--speed",
    metavar="M/S",
    callback=_options.checked(_speed),
    help="In place of each behaviour's speed.",
)
@_options.length_option
@_options.profile_option
@click.option("--vehicle", metavar="NAME", help="Whose saved profile, if there are several.")
@_options.state_option
@_options.model_option
@_options.extra_passing_option
@_options.corridor_option
@_options.trim_option
@click.option(
    "--write",
    "copy",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="OUT.bhv",
    help="Also write a copy of the behaviour file that is ready for the supervisor.",
)
@json_option
@report_option
def command(
    mission: Path,
    behaviour: str | None,
    current: tuple[float, float] | None,
    start: tuple[float, float] | None,
    speed: float | None,
    boat_length: float | None,
    profile: Path | None,
    vehicle: str | None,
    state_dir: Path,
    model: str,
    extra_passing: float,
    corridor: float,
    trim: bool,
    copy: Path | None,
    as_json: bool,
    report_file: Path | None,
) -> None:
    """Predict a mission, with its settings and with ours, and find what is wrong with it.

    It is for the boat that `calibrate` has learned, or else for the mission's simulated boat and
    for other boats of its length. The first use compiles the simulator, which takes a while.
    """
    from usv_dnn_supervisor.sim.scenarios.mission_scenario import platform_length
    from usv_dnn_supervisor.supervisor.decision import Supervisor
    from usv_dnn_supervisor.tools.plan import plan_report, totals
    from usv_dnn_supervisor.tools.planning.files import read_files
    from usv_dnn_supervisor.tools.planning.planner import Planner
    from usv_dnn_supervisor.tools.planning.voyages import Setting, Wishes

    files = read_files(mission)
    blocks, moos = files.behaviours.named(behaviour, mission), files.mission
    advice = ""
    if not profile:
        profile, advice = _saved_profile(state_dir, vehicle, moos.community if moos else "")
    known = read_profile(profile) if profile else None
    length = (
        known.length if known else platform_length(moos, USUAL_LENGTH) if moos else USUAL_LENGTH
    )
    setting = Setting.of(files, Wishes(boat_length or length, known, speed, current, start))
    supervisor = Supervisor(model, Permissions(corridor, extra_passing, trim=trim))
    if trim and not supervisor.trim:
        raise InputError(f"the model {model} has no trim.onnx, so it cannot trim")
    difference = _write_copy(files, behaviour, copy) if copy else None

    planner = Planner(setting, supervisor)
    planned = list(planner.plan(blocks))
    east, north = setting.sea.current_east, setting.sea.current_north
    water = f"a current of {east:.3g},{north:.3g} m/s" if east or north else "still water"
    boat = f"the boat in {profile}" if known else f"a boat with no profile ({advice})"
    notes = [f"this is for {boat}, in {water} and with no wind"]
    report = plan_report(f"{mission.name}, planned", planner, planned, notes)
    data = {
        **totals(planned),
        "boat": setting.kind,
        "profile": profile and str(profile),
        "mission": moos and str(moos.path),
        "findings": report.findings,
        "difference": difference,
        "behaviours": [one.as_json() for one in planned] if as_json else [],
    }
    answer(report, data, as_json=as_json, report_file=report_file)
    if copy:
        for line in [] if as_json else ["", *(difference or ["Nothing had to be added."])]:
            echo(line)
        echo(f"Wrote {copy}", err=True)
