"""The arguments and options that the operator's tools share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from usv_dnn_supervisor.guidance.errors import InputError
from usv_dnn_supervisor.nodes.parameters import SPECS, USUAL_LENGTH

FILE = click.Path(path_type=Path, readable=False)  # its reader says what is wrong with it


def checked(parse: Callable[[str], Any]) -> Callable[[click.Context, click.Parameter, Any], Any]:
    """A callback that reads an option's text, and reports a bad one as bad usage."""

    def callback(_context: click.Context, _parameter: click.Parameter, text: str | None) -> Any:
        try:
            return None if text is None else parse(text)
        except InputError as error:
            raise click.BadParameter(str(error)) from None

    return callback


logs_argument = click.argument("logs", metavar="LOG.alog...", nargs=-1, required=True, type=FILE)
bhv_option = click.option(
    "--bhv", type=FILE, metavar="FILE", help="The behaviour file, for a log that lacks the route."
)
length_option = click.option(
    "--boat-length",
    metavar="M",
    callback=checked(SPECS["boat_length"].parse),
    help=f"In metres, the scale of the levels. If unset, a profile's, or else {USUAL_LENGTH:g}.",
)
