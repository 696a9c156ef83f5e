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
from usv_dnn_supervisor.learning.default.turns import MARGINS
from usv_dnn_supervisor.learning.export import JAX, Network, Operations, Tensor
from usv_dnn_supervisor.learning.layers import Layers, Schedule, descend, new_layers, silu, through
from usv_dnn_supervisor.supervisor.situation import columns

WIDTHS = (128, 128, 128)
OUTPUTS = Plan._fields[:4]
USUAL_PLAN = np.array((5, 5, 5, 1), np.float32)


class Prices(NamedTuple):
    """What each is worth against the tracking error, share for share."""

    rudder: float = 0.01
    time: float = 0.05
    # No boat is to pay for the average with its rudder. Beyond so much more travel than on the
    # mission's settings, it costs the second as well.
    free_rudder: float = 0.35
    excess_rudder: float = 0.6
    # The same for the logarithm of the largest error.
    free_peak: float = 0.0
    excess_peak: float = 0.1
    cut_risk: float = 1.5
    pass_risk: float = 1.0
    stray_risk: float = 2.5
    frozen_risk: float = 0.5
    # For each factor of e by which a risk is above what the gate would easily pass.
    beyond_gate: float = 0.04


EASILY = 0.6  # of what the gate would just pass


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


def _cost(ours: dict[str, Tensor], own: dict[str, Tensor], prices: Prices) -> Tensor:
    cost = (
        ours["error_cost"]
        + prices.time * ours["time_cost"]
        + prices.rudder * ours["rudder_cost"]
        + prices.excess_rudder * _beyond(ours["rudder_cost"], prices.free_rudder, 12)
        + prices.excess_peak * _beyond(ours["peak_cost"], prices.free_peak, 12)
    )
    for name in ("cut_risk", "pass_risk", "stray_risk", "frozen_risk"):
        cost += getattr(prices, name) * jax.nn.sigmoid(ours[name])
        passes = EASILY * MARGINS.most(name, jax.nn.sigmoid(own[name]))
        cost += prices.beyond_gate * _beyond(ours[name], jax.scipy.special.logit(passes), 3)
    return cost


def train_estimator(
    estimator: EstimatorWeights,
    predictor: PredictorWeights,
    data: Dataset,
    schedule: Schedule,
    prices: Prices,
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
            _cost(by_head(raw[:, 0]), by_head(raw[:, 1]), prices).mean()
            + 0.1 * jnp.square(outside).mean()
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
