"""`usv-supervisor reproduce`."""

from pathlib import Path

import click

from usv_dnn_supervisor.cli._options import effort_option, out_option
from usv_dnn_supervisor.cli._output import echo, json_option, json_text, print_json, print_table
from usv_dnn_supervisor.cli.dataset import SIZES
from usv_dnn_supervisor.storage import writing_in

LEAST_TURNS = 2000  # with fewer, the held-out turns may lack the rarest level
MOST_SEEDS = 20


@click.command()
@click.option(
    "--seeds",
    type=click.IntRange(2, MOST_SEEDS),
    default=5,
    show_default=True,
    help="How many times each network is trained.",
)
@effort_option
@out_option("reproduce", "results.json and the figures")
@json_option
def command(seeds: int, effort: float, out: Path, as_json: bool) -> None:
    """Make the paper's tables and figures from our data, beside its numbers.

    It sails the dataset of `dataset --model paper` itself; an effort below 1 also makes it smaller.
    """
    from usv_dnn_supervisor.learning.dataset import Recipe
    from usv_dnn_supervisor.learning.paper.reproduction.figures import draw
    from usv_dnn_supervisor.learning.paper.reproduction.study import run_study
    from usv_dnn_supervisor.learning.paper.reproduction.summary import summarise, tables
    from usv_dnn_supervisor.learning.paper.turns import paper_turns
    from usv_dnn_supervisor.sim.physics.compiled import require_numba
    from usv_dnn_supervisor.tools.demo.mission import paper_scenario

    require_numba()
    turns = max(round(min(effort, 1) * SIZES["paper"]), LEAST_TURNS)
    with writing_in(out):
        data = paper_turns(Recipe("paper", 0, turns))
        study = run_study(data, paper_scenario(), range(seeds), effort)
        summary = {"turns": turns, **summarise(study)}
        (out / "results.json").write_text(json_text(summary), encoding="utf-8")
        files = [out / "results.json", *draw(study, out)]
    if as_json:
        print_json(summary)
        return
    echo(
        f"{turns:,} simulated turns. Each network is the best of {summary['starts']} starts, "
        f"after {summary['steps']:,} steps."
    )
    echo(f"A cell reads: mean ± standard deviation over {seeds} seeds (the paper's figure).")
    for table in tables(summary):
        print_table(table)
    echo(f"Wrote {', '.join(map(str, files))}", err=True)
