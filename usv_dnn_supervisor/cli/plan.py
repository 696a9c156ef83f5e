"""`usv-supervisor plan`."""

from pathlib import Path

import click

from usv_dnn_supervisor.cli import _options
from usv_dnn_supervisor.cli._output import answer, json_option, report_option
from usv_dnn_supervisor.estimation.profile import profile_path, read_profile
from usv_dnn_supervisor.guidance.envelope import Permissions
from usv_dnn_supervisor.moos.files.bhv import read_bhv
from usv_dnn_supervisor.runtime.parameters import USUAL_LENGTH


def _saved_profile(state_dir: Path, vehicle: str | None) -> tuple[Path | None, str]:
    """The vehicle's, or else the only one there is; with advice if there is none to take."""
    saved = (
        [profile_path(state_dir, vehicle)] if vehicle else list(state_dir.glob("*.profile.json"))
    )
    if len(saved) == 1:
        return saved[0], ""
    learn = "`calibrate` learns it from a log"
    return None, "choose its profile with --vehicle" if saved else learn


@click.command()
@click.argument("mission", metavar="MISSION.bhv", type=_options.FILE)
@_options.behaviour_option
@_options.current_option
@click.option(
    "--start",
    metavar="X,Y",
    callback=_options.checked(_options.pair),
    help="Where the boat comes from, in metres.  [default: 0,0]",
)
@_options.length_option
@_options.profile_option
@click.option("--vehicle", metavar="NAME", help="Whose saved profile, if there are several.")
@_options.state_option
@_options.model_option
@_options.extra_passing_option
@_options.corridor_option
@json_option
@report_option
def command(
    mission: Path,
    behaviour: str | None,
    current: tuple[float, float] | None,
    start: tuple[float, float] | None,
    boat_length: float | None,
    profile: Path | None,
    vehicle: str | None,
    state_dir: Path,
    model: str,
    extra_passing: float,
    corridor: float,
    as_json: bool,
    report_file: Path | None,
) -> None:
    """Predict each turn of a mission, with its settings and with ours.

    It is for the boat that `calibrate` has learned, or else for a usual boat of its length.
    """
    from usv_dnn_supervisor.supervisor.decision import Supervisor
    from usv_dnn_supervisor.tools.plan import overall_errors, plan_behaviour, plan_report, state_for

    blocks = read_bhv(mission).named(behaviour, mission)
    profile, advice = (profile, "") if profile else _saved_profile(state_dir, vehicle)
    known = read_profile(profile) if profile else None
    length = boat_length or (known.length if known else USUAL_LENGTH)
    state = state_for(length, known, current or (0, 0))

    supervisor = Supervisor(model, Permissions(corridor, extra_passing))
    outlooks = [
        plan_behaviour(block.behaviour, start or (0, 0), state, supervisor) for block in blocks
    ]
    boat = f"the boat in {profile}" if known else f"a usual boat of {length:g} m ({advice})"
    water = "a current of {:g},{:g} m/s".format(*current) if current else "still water"
    report = plan_report(f"{mission.name}, planned", outlooks, [f"this is for {boat}, in {water}"])
    data = {
        **dict(zip(("mean_error_m", "supervised_error_m"), overall_errors(outlooks), strict=True)),
        "profile": profile and str(profile),
        "behaviours": [one.as_json() for one in outlooks],
    }
    answer(report, data, as_json=as_json, report_file=report_file)
