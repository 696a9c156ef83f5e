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
from usv_dnn_supervisor.learning.default.trim_training import Learner, train_trim
from usv_dnn_supervisor.learning.default.turns import Policy, family_turns
from usv_dnn_supervisor.learning.export import Network, as_supervisor
from usv_dnn_supervisor.learning.layers import Schedule
from usv_dnn_supervisor.supervisor import gate
from usv_dnn_supervisor.supervisor.situation import columns

HELD_OUT = 20  # one boat in so many


class Lap(NamedTuple):
    """What is done, in this order."""

    trim_rounds: int
    trim_rates: tuple[float, float]  # of learning, in the first round and in the last
    boats: float  # whose turns are labelled, as a multiple of those in the dataset
    predictor: Schedule
    estimator: Schedule
    prices: Prices = Prices()  # that DNN-2 pays


def _wide(steps: int, batch: int, rate: float, decay: float) -> Schedule:
    return Schedule(steps, batch, rate, decay, wide=True)


# The earlier laps are bolder, so that DNN-1 learns of plans on both sides of the last ones.
LAST_PRICES = Prices(
    free_rudder=0.35,
    excess_rudder=0.6,
    free_peak=-0.08,
    excess_peak=0.4,
    cut_risk=4.0,
    pass_risk=3.0,
    beyond_gate=0.1,
)
LAPS = (
    Lap(0, (0, 0), 0, _wide(800, 384, 0.03, 0.1), Schedule(600, 256, 0.002, 0.01)),
    Lap(50, (1e-3, 7e-4), 2, _wide(1500, 512, 0.02, 0.1), _wide(800, 384, 0.01, 0.01)),
    Lap(130, (7e-4, 4e-5), 4, _wide(2000, 640, 0.015, 0.1), _wide(1200, 512, 0.01, 0.01)),
    Lap(0, (0, 0), 8, _wide(6500, 1024, 0.012, 0.07), _wide(3000, 512, 0.01, 0.01), LAST_PRICES),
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
        learner = Learner.new(recipe, random)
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
        if lap.trim_rounds:
            wishes = as_supervisor(**self.networks()).estimator.wishes
            rates = np.linspace(*lap.trim_rates, max(round(effort * lap.trim_rounds), 1)).tolist()
            learner = train_trim(
                learner, lambda turns: gate.unchecked(turns, wishes(turns)), recipe, rates, random
            )
            # What an earlier trim network did is no guide to this one.
            training = training[columns(training.situations).may_trim == 0]
        if lap.boats:
            policy = Policy.of(as_supervisor(**self._replace(learner=learner).networks()))
            more = replace(recipe, size=round(lap.boats * recipe.size))
            fresh, held_out = family_turns(more, policy, number).holding_out(HELD_OUT)
            training = Dataset.joined([training, fresh])
        predictor = train_predictor(predictor, training, lap.predictor.scaled(effort), random)
        schedule = lap.estimator.scaled(effort)
        random = np.random.default_rng([seed, number, 2])
        estimator = train_estimator(estimator, predictor, training, schedule, lap.prices, random)
        return Progress(predictor, estimator, learner, training, held_out)
