"""`usv-supervisor benchmark`."""

from pathlib import Path

import click

from usv_dnn_supervisor.cli._options import (
    effort_option,
    extra_passing_option,
    model_option,
    out_option,
)
from usv_dnn_supervisor.cli._output import echo, json_option, json_text, print_json, print_table
from usv_dnn_supervisor.storage import writing_in


@click.command()
@model_option
@click.option(
    "--hull",
    "hulls",
    multiple=True,
    metavar="NAME|FILE",
    help="Sail this hull in place of the test boats. May be repeated.",
)
@effort_option
@out_option("benchmark", "results.json and benchmark.svg")
@extra_passing_option
@json_option
def command(
    model: str,
    hulls: tuple[str, ...],
    effort: float,
    out: Path,
    extra_passing: float,
    as_json: bool,
) -> None:
    """Measure the models against tuned rivals, on boats that they have never seen."""
    from usv_dnn_supervisor.benchmark.cases import benchmark_boats, cases
    from usv_dnn_supervisor.benchmark.contest import hold_contest
    from usv_dnn_supervisor.benchmark.summary import summarise
    from usv_dnn_supervisor.benchmark.tables import plot, tables
    from usv_dnn_supervisor.sim.scenarios.hull_files import load_boat
    from usv_dnn_supervisor.supervisor.decision import Supervisor

    boats = [load_boat(hull) for hull in hulls] or benchmark_boats()
    with writing_in(out):
        summary = summarise(hold_contest(cases(boats), Supervisor(model, extra_passing), effort))
        (out / "results.json").write_text(json_text(summary), encoding="utf-8")
        plot(summary, out / "benchmark.svg")
    if as_json:
        print_json(summary)
        return
    echo(
        f"{summary['voyages']} simulated voyages, of which {summary['unfinished_on_stock']} do not "
        "finish on the stock settings and are left out."
    )
    echo(f"The mean error on the stock settings is {summary['stock_mean_error_m']:.2f} m.")
    for table in tables(summary):
        print_table(table)
    echo(f"Wrote {out / 'results.json'} and {out / 'benchmark.svg'}", err=True)
