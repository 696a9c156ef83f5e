"""Scaling, dense layers and gradient descent, for all four networks."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np
import optax
from tqdm import tqdm

from usv_dnn_supervisor.learning.dataset import Floats
from usv_dnn_supervisor.learning.export import Operations, Tensor

Layers: TypeAlias = list[tuple[Tensor, Tensor]]  # weights and biases
Weights: TypeAlias = Any  # any tree of arrays

STEPS_AT_ONCE = 100  # between two updates of the progress bar


class Scaling(NamedTuple):
    """Holds inputs to the range seen in training, and brings them to about unit size.

    Well above its knee an input is in effect taken as a logarithm, so that the first layer can
    form products and ratios, such as a turning radius.
    """

    low: Floats
    high: Floats
    knee: Floats
    mean: Floats
    spread: Floats

    @classmethod
    def of(cls, rows: Floats, knee: float) -> "Scaling":
        """From training rows; each input's knee is this multiple of its mean size."""
        low, high = np.quantile(rows, (0.0005, 0.9995), axis=0).astype(np.float32)
        rows = np.clip(rows, low, high)
        knees = (knee * np.abs(rows).mean(axis=0) + 1e-6).astype(np.float32)
        bent = np.arcsinh(rows / knees)
        return cls(low, high, knees, bent.mean(axis=0), bent.std(axis=0) + 1e-3)

    def __call__(self, do: Operations, rows: Tensor) -> Tensor:
        """The scaled rows."""
        held = do.minimum(do.maximum(rows, self.low), self.high)
        return (do.asinh(held / self.knee) - self.mean) / self.spread


def new_layers(random: np.random.Generator, widths: Sequence[int], last: float = 1.0) -> Layers:
    """He's initialisation, with the last layer's weights scaled by `last`."""
    shapes = list(itertools.pairwise(widths))
    gains = [1.0] * (len(shapes) - 1) + [last]
    return [
        (
            np.float32(random.normal(0, gain * np.sqrt(2 / fan_in), (fan_in, out))),
            np.zeros(out, np.float32),
        )
        for (fan_in, out), gain in zip(shapes, gains, strict=True)
    ]


def relu(do: Operations, tensor: Tensor) -> Tensor:
    """The paper's activation."""
    return do.maximum(tensor, 0.0)


def silu(do: Operations, tensor: Tensor) -> Tensor:
    """A smooth one, through which a plan can be improved by its gradient."""
    return tensor * do.sigmoid(tensor)


def through(
    do: Operations, layers: Layers, tensor: Tensor, activation: Callable[..., Tensor]
) -> Tensor:
    """The layers in turn, with the activation between them."""
    for at, (weights, biases) in enumerate(layers):
        tensor = (activation(do, tensor) if at else tensor) @ weights + biases
    return tensor


class Schedule(NamedTuple):
    """How long and how fast to descend."""

    steps: int
    batch: int
    rate: float
    decay: float = 0.0  # of the weights
    wide: bool = False  # Muon learns wide layers in fewer steps than Adam does

    def scaled(self, effort: float) -> "Schedule":
        """The same with so many times the steps."""
        return self._replace(steps=round(effort * self.steps))


def descend(
    title: str,
    loss: Callable[..., Tensor],
    weights: Weights,
    data: Sequence[Tensor],
    schedule: Schedule,
    random: np.random.Generator,
) -> Weights:
    """Descends `loss(weights, *batch)`, with the rate warming up and then falling as a cosine."""
    chunks = max(schedule.steps // STEPS_AT_ONCE, 1)
    steps = chunks * STEPS_AT_ONCE
    rate = optax.warmup_cosine_decay_schedule(0.0, schedule.rate, steps // 30, steps)
    method = optax.contrib.muon if schedule.wide else optax.adamw
    optimiser = optax.chain(
        optax.clip_by_global_norm(3.0), method(rate, weight_decay=schedule.decay)
    )

    @jax.jit
    def run(state: Any, arrays: Any, batches: Tensor) -> Any:
        def step(state: Any, rows: Tensor) -> tuple[Any, None]:
            weights, moments = state
            gradient = jax.grad(loss)(weights, *(array[rows] for array in arrays))
            change, moments = optimiser.update(gradient, moments, weights)
            return (optax.apply_updates(weights, change), moments), None

        return jax.lax.scan(step, state, batches)[0]

    state, arrays = (weights, optimiser.init(weights)), [jnp.asarray(array) for array in data]
    for _ in tqdm(range(chunks), title, disable=None, leave=False):
        batches = random.integers(
            len(data[0]), size=(STEPS_AT_ONCE, schedule.batch), dtype=np.int32
        )
        state = run(state, arrays, batches)
        jax.tree.leaves(state)[0].block_until_ready()  # or the bar would run ahead of the work
    return jax.device_get(state[0])
