"""The arguments and options that the commands share."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.moos.text import number
from usv_dnn_supervisor.runtime.parameters import SPECS, USUAL_LENGTH, Parameters

kind_option = click.option(
    "--model",
    type=click.Choice(["default", "paper"], case_sensitive=False),
    default="default",
    show_default=True,
    help="Our networks for any boat, or the paper's for its one.",
)
seed_option = click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
effort_option = click.option(
    "--effort",
    type=click.FloatRange(0.001, 100),
    default=1.0,
    show_default=True,
    help="A factor on the number of steps of training or of search.",
)


def dataset_path(model: str) -> Path:
    """Where `dataset` writes and `train` reads, unless told otherwise."""
    return Path("out", "datasets", f"{model}.npz")


MAX_CURRENT = 10.0  # m/s
FILE = click.Path(path_type=Path, readable=False)  # its reader says what is wrong with it


def checked(parse: Callable[[str], Any], unset: Any = None) -> Callable[..., Any]:
    """A callback that reads an option's text, and reports a bad one as bad usage."""

    def callback(_context: click.Context, _parameter: click.Parameter, text: str | None) -> Any:
        try:
            return unset if text is None else parse(text)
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
behaviour_option = click.option("--behaviour", metavar="NAME", help="Only this waypoint behaviour.")
profile_option = click.option(
    "--profile", type=FILE, metavar="FILE", help="A boat profile, as `calibrate` saves it."
)


def pair(text: str) -> tuple[float, float]:
    """Two numbers, east and north."""
    if text.count(",") != 1:
        raise InputError("give two numbers, east and north, such as 0.3,-0.1")
    east, north = map(number, text.split(","))
    return east, north


def _current(text: str) -> tuple[float, float]:
    if math.hypot(*pair(text)) > MAX_CURRENT:
        raise InputError(f"the current may be {MAX_CURRENT:g} m/s at most")
    return pair(text)


current_option = click.option(
    "--current",
    metavar="E,N",
    callback=checked(_current),
    help="Where the water flows to, in m/s east and north.",
)
state_option = click.option(
    "--state-dir",
    metavar="DIR",
    default="",
    callback=checked(lambda text: Parameters(state_dir=text).state_path),
    help="Where the boats' profiles are.  [default: ~/.local/state/usv_dnn_supervisor]",
)
model_option = click.option(
    "--model", default="default", metavar="default|paper|DIR", help="The networks that predict."
)


extra_passing_option = click.option(
    "--extra-passing",
    metavar="M",
    default="0",
    callback=checked(SPECS["extra_passing"].parse),
    help=SPECS["extra_passing"].description,
)


corridor_option = click.option(
    "--corridor",
    metavar="M",
    callback=checked(SPECS["corridor"].parse, unset=math.nan),
    help=SPECS["corridor"].description,
)
trim_option = click.option(
    "--trim", is_flag=True, help="Trim the heading too, as if the mission had the trim block."
)


def out_option(name: str, holds: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """The folder for a command's files: `out/NAME` unless another is given."""
    folder = click.Path(file_okay=False, path_type=Path)
    return click.option(
        "--out",
        type=folder,
        default=Path("out", name),
        show_default=True,
        help=f"Where {holds} go.",
    )
