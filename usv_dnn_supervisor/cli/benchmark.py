"""`usv-supervisor benchmark`."""

from pathlib import Path

import click

from usv_dnn_supervisor.cli._options import (
    corridor_option,
    effort_option,
    extra_passing_option,
    model_option,
    out_option,
)
from usv_dnn_supervisor.cli._output import echo, json_option, json_text, print_json, print_table
from usv_dnn_supervisor.guidance.envelope import Permissions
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
@corridor_option
@click.option(
    "--voyages",
    type=click.IntRange(0, 100_000),
    help="In each hard condition; 0 leaves that table out.  [default: 1000, or 0 with --hull]",
)
@click.option(
    "--validation",
    is_flag=True,
    help="Sail other boats and routes than the test set's. Choose between models on these.",
)
@json_option
def command(
    model: str,
    hulls: tuple[str, ...],
    effort: float,
    out: Path,
    extra_passing: float,
    corridor: float,
    voyages: int | None,
    validation: bool,
    as_json: bool,
) -> None:
    """Measure the models against tuned rivals, on boats that they have never seen."""
    from usv_dnn_supervisor.benchmark.cases import benchmark_boats, cases, validation_boats
    from usv_dnn_supervisor.benchmark.contest import Contest
    from usv_dnn_supervisor.benchmark.harm import VOYAGES, harm_table
    from usv_dnn_supervisor.benchmark.summary import summarise
    from usv_dnn_supervisor.benchmark.tables import plot, tables
    from usv_dnn_supervisor.sim.physics.compiled import require_numba
    from usv_dnn_supervisor.sim.scenarios.hull_files import load_boat
    from usv_dnn_supervisor.supervisor.decision import Supervisor

    require_numba()
    purpose, usual = ("validation", validation_boats) if validation else ("test", benchmark_boats)
    boats = [load_boat(hull) for hull in hulls] or usual()
    supervisor = Supervisor(model, Permissions(corridor, extra_passing))
    count = VOYAGES * (not hulls) if voyages is None else voyages
    with writing_in(out):
        contest = Contest(cases(boats, purpose), supervisor)
        contest.sail_all(effort)
        summary = summarise(contest)
        summary["hard_conditions"] = harm_table(supervisor, count, purpose) if count else {}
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
