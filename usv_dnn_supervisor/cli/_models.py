"""What `dataset` and `train` share."""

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


def dataset_path(model: str) -> Path:
    """Where `dataset` writes and `train` reads, unless told otherwise."""
    return Path("out", "datasets", f"{model}.npz")
