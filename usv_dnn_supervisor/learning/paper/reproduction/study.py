"""The paper's whole study: the dataset, every shape, and the voyage under each seed's networks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from usv_dnn_supervisor.learning.dataset import Dataset
from usv_dnn_supervisor.learning.paper.fitting import Fitted, Run, fit
from usv_dnn_supervisor.learning.paper.networks import (
    DNN1_WIDTHS,
    DNN2_SCHEDULE,
    Split,
    as_dnn1,
    as_dnn2,
    dnn2_task,
)
from usv_dnn_supervisor.learning.paper.reproduction.published import TABLE_3, TABLE_4, Widths
from usv_dnn_supervisor.learning.paper.reproduction.shapes import (
    SCHEDULE,
    SHALLOW,
    STARTS,
    Trial,
    try_shape,
)
from usv_dnn_supervisor.learning.paper.reproduction.voyages import Race, race
from usv_dnn_supervisor.sim.physics.compiled import across_cores
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario


class Study(NamedTuple):
    """All that was found. Each list has an entry for each seed."""

    seeds: Sequence[int]
    steps: int  # of fine-tuning, in every cell
    trials: dict[Widths, Trial]
    dnn2s: list[Fitted]
    races: list[Race]

    @property
    def reconstruction_errors(self) -> dict[str, list[list[float]]]:
        """For each network and seed, the error after each epoch of pretraining."""
        pairs = {"DNN-1": self.trials[DNN1_WIDTHS].pretrained.networks, "DNN-2": self.dnn2s}
        return {name: [one.reconstruction_errors for one in each] for name, each in pairs.items()}


def run_study(data: Dataset, scenario: Scenario, seeds: Sequence[int], effort: float) -> Study:
    """A seed sets the rows drawn, the starts, the pretraining, and how the voyage's ticks fall."""
    split, schedule = Split.of(data), SCHEDULE.scaled(effort)
    # The slowest first, so that the cores end together.
    shapes = sorted({*TABLE_3, *TABLE_4, SHALLOW}, key=sum, reverse=True)
    tried = across_cores(lambda widths: try_shape(split, widths, seeds, schedule), shapes)
    trials = dict(zip(shapes, tried, strict=True))
    dnn1s = trials[DNN1_WIDTHS].pretrained.networks
    runs = [Run(seed) for seed in seeds]
    dnn2s = fit(dnn2_task(split), runs, DNN2_SCHEDULE.scaled(effort), STARTS)
    races = [
        race(replace(scenario, seed=seed), as_dnn1(dnn1, split.training), as_dnn2(dnn2))
        for seed, dnn1, dnn2 in zip(seeds, dnn1s, dnn2s, strict=True)
    ]
    return Study(seeds, schedule.steps, trials, dnn2s, races)
