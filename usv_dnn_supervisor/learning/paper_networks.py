"""The paper's two networks: their rows, their shapes and their training."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from numpy.typing import NDArray

from usv_dnn_supervisor.guidance.levels import LEVELS
from usv_dnn_supervisor.learning import rbm
from usv_dnn_supervisor.learning.dataset import Dataset, Floats
from usv_dnn_supervisor.learning.export import Network
from usv_dnn_supervisor.learning.graph import JAX, Operations, Tensor
from usv_dnn_supervisor.learning.layers import (
    Layers,
    Scaling,
    Schedule,
    descend,
    new_layers,
    relu,
    through,
)
from usv_dnn_supervisor.learning.paper_turns import RANGES
from usv_dnn_supervisor.supervisor.networks import LEVEL_OUTPUTS

DNN1_WIDTHS = (6, 6, 7, 7, 8, 7, 6, 5)
DNN2_WIDTHS = (4, 6, 7, 7, 8, 7, 6, 2)  # the paper gives only the ends; between them, DNN-1's
DNN1_INPUTS = (
    *("speed", "angle", "plan_turn_lead", "plan_damper", "plan_capture_radius", "slip_radius"),
)
DNN2_INPUTS = ("speed", "angle", "capture_radius", "slip_radius")
# The ranges that the supervisor checks. An unset damper acts as the least one, so it is not here.
CHECKED = {name: RANGES[name] for name in ("speed", "lead", "capture_radius", "slip_radius")}

# So narrow a network often loses a unit for good, so several start together and the best is kept.
STARTS = 8
SCHEDULES = (Schedule(40_000, 256, 0.01), Schedule(3000, 256, 0.01))  # of DNN-1 and DNN-2


class Rows(NamedTuple):
    """A network's inputs, and what it should give."""

    inputs: Floats
    targets: NDArray[np.generic]


class Trained(NamedTuple):
    """A network, and the course of its pretraining; that is empty if it had none."""

    network: Network
    reconstruction_errors: list[float]


def level_rows(data: Dataset) -> Rows:
    """Balanced trials, and their levels counted from 0."""
    inputs, levels = data.balanced(DNN1_INPUTS)
    return Rows(inputs, levels - 1)


def best_rows(data: Dataset) -> Rows:
    """For each turn, the logarithms of the lead and the damper that tracked it best."""
    turns, best = np.arange(len(data)), data.label("mean_error").argmin(axis=1)
    settings = data.inputs(("plan_turn_lead", "plan_damper"))[turns, best]
    return Rows(data.inputs(DNN2_INPUTS)[:, 0], np.log(settings))


def _fit(
    title: str,
    widths: Sequence[int],
    error: Callable[[Tensor, Tensor], Tensor],
    rows: tuple[Rows, Rows],
    schedule: Schedule,
    random: np.random.Generator,
    *,
    pretrain: bool,
) -> tuple[Callable[[Operations, Tensor], Tensor], list[float]]:
    training, validation = rows
    scaling = Scaling.of(training.inputs, 1.0)
    scaled = np.asarray(scaling(JAX, training.inputs))
    # A bias above zero keeps more of the few units alive at the start.
    starts = [[(w, b + 0.3) for w, b in new_layers(random, widths, 0.3)] for _ in range(STARTS)]
    errors: list[float] = []
    if pretrain:
        weights, biases, errors = rbm.pretrain(scaled, widths[1], random)
        # The machine's sigmoid is centred on zero, where a ReLU ends: shift it into the live half.
        size = (scaled @ weights).std(axis=0) + 1e-3
        starts = [[(weights / size, biases / size + 1.0), *layers[1:]] for layers in starts]

    def loss(layers: Layers, inputs: Tensor, targets: Tensor) -> Tensor:
        return error(through(JAX, layers, inputs, relu), targets).mean()

    losses = jax.vmap(loss, (0, None, None))
    stacked = jax.tree.map(lambda *each: jnp.stack(each), *starts)
    data = (scaled, training.targets)
    stacked = descend(title, lambda *all_: losses(*all_).mean(), stacked, data, schedule, random)
    best = int(np.argmin(losses(stacked, scaling(JAX, validation.inputs), validation.targets)))
    layers = jax.tree.map(lambda each: each[best], stacked)
    return lambda do, inputs: through(do, layers, scaling(do, inputs), relu), errors


def train_dnn1(
    training: Dataset,
    validation: Dataset,
    schedule: Schedule,
    random: np.random.Generator,
    *,
    widths: Sequence[int] = DNN1_WIDTHS,
    pretrain: bool = True,
) -> Trained:
    """The classifier. Its `mean_error` weighs each level's usual error by its probability."""
    error = optax.softmax_cross_entropy_with_integer_labels
    rows = (level_rows(training), level_rows(validation))
    logits, errors = _fit("DNN-1", widths, error, rows, schedule, random, pretrain=pretrain)
    metres, levels = training.label("mean_error"), training.levels
    usual = [np.median(metres[levels == level]) for level in range(1, LEVELS + 1)]

    def forward(do: Operations, inputs: Tensor) -> Tensor:
        shares = do.softmax(logits(do, inputs))
        return do.join([shares, shares @ np.array(usual, np.float32)[:, None]])

    return Trained(Network(forward, DNN1_INPUTS, (*LEVEL_OUTPUTS, "mean_error"), CHECKED), errors)


def train_dnn2(
    training: Dataset,
    validation: Dataset,
    schedule: Schedule,
    random: np.random.Generator,
) -> Trained:
    """The regression. Its one lead serves both the straight and the turn."""
    rows = (best_rows(training), best_rows(validation))
    logs, errors = _fit("DNN-2", DNN2_WIDTHS, optax.l2_loss, rows, schedule, random, pretrain=True)

    def forward(do: Operations, inputs: Tensor) -> Tensor:
        return do.pick(do.exp(logs(do, inputs)), [0, 0, 1])

    outputs = ("turn_lead", "straight_lead", "damper")
    return Trained(Network(forward, DNN2_INPUTS, outputs, CHECKED), errors)


def accuracy(network: Network, rows: Rows) -> float:
    """The share of rows whose likeliest level is the true one."""
    return float((network(rows.inputs)[:, :LEVELS].argmax(axis=1) == rows.targets).mean())
