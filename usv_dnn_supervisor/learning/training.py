"""The one pipeline, in its two configurations: from a dataset to a folder with a model in it."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.learning.card import Figures, card
from usv_dnn_supervisor.learning.dataset import Dataset, Recipe
from usv_dnn_supervisor.learning.default.laps import LAPS, Progress
from usv_dnn_supervisor.learning.export import Network, export_error, files_of
from usv_dnn_supervisor.learning.paper import networks
from usv_dnn_supervisor.storage import writing_in

MOST_EXPORT_ERROR = 1e-3


class Model(NamedTuple):
    """The networks by the names of their files, and turns that none has seen."""

    networks: dict[str, Network]
    held_out: Dataset
    turns: int  # that it was trained on


def _paper(data: Dataset, _: Recipe, random: np.random.Generator, effort: float) -> Model:
    split = networks.Split.of(data)
    dnn1, dnn2 = networks.train_pair(split, random, effort)
    return Model({"dnn1": dnn1, "dnn2": dnn2}, split.test, len(split.training))


def _default(data: Dataset, recipe: Recipe, random: np.random.Generator, effort: float) -> Model:
    progress = Progress.new(data, recipe, random)
    seed = int(random.integers(2**63))
    for number in range(len(LAPS)):
        progress = progress.after_lap(number, recipe, effort, seed)
    return Model(progress.networks(), progress.held_out, len(progress.training))


_TRAINERS: dict[str, Callable[[Dataset, Recipe, np.random.Generator, float], Model]] = {
    "paper": _paper,
    "default": _default,
}


def train(data: Dataset, recipe: Recipe, seed: int, out: Path, effort: float = 1.0) -> Figures:
    """Trains the networks, and writes them and their card; `effort` scales the number of steps."""
    counts = data.holding_out(10)[1].trials_by_level
    if not all(counts):
        raise InputError(f"the dataset has too few turns of level {1 + counts.index(0)}: make more")
    with writing_in(out):
        model = _TRAINERS[recipe.model](data, recipe, np.random.default_rng(seed), effort)
        files = dict(files_of(model.networks))
        errors = [
            export_error(network, contents, model.held_out.inputs(network.inputs)[:, 0])
            for network, contents in zip(model.networks.values(), files.values(), strict=True)
        ]
        if not np.max(errors) <= MOST_EXPORT_ERROR:
            raise InputError(
                f"training failed: the exported networks are off by {np.max(errors):g}"
            )
        figures = Figures.of(model.networks["dnn1"], model.held_out, model.turns, max(errors))
        files["README.md"] = card(recipe, seed, effort, model.networks, figures).encode()
        for name, contents in files.items():
            (out / f"{name}.part").write_bytes(contents)
        for name in files:
            (out / f"{name}.part").replace(out / name)
        if "trim" not in model.networks:
            (out / "trim.onnx").unlink(missing_ok=True)  # it belongs to the model that was here
    return figures
