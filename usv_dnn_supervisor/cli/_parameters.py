"""The nodes' parameters as command-line options."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.runtime.parameters import SPECS, ParameterSpec

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _parse(_: click.Context, option: click.Parameter, text: str | None) -> Any:
    try:
        return None if text is None else SPECS[str(option.name)].parse(text)
    except InputError as error:
        raise click.UsageError(str(error)) from error


def _option(spec: ParameterSpec) -> Any:
    names = {float: "NUMBER", int: "INTEGER", bool: "true|false", str: "TEXT"}
    bare: dict[str, Any] = {"is_flag": False, "flag_value": "true"} if spec.kind is bool else {}
    return click.option(
        f"--{spec.name.replace('_', '-')}",
        metavar="|".join(spec.choices) or names[spec.kind],
        help=spec.description + (f"  [default: {spec.shown}]" if spec.shown else ""),
        callback=_parse,
        **bare,
    )


def parameter_options(command: _Command) -> _Command:
    """Adds an option for each parameter, `None` unless given, and those of the launch files."""
    options = [
        *map(_option, SPECS.values()),
        click.option("--namespace", default="", help="The ROS namespace: one for each boat."),
        click.option(
            "--params-file",
            type=click.Path(dir_okay=False, path_type=Path),
            help="A ROS parameter file. Options override it.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def chosen(options: dict[str, Any], params_file: Path | None, namespace: str) -> dict[str, Any]:
    """The parameters that the user has set, in the file and then on the command line."""
    from usv_dnn_supervisor.runtime.params_file import read_params_file

    from_file = read_params_file(params_file, namespace) if params_file else {}
    return from_file | {name: value for name, value in options.items() if value is not None}
