"""What the commands that make and measure models share."""

from pathlib import Path

import click

model_option = click.option(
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
