"""`usv-supervisor NAME` runs `command` of the module NAME in this package, and imports no other."""

import ast
import importlib
from pathlib import Path
from typing import Any

import click

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.runtime.requirements import how_to_install

_HERE = Path(__file__).parent


def _summary(name: str) -> str:
    """The first line of a command's help, read from its source because importing it is slow."""
    for statement in ast.parse((_HERE / f"{name}.py").read_bytes()).body:
        if isinstance(statement, ast.FunctionDef) and statement.name == "command":
            return (ast.get_docstring(statement) or "").partition("\n")[0]
    return ""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:  # noqa: ARG002
        return sorted(path.stem for path in _HERE.glob("[!_]*.py"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, _summary(name)) for name in self.list_commands(ctx)])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except ImportError as error:
            if advice := how_to_install(error):
                raise click.ClickException(advice) from error
            raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="usv_dnn_supervisor")
def main() -> None:
    """Predict how a MOOS-IvP boat will track each turn, and retune its helm."""
