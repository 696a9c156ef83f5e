"""The default DNN-1: from a situation and a plan to how the turn will go.

A wide trunk reads the situation once, and a narrow head reads each plan against it. The logarithm
of the mean error is modelled as logistic, with a predicted centre and width, from which the five
levels' probabilities follow. The costs, which the boat does not get, teach DNN-2.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from usv_dnn_supervisor.guidance.measures import BOUNDARIES, LEVELS
from usv_dnn_supervisor.learning.dataset import Dataset, Floats
from usv_dnn_supervisor.learning.export import JAX, Network, Operations, Tensor
from usv_dnn_supervisor.learning.layers import (
    Scaling,
    Schedule,
    Weights,
    descend,
    new_layers,
    silu,
    through,
)
from usv_dnn_supervisor.supervisor.networks import LEVEL_OUTPUTS, PLAN_INPUTS
from usv_dnn_supervisor.supervisor.situation import Situation

TRUNK, HEAD = (192, 192, 192), (64, 64)
CENTRE, WIDTH, PASSING, OVERREACH = range(4)
ERROR_COST, RUDDER_COST, TIME_COST, PASSING_COST, OUTPUTS = range(4, 9)
COST_WEIGHTS = np.array([14, 3, 2, 1], np.float32)  # in the loss
OVERREACH_QUANTILE = 0.99
OVERREACH_GAP = 0.5  # m
LEAST_ERROR = 0.02  # m; below this, differences do not matter

FIELDS = len(Situation._fields)
LENGTH = Situation._fields.index("boat_length")

# Outside these the supervisor leaves the mission alone. They reach a little past the family.
RANGES = {
    "speed": (0.5, 5.0),
    "boat_length": (0.8, 13.0),
    "lead": (1.0, 40.0),
    "capture_radius": (0.0, 20.0),
    "slip_radius": (0.0, 45.0),
    "gain": (0.04, 2.5),
    "turn_rate": (0.03, 3.0),
    "set_in": (-1.3, 1.3),
    "push_in": (-1.3, 1.3),
    "helm_period": (0.0, 1.3),
    "fix_period": (0.0, 1.3),
}


class Reader(NamedTuple):
    """Scales situations and plans; each input is given both bent and nearly straight."""

    bent: Scaling
    straight: Scaling

    @classmethod
    def of(cls, rows: Floats) -> "Reader":
        """From training rows."""
        return cls(Scaling.of(rows, 0.15), Scaling.of(rows, 3.0))

    def __call__(self, do: Operations, rows: Tensor) -> Tensor:
        """Twice as many columns."""
        return do.join([self.bent(do, rows), self.straight(do, rows)])


class PredictorWeights(NamedTuple):
    """DNN-1 in training."""

    situations: Reader
    plans: Reader
    weights: Weights

    @classmethod
    def new(cls, data: Dataset, random: np.random.Generator) -> "PredictorWeights":
        """Untrained, with its scaling taken from the data."""
        weights = {
            "trunk": new_layers(random, (2 * FIELDS, *TRUNK)),
            "shift": new_layers(random, (TRUNK[-1], HEAD[0])),
            "scale": new_layers(random, (TRUNK[-1], HEAD[0]), last=0.2),
            "plan": new_layers(random, (2 * len(PLAN_INPUTS), HEAD[0])),
            "head": new_layers(random, (HEAD[0], *HEAD, OUTPUTS), last=0.1),
        }
        plans = data.plans.reshape(-1, len(PLAN_INPUTS))
        return cls(Reader.of(data.situations), Reader.of(plans), weights)

    def __call__(self, do: Operations, situations: Tensor, plans: Tensor) -> Tensor:
        """The raw outputs. One situation may stand against many plans, by broadcasting."""

        def part(name: str, tensor: Tensor) -> Tensor:
            return through(do, self.weights[name], tensor, silu)

        known = silu(do, part("trunk", self.situations(do, situations)))
        plan = part("plan", self.plans(do, plans))
        mixed = plan * (part("scale", known) + 1.0) + part("shift", known)
        return part("head", silu(do, mixed))

    def network(self) -> Network:
        """What the boat gets."""

        def forward(do: Operations, rows: Tensor) -> Tensor:
            situations = do.pick(rows, range(FIELDS))
            raw = self(do, situations, do.pick(rows, range(FIELDS, FIELDS + len(PLAN_INPUTS))))
            below = _below_boundaries(do, raw, do.pick(rows, [LENGTH]))
            # Each level's share is what lies below its upper boundary, less that below its lower.
            steps = np.eye(LEVELS - 1, LEVELS) - np.eye(LEVELS - 1, LEVELS, 1)
            shares = below @ steps.astype(np.float32) + np.eye(LEVELS, dtype=np.float32)[-1]
            metres = do.exp(do.pick(raw, [CENTRE, PASSING]))
            return do.join([shares, metres, do.pick(raw, [OVERREACH])])

        outputs = (*LEVEL_OUTPUTS, "mean_error", "passing", "overreach")
        return Network(forward, Situation._fields + PLAN_INPUTS, outputs, RANGES)


def _width(do: Operations, raw: Tensor) -> Tensor:
    return do.sigmoid(do.pick(raw, [WIDTH]) - 1.0) + 0.01


def _below_boundaries(do: Operations, raw: Tensor, length: Tensor) -> Tensor:
    boundaries = do.log(length * np.array(BOUNDARIES, np.float32))
    return do.sigmoid((boundaries - do.pick(raw, [CENTRE])) / _width(do, raw))


def _loss(raw: Tensor, labels: Tensor) -> Tensor:
    error, passing, overreach = labels[..., 0], labels[..., 1], labels[..., 2]
    scored, reached = jnp.isfinite(error), jnp.isfinite(passing)

    width = _width(JAX, raw)[..., 0]
    miss = (jnp.log(jnp.where(scored, error, 1.0).clip(LEAST_ERROR)) - raw[..., CENTRE]) / width
    unlikely = jnp.log(width) + miss + 2 * jax.nn.softplus(-miss)

    off = jnp.abs(jnp.log(jnp.where(reached, passing, 1.0).clip(0.3)) - raw[..., PASSING])
    # Many passes lie just inside what is allowed; a gap there keeps them from being taken as risky.
    overreach = jnp.where(reached, overreach, 0.0).clip(-4, 4)
    beyond = overreach - OVERREACH_GAP * (overreach <= 0) - raw[..., OVERREACH]
    pinball = jnp.maximum(OVERREACH_QUANTILE * beyond, (OVERREACH_QUANTILE - 1) * beyond)

    # Only differences between the plans of one turn matter, so what they share is taken out.
    residual = jnp.arcsinh(labels[..., 3:]) - raw[..., ERROR_COST:]
    costs = jnp.square(residual - residual.mean(axis=1, keepdims=True)) @ COST_WEIGHTS
    return (0.5 * scored * unlikely + reached * (0.2 * off + 4 * pinball) + costs).mean()


def train_predictor(
    predictor: PredictorWeights, data: Dataset, schedule: Schedule, random: np.random.Generator
) -> PredictorWeights:
    """Fits it further to these turns."""

    def loss(weights: Weights, situations: Tensor, plans: Tensor, labels: Tensor) -> Tensor:
        return _loss(predictor._replace(weights=weights)(JAX, situations[:, None], plans), labels)

    arrays = (data.situations, data.plans, data.labels)
    return predictor._replace(
        weights=descend("DNN-1", loss, predictor.weights, arrays, schedule, random)
    )
