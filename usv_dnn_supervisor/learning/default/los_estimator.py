"""The default DNN-2: from a situation to a plan.

It is trained through DNN-1, by descending the cost that DNN-1 predicts for its plans. So it aims
at the best plan on average over all the boats that an estimate could stand for, among the plans
that the gate would pass. Regression on each boat's own best plan would not: too short a lead costs
far more than one too long.
"""

from collections.abc import Mapping
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from usv_dnn_supervisor.guidance.envelope import plan_bounds
from usv_dnn_supervisor.guidance.settings import Plan
from usv_dnn_supervisor.learning.dataset import Dataset
from usv_dnn_supervisor.learning.default.level_predictor import PredictorWeights, by_head
from usv_dnn_supervisor.learning.default.reader import INPUTS, Columns, Reader, inputs_of
from usv_dnn_supervisor.learning.export import JAX, Network, Operations, Tensor
from usv_dnn_supervisor.learning.layers import Layers, Schedule, descend, new_layers, silu, through
from usv_dnn_supervisor.supervisor import gate
from usv_dnn_supervisor.supervisor.situation import columns

WIDTHS = (128, 128, 128)
OUTPUTS = Plan._fields[:4]
USUAL_PLAN = np.array((5, 5, 5, 1), np.float32)

# What each is worth against the tracking error, share for share.
PRICES = {"error_cost": 1.0, "rudder_cost": 0.03, "time_cost": 0.05}
# No boat is to pay for the average with its rudder, or with a wider overshoot. Beyond so much
# more than on the mission's settings, each costs this as well.
SURCHARGES = {"rudder_cost": (0.25, 0.15), "peak_cost": (0.0, 0.2)}
RISK_PRICES = {"cut_risk": 1.0, "pass_risk": 1.0, "stray_risk": 3.0, "frozen_risk": 1.0}
# And for each factor of e by which a risk is above this share of what the gate would pass:
GATE_SHARE, GATE_PRICE = 0.6, 0.12


class EstimatorWeights(NamedTuple):
    """DNN-2 in training."""

    situations: Reader
    layers: Layers

    @classmethod
    def new(cls, predictor: PredictorWeights, random: np.random.Generator) -> "EstimatorWeights":
        """Untrained; it reads situations as the predictor does."""
        widths = (predictor.situations.scalings.width, *WIDTHS, len(OUTPUTS))
        return cls(predictor.situations, new_layers(random, widths, last=0.05))

    def __call__(self, do: Operations, situations: Tensor) -> Tensor:
        """The plans, which may lie a little outside the envelope."""
        return do.exp(through(do, self.layers, self.situations(do, situations), silu)) * USUAL_PLAN

    def network(self, ranges: Mapping[str, tuple[float, float]]) -> Network:
        """What the boat gets."""
        return Network(self.__call__, INPUTS, OUTPUTS, ranges)


def _beyond(value: Tensor, limit: Tensor, sharpness: float) -> Tensor:
    return jax.nn.softplus(sharpness * (value - limit)) / sharpness


def _cost(ours: dict[str, Tensor], own: dict[str, Tensor]) -> Tensor:
    cost = sum(price * ours[name] for name, price in PRICES.items())
    for name, (free, price) in SURCHARGES.items():
        cost += price * _beyond(ours[name], free, 12)
    for name, price in RISK_PRICES.items():
        cost += price * jax.nn.sigmoid(ours[name])
        passes = GATE_SHARE * gate.most_risk(name, jax.nn.sigmoid(own[name]))
        cost += GATE_PRICE * _beyond(ours[name], jax.scipy.special.logit(passes), 3)
    return cost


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
        settings, trim = jnp.clip(wished, *edges), Columns(JAX, situations).may_trim
        plans = jnp.stack([JAX.join([settings, trim, 0 * trim]), mission], axis=1)
        raw = predictor(JAX, situations[:, None], plans)
        # Outside the envelope there is no gradient, so a plan is drawn back to its edge.
        outside = jnp.log(wished / jax.lax.stop_gradient(settings.clip(0.1)))
        return (
            _cost(by_head(raw[:, 0]), by_head(raw[:, 1])).mean() + 0.1 * jnp.square(outside).mean()
        )

    rows = np.flatnonzero(columns(data.situations).may_retune)
    known = columns(situations := data.situations[rows])
    edges = plan_bounds(known.min_capture, known.max_capture)
    arrays = (
        inputs_of(situations),
        data.plans[rows, 0],
        *(np.float32(edge[:, : len(OUTPUTS)]) for edge in edges),
    )
    return estimator._replace(
        layers=descend("DNN-2", loss, estimator.layers, arrays, schedule, random)
    )
