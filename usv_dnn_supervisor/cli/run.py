"""`usv-supervisor run`: vessel.launch.py without `ros2 launch`."""

import time
from itertools import pairwise
from pathlib import Path
from typing import Any

import click

from usv_dnn_supervisor.cli._parameters import chosen, parameter_options
from usv_dnn_supervisor.runtime.launcher import Launcher, ros_arguments
from usv_dnn_supervisor.runtime.requirements import require_ros
from usv_dnn_supervisor.runtime.signals import catch_stop_signals


class _PaysItsDebts(click.Command):
    """Whatever keeps the supervisor from starting, a helm that it left retuned is restored."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        typed = list(args)
        try:
            return super().parse_args(ctx, args)
        except click.UsageError:
            words = [part for word in typed for part in word.split("=", word.startswith("--"))]
            _pay({key[2:].replace("-", "_"): value for key, value in pairwise(words)})
            raise

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (Exception, SystemExit):
            _pay(ctx.params)
            raise


def _pay(given: dict[str, Any]) -> None:
    from usv_dnn_supervisor.runtime.debts import pay_debts

    pay_debts(given)


@click.command(cls=_PaysItsDebts)
@parameter_options
@click.option("--log-level", type=click.Choice(["debug", "info", "warn", "error"]), default="info")
def command(namespace: str, params_file: Path | None, log_level: str, **options: Any) -> None:
    """Supervise a boat, beside its MOOSDB.

    In shadow mode, the default, it only shows what it would do. Ctrl-C puts the mission's own
    settings back.
    """
    require_ros()
    arguments = ros_arguments(chosen(options, params_file, namespace), namespace, log_level)
    stop = catch_stop_signals()
    with Launcher(arguments) as nodes:
        while not stop:
            if not nodes.tend():
                raise SystemExit(nodes.exit_status)
            time.sleep(0.2)
