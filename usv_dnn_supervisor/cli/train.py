"""`usv-supervisor train`."""

from dataclasses import asdict
from pathlib import Path

import click

from usv_dnn_supervisor.cli._options import dataset_path, effort_option, kind_option, seed_option
from usv_dnn_supervisor.cli._output import echo, json_option, print_json, print_table
from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.report.tables import Table


@click.command()
@kind_option
@seed_option
@click.option(
    "--dataset", "source", type=click.Path(path_type=Path), help="[default: out/datasets/MODEL.npz]"
)
@effort_option
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The model's folder, for `--model` of other commands.  [default: out/models/MODEL]",
)
@json_option
def command(
    model: str, seed: int, source: Path | None, effort: float, out: Path | None, as_json: bool
) -> None:
    """Train the networks on a dataset, and export them as ONNX."""
    from usv_dnn_supervisor.learning.dataset import load_dataset
    from usv_dnn_supervisor.sim.physics.compiled import require_numba

    require_numba()
    path = source or dataset_path(model)
    data, recipe = load_dataset(path)
    if recipe.model != model:
        raise InputError(f"{path} is a dataset for --model {recipe.model}, not {model}")
    from usv_dnn_supervisor.learning.training import train

    folder = out or Path("out", "models", model)
    figures = train(data, recipe, seed, folder, effort)
    if as_json:
        print_json({"directory": str(folder), **asdict(figures)})
    else:
        echo(f"Wrote the networks and their card to {folder}")
        print_table(Table(("figure", "value"), figures.rows()))
