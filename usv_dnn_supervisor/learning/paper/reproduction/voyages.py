"""Tables 6 and 7: one voyage, sailed alone and under a pair of networks."""

import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.guidance.measures import level_of
from usv_dnn_supervisor.learning.export import Network, to_onnx
from usv_dnn_supervisor.sim.batch.sailing import Result, sail
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario
from usv_dnn_supervisor.supervisor.decision import Supervisor


class Race(NamedTuple):
    """Two identical boats."""

    scenario: Scenario
    alone: Result
    supervised: Result

    def levels(self, boat: Result) -> list[int]:
        """The level that came about at each waypoint."""
        return [level_of(turn.mean_error, self.scenario.boat.length) for turn in boat.turns]

    def figures(self, boat: Result) -> dict[str, float]:
        """Its measures, and the mean and the variance of its levels."""
        levels = self.levels(boat)
        mean, variance = float(np.mean(levels)), float(np.var(levels))
        return {**asdict(boat.measures), "mean_level": mean, "level_variance": variance}


def race(scenario: Scenario, dnn1: Network, dnn2: Network) -> Race:
    """The networks act as on a boat: as ONNX files, through the nodes' decision code."""
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "dnn1.onnx").write_bytes(to_onnx(dnn1))
        Path(directory, "dnn2.onnx").write_bytes(to_onnx(dnn2))
        supervisor = Supervisor(directory)
    alone, supervised = (
        sail([scenario], on, record=True)[0] for on in (supervisor.in_shadow, supervisor)
    )
    return Race(scenario, alone, supervised)
