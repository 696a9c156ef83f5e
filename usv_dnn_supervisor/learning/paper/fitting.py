"""Pretrains and fine-tunes narrow ReLU networks, many of one shape at once."""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import jax
import numpy as np
from numpy.typing import NDArray

from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.learning.dataset import Floats
from usv_dnn_supervisor.learning.export import JAX, NUMPY, Operations, Tensor
from usv_dnn_supervisor.learning.layers import (
    Layers,
    Scaling,
    Schedule,
    Weights,
    descend,
    relu,
    through,
)

RATE, EPOCHS = 0.001, 150  # the paper's Algorithm 1
BATCH = 100  # its steps for each row are summed over this many
MOST_ROWS = 4000
# The rows have unit variance. Visible units as wide as that would explain them with no weights.
VISIBLE_SPREAD = 0.5


class Pretrained(NamedTuple):
    """A first layer, and how its learning went."""

    weights: Floats
    biases: Floats
    errors: list[float]  # for each epoch, the mean square error of a row's reconstruction


def pretrain(rows: Floats, hidden: int, random: np.random.Generator) -> Pretrained:
    """Learns from scaled rows. The weights start small and random, where the paper's are zero."""
    visible = rows[random.permutation(len(rows))[:MOST_ROWS]] / VISIBLE_SPREAD
    weights = random.normal(0, 0.01, (rows.shape[1], hidden))
    visible_bias, hidden_bias = np.zeros(rows.shape[1]), np.zeros(hidden)

    def activity(units: Array | Floats) -> Array:
        shares: Array = 1 / (1 + np.exp(-(units @ weights + hidden_bias)))
        return shares

    errors = []
    for _ in range(EPOCHS):
        for seen in np.array_split(random.permutation(visible), max(len(visible) // BATCH, 1)):
            active = activity(seen)
            dreamt = (random.random(active.shape) < active) @ weights.T + visible_bias
            dreamt += random.standard_normal(dreamt.shape)
            active_again = activity(dreamt)
            weights += RATE * (seen.T @ active - dreamt.T @ active_again)
            visible_bias += RATE * (seen - dreamt).sum(axis=0)
            hidden_bias += RATE * (active - active_again).sum(axis=0)
        miss = activity(visible) @ weights.T + visible_bias - visible
        errors.append(float(np.square(miss * VISIBLE_SPREAD).mean()))
    for_rows = (weights / VISIBLE_SPREAD).astype(np.float32)
    return Pretrained(for_rows, hidden_bias.astype(np.float32), errors)


KNEE = 0.2  # so low that the inputs are nearly logarithms
SAMPLE = 1000  # rows on which the starting weights are sized
LAST_GAIN = 0.3  # the outputs start small


class Rows(NamedTuple):
    """A network's inputs, and what it should give."""

    inputs: Floats
    targets: NDArray[np.generic]


class Task(NamedTuple):
    """What a network is to learn."""

    title: str
    widths: Sequence[int]
    error: Callable[[Tensor, Tensor], Tensor]  # of outputs against targets
    rows: Callable[[np.random.Generator], tuple[Rows, Rows]]  # for training and for validation


class Run(NamedTuple):
    """One training. Two runs with one seed differ in nothing but what pretraining changes."""

    seed: int
    pretrain: bool = True


class Fitted(NamedTuple):
    """A run's best start, and the course of its pretraining; that is empty if it had none."""

    scaling: Scaling
    layers: Layers
    reconstruction_errors: list[float]

    def forward(self, do: Operations, inputs: Tensor) -> Tensor:
        """The last layer's values."""
        return through(do, self.layers, self.scaling(do, inputs), relu)


def _orthogonal(random: np.random.Generator, widths: Sequence[int]) -> Layers:
    """Layers that lose no direction of their input, which a narrow network could not regain."""
    layers = []
    for fan_in, out in itertools.pairwise(widths):
        square = np.linalg.qr(random.standard_normal((max(fan_in, out),) * 2))[0]
        layers.append((square[:fan_in, :out].astype(np.float32), np.zeros(out, np.float32)))
    return layers


def _enlivened(layers: Layers, rows: Floats) -> Layers:
    """Each unit scaled to a spread of one, and shifted by one into the live half of its ReLU."""
    sized = []
    for weights, biases in layers:
        sums = rows @ weights
        spread = sums.std(axis=0) + 1e-3
        sized.append((weights / spread, (biases - sums.mean(axis=0)) / spread + 1))
        rows = relu(NUMPY, rows @ sized[-1][0] + sized[-1][1])
    return [*sized[:-1], (LAST_GAIN * sized[-1][0], layers[-1][1])]


def _stacked(trees: Sequence[Weights], axis: int = 0) -> Weights:
    return jax.tree.map(lambda *each: np.stack(each, axis), *trees)


def _taken(stack: Weights, at: int) -> Weights:
    return jax.tree.map(lambda each: each[at], stack)


def _begin(task: Task, run: Run, starts: int) -> tuple[Fitted, Rows, Rows]:
    """A run's starts, stacked, and its scaled rows for training and for validation."""
    random = np.random.default_rng(run.seed)
    raw = task.rows(random)
    scaling = Scaling.of(raw[0].inputs, KNEE)
    training, validation = (Rows(scaling(NUMPY, rows.inputs), rows.targets) for rows in raw)
    drawn = [_orthogonal(random, task.widths) for _ in range(starts)]
    # The starts share their first layer either way, so that neither has more variety to pick from.
    first = drawn[0][0]
    errors: list[float] = []
    if run.pretrain:
        weights, biases, errors = pretrain(training.inputs, task.widths[1], random)
        first = (weights, biases)
    sample = training.inputs[:SAMPLE]
    stack = _stacked([_enlivened([first, *layers[1:]], sample) for layers in drawn])
    return Fitted(scaling, stack, errors), training, validation


def fit(task: Task, runs: Sequence[Run], schedule: Schedule, starts: int) -> list[Fitted]:
    """Trains every run from so many starts, and keeps of each the best on its validation rows."""
    begun, training, validation = zip(*(_begin(task, run, starts) for run in runs), strict=True)

    def loss(layers: Layers, inputs: Tensor, targets: Tensor) -> Tensor:
        return task.error(through(JAX, layers, inputs, relu), targets).mean()

    losses = jax.jit(jax.vmap(jax.vmap(loss, (0, None, None)), (0, 1, 1)))  # by run and by start
    stack = descend(
        task.title,
        lambda *arguments: losses(*arguments).mean(),
        _stacked([each.layers for each in begun]),
        _stacked(training, axis=1),
        schedule,
        np.random.default_rng([run.seed for run in runs]),
    )
    best = np.asarray(losses(stack, *_stacked(validation, axis=1))).argmin(axis=1)
    return [
        each._replace(layers=_taken(_taken(stack, at), best[at])) for at, each in enumerate(begun)
    ]
