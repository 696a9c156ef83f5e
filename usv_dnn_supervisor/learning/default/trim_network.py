"""The trim network: from a situation to corrections of the classical rule's lead and heading."""

from typing import NamedTuple, cast

import numpy as np

from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.guidance.trim import Trim
from usv_dnn_supervisor.learning.default.reader import INPUTS, Columns, Reader, inputs_of
from usv_dnn_supervisor.learning.export import Network, Operations, Tensor
from usv_dnn_supervisor.learning.layers import Layers, new_layers, silu, through
from usv_dnn_supervisor.sim.batch.rule import Rule
from usv_dnn_supervisor.supervisor.situation import Situation

WIDTHS = (160, 128, 64)
ACTIONS = 2  # the logarithm of a factor on the rule's lead, and a correction to its heading
FINE = 0.04  # rad; the correction is this times `sinh`, so fine on a line and coarse in a turn
# The fields that it reads as they are. It reads most of the others as ratios.
NAMES = (
    *("speed", "angle", "next_angle", "angle_behind", "leg_s", "last", "corridor", "extra_passing"),
    *("capture_radius", "slip_radius", "helm_capture", "helm_course", "may_retune", "crab"),
    *("offset", "offset_behind", "heading_error", "order_error", "held_error", "set_doubt"),
    *("yaw_rate", "slow_yaw_rate", "pace", "reported_pace", "hard_speed", "turn_speed"),
    *("gain", "turn_rate", "lag", "delay", "confidence", "misfit", "slide", "slow_slide"),
    *("helm_period", "fix_period", "position_noise", "yaw_noise", "boat_length"),
    *("set_in_doubt", "capture_line", "hard_rate", "straight_speed"),
)


class TrimWeights(NamedTuple):
    """The network in training."""

    situations: Reader
    layers: Layers

    @classmethod
    def new(cls, situations: Array, random: np.random.Generator) -> "TrimWeights":
        """Untrained, it steers as the rule does. Its scaling is taken from these situations."""
        reader = Reader.of(inputs_of(situations), NAMES)
        widths = (reader.scalings.width, *WIDTHS, ACTIONS)
        return cls(reader, new_layers(random, widths, last=0.01))

    def network(self) -> Network:
        """What the boat gets. DNN-1's ranges say where it is used."""

        def forward(do: Operations, rows: Tensor) -> Tensor:
            return trims(do, rows, through(do, self.layers, self.situations(do, rows), silu))

        return Network(forward, INPUTS, Trim._fields, {})


def trims(do: Operations, rows: Tensor, actions: Tensor) -> Tensor:
    """Rows of `Trim`, for rows of actions."""
    lead, crab, correction = Rule().trim(cast("Situation", Columns(do, rows)))
    held = do.minimum(do.maximum(actions, -4.0), 4.0)
    factor, angle = do.exp(do.pick(held, [0])), do.sinh(do.pick(held, [1])) * FINE
    return do.join([factor * lead, crab, angle + correction])
