"""`usv-supervisor dataset`."""

from pathlib import Path

import click

from usv_dnn_supervisor.cli._options import dataset_path, kind_option, seed_option
from usv_dnn_supervisor.cli._output import echo, json_option, print_json

SIZES = {"default": 2000, "paper": 20_000}
MAX_SIZE = 1_000_000


@click.command()
@kind_option
@seed_option
@click.option(
    "--size",
    type=click.IntRange(1, MAX_SIZE),
    help=f"Boats for `default` ({SIZES['default']}), or turns for `paper` ({SIZES['paper']}).",
)
@click.option(
    "--hull",
    "hulls",
    multiple=True,
    metavar="NAME|FILE",
    help="A hull file whose boat is mixed into the family. May be repeated.",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="[default: out/datasets/MODEL.npz]",
)
@json_option
def command(
    model: str, seed: int, size: int | None, hulls: tuple[str, ...], out: Path | None, as_json: bool
) -> None:
    """Sail turns in the simulator and label them, for `train`."""
    if hulls and model == "paper":
        raise click.UsageError("--hull is for --model default; the paper's model knows one boat")
    from usv_dnn_supervisor.guidance.measures import LEVELS
    from usv_dnn_supervisor.learning.dataset import Recipe, save_dataset
    from usv_dnn_supervisor.learning.default.turns import family_turns
    from usv_dnn_supervisor.learning.paper.turns import paper_turns
    from usv_dnn_supervisor.sim.physics.compiled import require_numba

    require_numba()
    recipe = Recipe(model, seed, size or SIZES[model], hulls)
    data = paper_turns(recipe) if model == "paper" else family_turns(recipe)
    path = out or dataset_path(model)
    save_dataset(data, recipe, path)
    counts = data.trials_by_level
    if as_json:
        print_json({"file": str(path), "turns": len(data), "trials_by_level": counts})
    else:
        echo(f"Wrote {path}: {len(data):,} turns, each sailed on {data.plans.shape[1]} plans.")
        echo(f"Trials at levels 1 to {LEVELS}: {', '.join(f'{count:,}' for count in counts)}")
