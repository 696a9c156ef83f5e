"""`usv-supervisor hull`."""

import contextlib

import click

from usv_dnn_supervisor.cli._options import checked, current_option, pair
from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.moos.text import number
from usv_dnn_supervisor.runtime.parameters import SPECS


@click.command()
@click.argument("hull", metavar="NAME|FILE")
@click.option(
    "--moos-port",
    metavar="INTEGER",
    required=True,
    callback=checked(SPECS["moos_port"].parse),
    help="Of a MOOSDB on this computer.",
)
@click.option(
    "--start",
    metavar="E,N",
    default="0,0",
    callback=checked(pair),
    help="In metres.  [default: 0,0]",
)
@click.option(
    "--heading",
    metavar="DEGREES",
    default="0",
    callback=checked(number),
    help="At the start.  [default: 0]",
)
@current_option
def command(
    hull: str,
    moos_port: int,
    start: tuple[float, float],
    heading: float,
    current: tuple[float, float] | None,
) -> None:
    """Sail one of our hulls under a real MOOS-IvP helm, in place of uSimMarine.

    It takes DESIRED_RUDDER and DESIRED_THRUST, and posts NAV_*, until Ctrl-C. It stops if any other
    program posts NAV_X, so it cannot mislead a real boat's helm.
    """
    from usv_dnn_supervisor.moos.compass import yaw_of
    from usv_dnn_supervisor.moos.protocol.socket_client import SocketClient
    from usv_dnn_supervisor.sim.community.guest_hull import NAME, GuestHull
    from usv_dnn_supervisor.sim.community.moosdb import HOST
    from usv_dnn_supervisor.sim.scenarios.hull_files import load_boat
    from usv_dnn_supervisor.sim.scenarios.scenario import Sea, Start

    boat, speed = load_boat(hull)
    gains = boat.autopilot
    click.echo(
        f"At {speed:g} m/s, pMarinePID suits it with yaw_pid_kp = {gains.kp:.2f}, "
        f"yaw_pid_kd = {gains.kd:.2f} and speed_factor = {gains.speed_factor:.1f}."
    )
    guest = GuestHull(boat, Start(*start, yaw_of(heading)), Sea(*(current or ())))
    try:
        with contextlib.closing(SocketClient(HOST, moos_port, NAME)) as client:
            click.echo(f"{hull} is afloat in {client.community!r}; Ctrl-C ends it", err=True)
            with contextlib.suppress(KeyboardInterrupt):
                guest.run(client)
    except OSError as error:
        raise InputError(f"the MOOSDB on port {moos_port}: {error.strerror or error}") from error
