"""What the study sails: the sweeps of Figures 13 and 14, and the voyage of Tables 6 and 7."""

import math
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.guidance.measures import level_of
from usv_dnn_supervisor.learning.export import NUMPY, Network, files_of
from usv_dnn_supervisor.learning.model_files import as_supervisor
from usv_dnn_supervisor.learning.paper.networks import DNN1_INPUTS
from usv_dnn_supervisor.learning.paper.reproduction.shapes import Trial
from usv_dnn_supervisor.learning.paper.turns import RANGES, one_turn, sail_turns
from usv_dnn_supervisor.sim.batch.sailing import Result, sail
from usv_dnn_supervisor.sim.scenarios.missions import TABLE_1
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario

POINTS = 90
# The one that is not swept stays here. At 2 m/s, every angle would have the same level.
SPEED, ANGLE = 3.0, math.pi / 2


class Sweep(NamedTuple):
    """Levels at each value of the input; the predicted ones have a row for each seed."""

    values: Array
    sailed: NDArray[np.int8]
    plain: NDArray[np.int8]
    pretrained: NDArray[np.int8]


def _sweep(trial: Trial, values: Array, turns: list[tuple[float, float]]) -> Sweep:
    stock, slip = TABLE_1
    scenarios = [one_turn(speed, angle, stock.capture_radius, slip) for speed, angle in turns]
    each = np.ones((len(turns), 1))
    data = sail_turns(scenarios, stock.lead * each, stock.damper * each)
    inputs = data.inputs(DNN1_INPUTS)[:, 0]
    predicted = (
        1 + np.array([network.forward(NUMPY, inputs) for network in arm.networks]).argmax(axis=-1)
        for arm in trial
    )
    return Sweep(values, data.levels[:, 0], *predicted)


def along_angle(trial: Trial) -> Sweep:
    """On the stock settings, from no turn to a reversal."""
    angles = np.linspace(0, math.pi, POINTS, dtype=np.float64)
    return _sweep(trial, angles, [(SPEED, angle) for angle in angles.tolist()])


def along_speed(trial: Trial) -> Sweep:
    """On the stock settings, over the trained speeds."""
    speeds = np.linspace(*RANGES["speed"], POINTS, dtype=np.float64)
    return _sweep(trial, speeds, [(speed, ANGLE) for speed in speeds.tolist()])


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
    supervisor = as_supervisor(files_of({"dnn1": dnn1, "dnn2": dnn2}))
    alone, supervised = (
        sail([scenario], supervisor, record=True, shadow=shadow)[0] for shadow in (True, False)
    )
    return Race(scenario, alone, supervised)
