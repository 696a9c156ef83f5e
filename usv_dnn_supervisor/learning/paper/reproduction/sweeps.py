"""Figures 13 and 14: the level along one input, as sailed and as predicted."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.learning.graph import NUMPY
from usv_dnn_supervisor.learning.paper.networks import DNN1_INPUTS
from usv_dnn_supervisor.learning.paper.reproduction.shapes import Trial
from usv_dnn_supervisor.learning.paper.turns import RANGES, one_turn, sail_turns
from usv_dnn_supervisor.sim.scenarios.missions import TABLE_1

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
