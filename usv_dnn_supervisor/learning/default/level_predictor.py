"""The default DNN-1: from a situation and a plan to how the turn will go, and what may go wrong.

A wide trunk reads the situation once, and a narrow head reads each plan against it. The logarithm
of the mean error is modelled as logistic, with a predicted centre and width, from which the five
levels' probabilities follow. The ends of its 90% interval are fitted as quantiles, and each risk as
a probability. The costs teach DNN-2.
"""

from collections.abc import Mapping
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from usv_dnn_supervisor.guidance.measures import BOUNDARIES, LEVELS
from usv_dnn_supervisor.learning.dataset import LABELS, RISKS, Dataset
from usv_dnn_supervisor.learning.default.reader import INPUTS, Columns, Reader, Scalings, inputs_of
from usv_dnn_supervisor.learning.export import JAX, Network, Operations, Tensor
from usv_dnn_supervisor.learning.layers import Schedule, Weights, descend, new_layers, silu, through
from usv_dnn_supervisor.supervisor.networks import LEVEL_OUTPUTS, PLAN_INPUTS

TRUNK, HEAD = (192, 192, 192), (64, 64)
# The raw outputs. Errors and the pass are logarithms, risks are logits, and costs are `asinh`.
HEADS = ("width", "error_low", "error_high", *LABELS)
OVERREACH_QUANTILE = 0.95
LEAST_ERROR = 0.003  # m
# In the loss. For the error and these two, only differences between the plans of one turn matter.
ERROR_WEIGHT, USUAL_MISS = 9.0, 0.15  # a larger miss is mostly chance, and counts only linearly
DIFFERENCE_WEIGHTS = {"time_cost": 2.0, "rudder_cost": 2.0}
COST_WEIGHTS = {"rudder_cost": 1.5, "peak_cost": 1.5, "passing_cost": 0.5, "overcut": 1.0}
RISK_WEIGHTS = dict.fromkeys(RISKS, 3.0) | {"worse_risk": 1.0}


class PredictorWeights(NamedTuple):
    """DNN-1 in training."""

    situations: Reader
    plans: Scalings
    weights: Weights

    @classmethod
    def new(cls, data: Dataset, random: np.random.Generator) -> "PredictorWeights":
        """Untrained, with its scaling taken from the data."""
        situations = Reader.of(inputs_of(data.situations))
        plans = Scalings.of(data.plans.reshape(-1, len(PLAN_INPUTS)))
        weights = {
            "trunk": new_layers(random, (situations.scalings.width, *TRUNK)),
            "shift": new_layers(random, (TRUNK[-1], HEAD[0])),
            "scale": new_layers(random, (TRUNK[-1], HEAD[0]), last=0.2),
            "plan": new_layers(random, (plans.width, HEAD[0])),
            "head": new_layers(random, (HEAD[0], *HEAD, len(HEADS)), last=0.1),
        }
        return cls(situations, plans, weights)

    def __call__(self, do: Operations, situations: Tensor, plans: Tensor) -> Tensor:
        """The raw outputs. One situation may stand against many plans, by broadcasting."""

        def part(name: str, tensor: Tensor) -> Tensor:
            return through(do, self.weights[name], tensor, silu)

        known = silu(do, part("trunk", self.situations(do, situations)))
        plan = part("plan", self.plans(do, plans))
        mixed = plan * (part("scale", known) + 1.0) + part("shift", known)
        return part("head", silu(do, mixed)) + _USUAL

    def network(self, ranges: Mapping[str, tuple[float, float]]) -> Network:
        """What the boat gets."""
        metres = ("mean_error", "error_low", "error_high", "passing")

        def forward(do: Operations, rows: Tensor) -> Tensor:
            def heads(*names: str) -> Tensor:
                return do.pick(raw, [HEADS.index(name) for name in names])

            situations = do.pick(rows, range(len(INPUTS)))
            raw = self(do, situations, do.pick(rows, range(len(INPUTS), len(inputs))))
            boundaries = do.log(Columns(do, rows).boat_length * np.array(BOUNDARIES, np.float32))
            below = do.sigmoid((boundaries - heads("mean_error")) / _width(do, heads("width")))
            # Each level's share is what lies below its upper boundary, less that below its lower.
            steps = np.eye(LEVELS - 1, LEVELS) - np.eye(LEVELS - 1, LEVELS, 1)
            shares = below @ steps.astype(np.float32) + np.eye(LEVELS, dtype=np.float32)[-1]
            risks = do.sigmoid(heads(*RISKS))
            more = do.sinh(heads("rudder_cost")), do.exp(do.sinh(heads("peak_cost"))) - 1.0
            return do.join([shares, do.exp(heads(*metres)), heads("overreach"), risks, *more])

        inputs = INPUTS + PLAN_INPUTS
        outputs = (*LEVEL_OUTPUTS, *metres, "overreach", *RISKS, "more_rudder", "more_peak")
        return Network(forward, inputs, outputs, ranges)


_USUAL = np.array([-4.0 if name in RISKS else 0.0 for name in HEADS], np.float32)


def by_head(raw: Tensor) -> dict[str, Tensor]:
    """The raw outputs by their names."""
    return dict(zip(HEADS, jnp.moveaxis(raw, -1, 0), strict=True))


def _width(do: Operations, raw: Tensor) -> Tensor:
    return do.sigmoid(raw - 1.0) + 0.01


def _pinball(miss: Tensor, quantile: float) -> Tensor:
    return jnp.maximum(quantile * miss, (quantile - 1) * miss)


def _centred(residuals: Tensor, known: Tensor) -> Tensor:
    return residuals - residuals.sum(1, keepdims=True) / known.sum(1, keepdims=True).clip(1)


def losses(raw: Tensor, labels: Tensor) -> dict[str, Tensor]:
    """Each label's part in the loss. One that is not known has none."""
    given = by_head(raw)
    known = dict(zip(LABELS, jnp.moveaxis(jnp.isfinite(labels), -1, 0), strict=True))
    true = dict(zip(LABELS, jnp.moveaxis(jnp.nan_to_num(labels), -1, 0), strict=True))
    # An older dataset has rudder travel only against the other trials.
    true["rudder_cost"] -= true["rudder_cost"][:, :1]

    error, width = jnp.log(true["mean_error"].clip(LEAST_ERROR)), _width(JAX, given["width"])
    miss = (error - given["mean_error"]) / width
    ends = _pinball(error - given["error_low"], 0.05) + _pinball(error - given["error_high"], 0.95)
    beyond = true["overreach"].clip(-4, 4) - given["overreach"]
    parts = dict.fromkeys(LABELS, 0.0) | {
        "mean_error": 0.4 * (jnp.log(width) + miss + 2 * jax.nn.softplus(-miss)) + 2 * ends,
        "passing": 0.2 * jnp.abs(jnp.log(true["passing"].clip(0.3)) - given["passing"]),
        "overreach": 2 * _pinball(beyond, OVERREACH_QUANTILE),
    }
    true["overcut"] = true["overcut"].clip(-2)  # far inside the limit, it matters no more
    residuals = {name: known[name] * (jnp.arcsinh(true[name]) - given[name]) for name in LABELS}
    for name, weight in COST_WEIGHTS.items():
        parts[name] += weight * jnp.square(residuals[name])
    for name, weight in DIFFERENCE_WEIGHTS.items():
        parts[name] += weight * jnp.square(_centred(residuals[name], known[name]))
    # DNN-2 chooses among our own plans. The mission's differs far more, and would drown those.
    known["error_cost"] = ours = known["error_cost"].at[:, 0].set(False)
    miss = _centred(ours * residuals["error_cost"], ours)
    parts["error_cost"] = ERROR_WEIGHT * (jnp.sqrt(miss**2 + USUAL_MISS**2) - USUAL_MISS)
    for name, weight in RISK_WEIGHTS.items():
        parts[name] += weight * optax.sigmoid_binary_cross_entropy(given[name], true[name])
    return {name: jnp.mean(known[name] * part) for name, part in parts.items()}


def train_predictor(
    predictor: PredictorWeights, data: Dataset, schedule: Schedule, random: np.random.Generator
) -> PredictorWeights:
    """Fits it further to these turns."""

    def loss(weights: Weights, situations: Tensor, plans: Tensor, labels: Tensor) -> Tensor:
        raw = predictor._replace(weights=weights)(JAX, situations[:, None], plans)
        return sum(losses(raw, labels).values())

    arrays = (inputs_of(data.situations), data.plans, data.labels)
    return predictor._replace(
        weights=descend("DNN-1", loss, predictor.weights, arrays, schedule, random)
    )
