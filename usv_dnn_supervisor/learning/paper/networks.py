"""The paper's two networks: their rows, their shapes and their training."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import optax

from usv_dnn_supervisor.guidance.measures import LEVELS
from usv_dnn_supervisor.learning.dataset import Dataset
from usv_dnn_supervisor.learning.export import Network, Operations, Tensor
from usv_dnn_supervisor.learning.layers import Schedule
from usv_dnn_supervisor.learning.paper.fitting import Fitted, Rows, Run, Task, fit
from usv_dnn_supervisor.learning.paper.turns import RANGES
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
DNN1_SCHEDULE = Schedule(70_000, 256, 0.02)
DNN2_SCHEDULE = Schedule(3000, 256, 0.01)


class Split(NamedTuple):
    """A dataset in three parts; all the trials of one turn are in the same part."""

    training: Dataset
    validation: Dataset
    test: Dataset

    @classmethod
    def of(cls, data: Dataset) -> "Split":
        """Eight tenths, a tenth and a tenth."""
        rest, test = data.holding_out(10)
        return cls(*rest.holding_out(9), test)


def level_rows(data: Dataset, random: np.random.Generator) -> Rows:
    """Trials, and their levels counted from 0, in the shares that `Dataset.balanced` gives.

    They are drawn from all the trials: thinning would throw away nineteen in twenty.
    """
    levels = data.levels.ravel()
    kept = np.bincount(data.balanced(DNN1_INPUTS[:1])[1])
    weights = kept[levels] / np.bincount(levels)[levels]
    drawn = random.choice(len(levels), len(levels), p=weights / weights.sum())
    return Rows(data.inputs(DNN1_INPUTS).reshape(len(levels), -1)[drawn], levels[drawn] - 1)


def best_rows(data: Dataset) -> Rows:
    """For each turn, the logarithms of the lead and the damper that tracked it best."""
    turns, best = np.arange(len(data)), data.label("mean_error").argmin(axis=1)
    settings = data.inputs(("plan_turn_lead", "plan_damper"))[turns, best]
    return Rows(data.inputs(DNN2_INPUTS)[:, 0], np.log(settings))


def dnn1_task(split: Split, widths: Sequence[int] = DNN1_WIDTHS) -> Task:
    """The classifier."""
    return Task(
        "DNN-1",
        widths,
        optax.softmax_cross_entropy_with_integer_labels,
        lambda random: (level_rows(split.training, random), level_rows(split.validation, random)),
    )


def dnn2_task(split: Split) -> Task:
    """The regression."""
    rows = (best_rows(split.training), best_rows(split.validation))
    return Task("DNN-2", DNN2_WIDTHS, optax.l2_loss, lambda _: rows)


def as_dnn1(fitted: Fitted, training: Dataset) -> Network:
    """Its `mean_error` weighs each level's usual error by its probability."""
    metres, levels = training.label("mean_error"), training.levels
    usual = [np.median(metres[levels == level]) for level in range(1, LEVELS + 1)]

    def forward(do: Operations, inputs: Tensor) -> Tensor:
        shares = do.softmax(fitted.forward(do, inputs))
        return do.join([shares, shares @ np.array(usual, np.float32)[:, None]])

    return Network(forward, DNN1_INPUTS, (*LEVEL_OUTPUTS, "mean_error"), CHECKED)


def as_dnn2(fitted: Fitted) -> Network:
    """Its one lead serves both the straight and the turn."""

    def forward(do: Operations, inputs: Tensor) -> Tensor:
        return do.pick(do.exp(fitted.forward(do, inputs)), [0, 0, 1])

    return Network(forward, DNN2_INPUTS, ("turn_lead", "straight_lead", "damper"), CHECKED)


def train_pair(split: Split, random: np.random.Generator, effort: float) -> tuple[Network, Network]:
    """DNN-1 and DNN-2, each pretrained and then fine-tuned."""
    run = Run(int(random.integers(2**32)))
    [first] = fit(dnn1_task(split), [run], DNN1_SCHEDULE.scaled(effort), STARTS)
    [second] = fit(dnn2_task(split), [run], DNN2_SCHEDULE.scaled(effort), STARTS)
    return as_dnn1(first, split.training), as_dnn2(second)
