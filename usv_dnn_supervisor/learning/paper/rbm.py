"""The paper's pretraining: a Gaussian-Bernoulli restricted Boltzmann machine, by CD-1."""

from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.learning.dataset import Floats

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
