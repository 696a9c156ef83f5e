"""The executable `simulated_vessel`: sails the paper's route for ever, behind a MOOSDB."""

import math

import click

from usv_dnn_supervisor.runtime.requirements import how_to_install
from usv_dnn_supervisor.runtime.signals import catch_stop_signals
from usv_dnn_supervisor.tools.demo.mission import paper_scenario

ANNOUNCEMENT = "The simulated vessel's MOOSDB is on 127.0.0.1, port "
LINGER_S = 1.5  # after Ctrl-C, so that the bridge can still restore the helm


@click.command()
@click.option("--time-warp", type=click.FloatRange(0.1, 100), default=1.0, show_default=True)
def main(time_warp: float) -> None:
    """Start a simulated vessel on a free port. It sets off when a supervisor has joined it."""
    try:
        from usv_dnn_supervisor.sim.community.vessel import Vessel
    except ImportError as error:
        raise click.ClickException(how_to_install(error) or str(error)) from error

    with Vessel(paper_scenario(repeats=math.inf), time_warp, trim=True) as vessel:
        stop = catch_stop_signals()
        click.echo(f"{ANNOUNCEMENT}{vessel.port}")
        while not (stop or vessel.wait_for_supervisor(0.2)):
            pass
        vessel.programs.deploy()
        vessel.serve(lambda: bool(stop))
        vessel.idle(LINGER_S)
