"""`usv-supervisor simulate`."""

from dataclasses import replace
from pathlib import Path

import click

from usv_dnn_supervisor.cli import _options
from usv_dnn_supervisor.cli._output import answer, echo, json_option, report_option
from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.envelope import Permissions
from usv_dnn_supervisor.runtime.parameters import USUAL_LENGTH


@click.command()
@click.argument("mission", metavar="MISSION.moos", type=_options.FILE)
@_options.current_option
@click.option(
    "--supervisor",
    metavar="off|default|paper|DIR",
    help="Sail a second time, under this model.  [default: off]",
)
@_options.behaviour_option
@click.option(
    "--bhv", type=_options.FILE, metavar="FILE", help="In place of the helm's behaviour file."
)
@click.option("--hull", metavar="NAME|FILE", help="One of our hulls, in place of uSimMarine.")
@_options.length_option
@_options.profile_option
@click.option("--alog", type=_options.FILE, metavar="FILE", help="Also write the voyage as a log.")
@_options.extra_passing_option
@_options.corridor_option
@_options.trim_option
@json_option
@report_option
def command(
    mission: Path,
    current: tuple[float, float] | None,
    supervisor: str | None,
    behaviour: str | None,
    bhv: Path | None,
    hull: str | None,
    boat_length: float | None,
    profile: Path | None,
    alog: Path | None,
    extra_passing: float,
    corridor: float,
    trim: bool,
    as_json: bool,
    report_file: Path | None,
) -> None:
    """Sail your own mission in our simulator.

    The first use compiles the simulator, which takes a while.
    """
    from usv_dnn_supervisor.estimation.profile import read_profile
    from usv_dnn_supervisor.sim.scenarios.hull_files import load_boat
    from usv_dnn_supervisor.sim.scenarios.mission_scenario import mission_scenario
    from usv_dnn_supervisor.sim.scenarios.scenario import Sea

    known = read_profile(profile) if profile else None
    read = mission_scenario(
        mission, USUAL_LENGTH, behaviour, load_boat(hull)[0] if hull else None, bhv
    )
    scenario = read.scenario
    length = boat_length or (known.length if known else scenario.boat.length)
    sea = Sea(*current) if current else scenario.sea
    scenario = replace(scenario, boat=replace(scenario.boat, length=length), sea=sea)
    model = None
    supervisor = supervisor or ("default" if trim else "off")
    if trim and supervisor.lower() == "off":
        raise click.UsageError("--trim needs a supervisor")
    if supervisor.lower() != "off":
        from usv_dnn_supervisor.supervisor.decision import Supervisor

        model = Supervisor(
            supervisor, Permissions(corridor, extra_passing, trim=trim or read.trims)
        )
        if trim and not model.trim:
            raise InputError(f"the model {supervisor} has no trim.onnx, so it cannot trim")

    from usv_dnn_supervisor.sim.community.log_writer import write_alog
    from usv_dnn_supervisor.tools.simulate import simulate

    simulation = simulate(replace(read, scenario=scenario), model, known)
    if alog:
        write_alog(alog, simulation.scenario, simulation.result)
    answer(simulation.report, simulation.data, as_json=as_json, report_file=report_file)
    if alog:
        echo(f"Wrote {alog}", err=True)
