"""Trains the default model in laps. Each sails new boats under the networks so far."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.learning.dataset import Dataset, Recipe
from usv_dnn_supervisor.learning.default.level_predictor import PredictorWeights, train_predictor
from usv_dnn_supervisor.learning.default.los_estimator import (
    EstimatorWeights,
    Prices,
    train_estimator,
)
from usv_dnn_supervisor.learning.default.reader import inputs_of, ranges_of
from usv_dnn_supervisor.learning.default.trim_rounds import Learner
from usv_dnn_supervisor.learning.default.trim_training import Stage, new_learner, train_trim
from usv_dnn_supervisor.learning.default.turns import family_turns
from usv_dnn_supervisor.learning.export import Network, files_of, to_onnx
from usv_dnn_supervisor.learning.layers import Schedule
from usv_dnn_supervisor.supervisor.situation import columns

HELD_OUT = 20  # one boat in so many


class Lap(NamedTuple):
    """What is done, in this order."""

    trim: Stage | None
    boats: float  # whose turns are labelled, as a multiple of those in the dataset
    predictor: Schedule
    estimator: Schedule


def _wide(steps: int, batch: int, rate: float, decay: float) -> Schedule:
    return Schedule(steps, batch, rate, decay, wide=True)


LAPS = (
    Lap(None, 0, _wide(800, 384, 0.03, 0.15), Schedule(600, 256, 0.002, 0.01)),
    Lap(
        Stage(80, (8e-3, 4e-3), (0.6, 0.55)),
        2,
        _wide(1500, 512, 0.02, 0.2),
        _wide(800, 384, 0.01, 0.01),
    ),
    Lap(
        Stage(150, (5e-3, 2e-3), (0.55, 0.4)),
        3,
        _wide(2500, 640, 0.015, 0.2),
        _wide(1200, 384, 0.01, 0.01),
    ),
    Lap(
        Stage(170, (3e-3, 1e-4), (0.4, 0.18)),
        6,
        _wide(3500, 768, 0.015, 0.15),
        _wide(1500, 384, 0.01, 0.01),
    ),
    Lap(None, 8, _wide(9000, 768, 0.012, 0.1), _wide(4000, 512, 0.01, 0.01)),
)


class Progress(NamedTuple):
    """The three networks in training, and the turns so far."""

    predictor: PredictorWeights
    estimator: EstimatorWeights
    learner: Learner
    training: Dataset
    held_out: Dataset

    @classmethod
    def new(cls, data: Dataset, recipe: Recipe, random: np.random.Generator) -> "Progress":
        """Untrained.

        A dataset of an earlier release lacks some inputs. Its recipe is then sailed again, and its
        turns get the usual value of each input that they lack.
        """
        if np.isnan(data.situations).any():
            fresh = family_turns(recipe)
            usual = np.median(fresh.situations, axis=0)
            filled = np.where(np.isnan(data.situations), usual, data.situations)
            data = Dataset.joined([replace(data, situations=filled), fresh])
        predictor = PredictorWeights.new(data, random)
        learner = new_learner(recipe, random)
        estimator = EstimatorWeights.new(predictor, random)
        return cls(predictor, estimator, learner, *data.holding_out(HELD_OUT))

    def networks(self) -> dict[str, Network]:
        """By the names of their files."""
        ranges = ranges_of(inputs_of(self.training.situations))
        return {
            "dnn1": self.predictor.network(ranges),
            "dnn2": self.estimator.network(ranges),
            "trim": self.learner.trim.network(),
        }

    def after_lap(self, number: int, recipe: Recipe, effort: float, seed: int) -> "Progress":
        """One lap further."""
        lap, (predictor, estimator, learner, training, held_out) = LAPS[number], self
        random = np.random.default_rng([seed, number])
        if lap.trim:
            dnn2 = to_onnx(self.networks()["dnn2"])
            learner = train_trim(learner, dnn2, recipe, lap.trim.scaled(effort), random)
            # What an earlier trim network did is no guide to this one.
            training = training[columns(training.situations).may_trim == 0]
        if lap.boats:
            files = files_of(self._replace(learner=learner).networks())
            more = replace(recipe, size=round(lap.boats * recipe.size))
            fresh, held_out = family_turns(more, files, number).holding_out(HELD_OUT)
            training = Dataset.joined([training, fresh])
        predictor = train_predictor(predictor, training, lap.predictor.scaled(effort), random)
        schedule = lap.estimator.scaled(effort)
        random = np.random.default_rng([seed, number, 2])
        estimator = train_estimator(estimator, predictor, training, schedule, Prices(), random)
        return Progress(predictor, estimator, learner, training, held_out)
