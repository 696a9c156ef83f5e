"""The one pipeline, in its two configurations: from a dataset to a folder with a model in it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.learning.card import Figures, card
from usv_dnn_supervisor.learning.dataset import Dataset, Recipe
from usv_dnn_supervisor.learning.default.level_predictor import PredictorWeights, train_predictor
from usv_dnn_supervisor.learning.default.los_estimator import EstimatorWeights, train_estimator
from usv_dnn_supervisor.learning.default.turns import family_turns
from usv_dnn_supervisor.learning.export import Network, export_error, to_onnx
from usv_dnn_supervisor.learning.layers import Schedule
from usv_dnn_supervisor.learning.paper import networks
from usv_dnn_supervisor.storage import writing_in

MOST_EXPORT_ERROR = 1e-3


class Lap(NamedTuple):
    """One round of the default model's training."""

    boats: float  # sailed first on the DNN-2 so far, as a multiple of those in the dataset
    predictor: Schedule
    estimator: Schedule


LAPS = (
    Lap(0, Schedule(1000, 384, 0.03, 0.05, wide=True), Schedule(1000, 256, 0.002, 0.01)),
    Lap(2, Schedule(2200, 512, 0.02, 0.05, wide=True), Schedule(1200, 512, 0.01, 0.01, wide=True)),
    Lap(3, Schedule(3500, 512, 0.015, 0.05, wide=True), Schedule(1500, 512, 0.01, 0.01, wide=True)),
    Lap(
        6, Schedule(14_000, 512, 0.015, 0.05, wide=True), Schedule(5000, 512, 0.01, 0.01, wide=True)
    ),
)


class Model(NamedTuple):
    """Both networks, and turns that neither has seen."""

    dnn1: Network
    dnn2: Network
    held_out: Dataset
    turns: int  # that it was trained on


def _paper(data: Dataset, _: Recipe, random: np.random.Generator, effort: float) -> Model:
    split = networks.Split.of(data)
    dnn1, dnn2 = networks.train_pair(split, random, effort)
    return Model(dnn1, dnn2, split.test, len(split.training))


def _default(data: Dataset, recipe: Recipe, random: np.random.Generator, effort: float) -> Model:
    """Each lap sails new boats on the DNN-2 so far, to make DNN-1 surest near its plans."""
    training, test = data.holding_out(20)
    predictor = PredictorWeights.new(training, random)
    estimator = EstimatorWeights.new(predictor, random)
    for number, lap in enumerate(LAPS):
        if lap.boats:
            more = replace(recipe, size=round(lap.boats * recipe.size))
            fresh, test = family_turns(more, estimator.policy, number).holding_out(20)
            training = Dataset.joined([training, fresh])
        predictor = train_predictor(predictor, training, lap.predictor.scaled(effort), random)
        estimator = train_estimator(
            estimator, predictor, training, lap.estimator.scaled(effort), random
        )
    return Model(predictor.network(), estimator.network(), test, len(training))


_TRAINERS: dict[str, Callable[[Dataset, Recipe, np.random.Generator, float], Model]] = {
    "paper": _paper,
    "default": _default,
}


def train(data: Dataset, recipe: Recipe, seed: int, out: Path, effort: float = 1.0) -> Figures:
    """Trains both networks, and writes them and their card; `effort` scales the number of steps."""
    counts = data.holding_out(10)[1].trials_by_level
    if not all(counts):
        raise InputError(f"the dataset has too few turns of level {1 + counts.index(0)}: make more")
    with writing_in(out):
        model = _TRAINERS[recipe.model](data, recipe, np.random.default_rng(seed), effort)
        files, errors = {}, []
        for name, network in (("dnn1.onnx", model.dnn1), ("dnn2.onnx", model.dnn2)):
            files[name] = to_onnx(network)
            errors.append(
                export_error(network, files[name], model.held_out.inputs(network.inputs)[:, 0])
            )
        if not np.max(errors) <= MOST_EXPORT_ERROR:
            raise InputError(
                f"training failed: the exported networks are off by {np.max(errors):g}"
            )
        figures = Figures.of(model.dnn1, model.held_out, model.turns, max(errors))
        files["README.md"] = card(recipe, seed, effort, model.dnn1, model.dnn2, figures).encode()
        for name, contents in files.items():
            (out / f"{name}.part").write_bytes(contents)
        for name in files:
            (out / f"{name}.part").replace(out / name)
    return figures
