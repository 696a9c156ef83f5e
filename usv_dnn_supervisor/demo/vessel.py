"""The executable `simulated_vessel`: sails the paper's route for ever, behind a MOOSDB."""

import math
import signal
import sys

import click

from usv_dnn_supervisor.demo.mission import paper_scenario
from usv_dnn_supervisor.nodes.requirements import how_to_install

ANNOUNCEMENT = "The simulated vessel's MOOSDB is on 127.0.0.1, port "
WAIT_S = 20.0


@click.command()
@click.option("--time-warp", type=click.FloatRange(0.1, 100), default=1.0, show_default=True)
def main(time_warp: float) -> None:
    """Start a simulated vessel on a free port. It sets off when a supervisor has joined it."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(0))
    try:
        from usv_dnn_supervisor.sim.vessel import Vessel
    except ImportError as error:
        raise click.ClickException(how_to_install(error) or str(error)) from error

    with Vessel(paper_scenario(repeats=math.inf), time_warp) as vessel:
        click.echo(f"{ANNOUNCEMENT}{vessel.port}")
        vessel.wait_for_supervisor(WAIT_S)
        vessel.programs.deploy()
        vessel.idle(math.inf)
