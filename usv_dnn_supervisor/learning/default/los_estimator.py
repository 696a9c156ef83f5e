"""The default DNN-2: from a situation to a plan.

It is trained through DNN-1, by descending the cost that DNN-1 predicts for its plans. So it aims
at the best plan on average over all the boats that an estimate could stand for. Regression on each
boat's own best plan would not: too short a lead costs far more than one too long.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.guidance.settings import Plan
from usv_dnn_supervisor.learning.dataset import Dataset
from usv_dnn_supervisor.learning.default import level_predictor as dnn1
from usv_dnn_supervisor.learning.default.level_predictor import PredictorWeights, Reader
from usv_dnn_supervisor.learning.export import JAX, NUMPY, Network, Operations, Tensor
from usv_dnn_supervisor.learning.layers import Layers, Schedule, descend, new_layers, silu, through
from usv_dnn_supervisor.sim.batch.plans import bounds
from usv_dnn_supervisor.supervisor.situation import Situation

WIDTHS = (128, 128, 128)
USUAL_PLAN = np.array(Plan(capture_radius=5, turn_lead=5, straight_lead=5, damper=1), np.float32)

# What each is worth against the tracking error, share for share.
RUDDER_PRICE, TIME_PRICE, PASSING_PRICE = 0.015, 0.05, 0.5
# No one boat is to pay for the average with its rudder: beyond this much more, it is dearer.
FREE_RUDDER, EXCESS_RUDDER_PRICE = 0.7, 0.05
OVERREACH_PRICE = 0.5  # for each metre
OVERREACH_MARGIN = 0.2  # m


class EstimatorWeights(NamedTuple):
    """DNN-2 in training."""

    situations: Reader
    layers: Layers

    @classmethod
    def new(cls, predictor: PredictorWeights, random: np.random.Generator) -> "EstimatorWeights":
        """Untrained; it reads situations as the predictor does."""
        widths = (2 * dnn1.FIELDS, *WIDTHS, len(Plan._fields))
        return cls(predictor.situations, new_layers(random, widths, last=0.05))

    def __call__(self, do: Operations, situations: Tensor) -> Tensor:
        """The plans, which may lie a little outside the envelope."""
        return do.exp(through(do, self.layers, self.situations(do, situations), silu)) * USUAL_PLAN

    def policy(self, situations: Array) -> Array:
        """The plans, as numpy arrays of any length; JAX would compile anew for each length."""
        return np.asarray(self(NUMPY, situations.astype(np.float32)), float)

    def network(self) -> Network:
        """What the boat gets."""
        return Network(self.__call__, Situation._fields, Plan._fields, dnn1.RANGES)


def _beyond(value: Tensor, limit: float) -> Tensor:
    return jax.nn.softplus(8 * (value - limit)) / 8


def train_estimator(
    estimator: EstimatorWeights,
    predictor: PredictorWeights,
    data: Dataset,
    schedule: Schedule,
    random: np.random.Generator,
) -> EstimatorWeights:
    """Fits it further to the predictor's opinion of these turns."""

    def loss(layers: Layers, situations: Tensor, mission: Tensor, *edges: Tensor) -> Tensor:
        wished = estimator._replace(layers=layers)(JAX, situations)
        plans = jnp.clip(wished, *edges)
        raw = predictor(JAX, situations, jnp.pad(plans, ((0, 0), (0, 1))))  # not the mission's own
        own = predictor(JAX, situations, mission)
        more_rudder = jnp.sinh(raw[:, dnn1.RUDDER_COST]) - jnp.sinh(own[:, dnn1.RUDDER_COST])
        cost = (
            raw[:, dnn1.ERROR_COST]
            + RUDDER_PRICE * raw[:, dnn1.RUDDER_COST]
            + EXCESS_RUDDER_PRICE * _beyond(more_rudder, FREE_RUDDER)
            + TIME_PRICE * raw[:, dnn1.TIME_COST]
            + PASSING_PRICE * raw[:, dnn1.PASSING_COST]
            + OVERREACH_PRICE * _beyond(raw[:, dnn1.OVERREACH], -OVERREACH_MARGIN)
        )
        # Outside the envelope there is no gradient, so a plan is drawn back to its edge.
        outside = jnp.log(wished / jax.lax.stop_gradient(plans.clip(0.1)))
        return cost.mean() + 0.1 * jnp.square(outside).mean()

    arrays = (
        data.situations,
        data.plans[:, 0],
        *(np.float32(edge) for edge in bounds(data.situations)),
    )
    return estimator._replace(
        layers=descend("DNN-2", loss, estimator.layers, arrays, schedule, random)
    )
