"""Tables 3 and 4: DNN-1 in each shape, with and without pretraining, all trained alike."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.learning.export import NUMPY
from usv_dnn_supervisor.learning.layers import Schedule
from usv_dnn_supervisor.learning.paper.fitting import Fitted, Rows, Run, fit
from usv_dnn_supervisor.learning.paper.networks import DNN1_SCHEDULE, Split, dnn1_task, level_rows
from usv_dnn_supervisor.learning.paper.reproduction.published import Widths

# The same in every cell, and less than the shipped model gets: there are more than a hundred runs.
STARTS = 3
SCHEDULE = DNN1_SCHEDULE._replace(steps=20_000)
# Half as deep as the paper's choice, with as many weights: it tells depth from size.
SHALLOW = (6, 13, 14, 5)


class Arm(NamedTuple):
    """One shape, with pretraining or without. Each list has an entry for each seed."""

    networks: list[Fitted]
    validation: list[float]  # per cent of rows whose likeliest level is the true one
    test: list[float]


class Trial(NamedTuple):
    """One shape, both ways."""

    plain: Arm
    pretrained: Arm


def name_of(widths: Widths) -> str:
    """As the paper writes a shape."""
    return "-".join(map(str, widths))


def weights_in(widths: Widths) -> int:
    """How many numbers the shape has to learn."""
    return sum((fan_in + 1) * out for fan_in, out in itertools.pairwise(widths))


def _accuracy(network: Fitted, rows: Rows) -> float:
    return 100 * float(np.mean(network.forward(NUMPY, rows.inputs).argmax(axis=1) == rows.targets))


def try_shape(split: Split, widths: Widths, seeds: Sequence[int], schedule: Schedule) -> Trial:
    """Trains and scores it. Every shape is scored on the same rows."""
    runs = [Run(seed, pretrain) for pretrain in (False, True) for seed in seeds]
    fitted = fit(dnn1_task(split, widths)._replace(title=name_of(widths)), runs, schedule, STARTS)
    held_out = [level_rows(part, np.random.default_rng(0)) for part in split[1:]]

    def arm(networks: list[Fitted]) -> Arm:
        return Arm(networks, *([_accuracy(each, rows) for each in networks] for rows in held_out))

    return Trial(arm(fitted[: len(seeds)]), arm(fitted[len(seeds) :]))
