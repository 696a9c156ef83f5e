"""How the three networks read a situation: its fields, and ratios that have no unit."""

import math
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from usv_dnn_supervisor.learning.dataset import Floats
from usv_dnn_supervisor.learning.export import NUMPY, Operations, Tensor
from usv_dnn_supervisor.learning.layers import Scaling
from usv_dnn_supervisor.supervisor.situation import Situation, reach_of

# A mirrored turn is the same turn, and the gate answers for trouble.
INPUTS = tuple(name for name in Situation._fields if name not in ("side", "trouble", "caution"))
RANGE_MARGIN = 0.05  # as a share of each end; real programs never keep their rates exactly

_BY_SPEED = ("set_in", "push_in", "set_out", "push_out", "cross_speed", "along_speed", "surprise")
_BY_REACH = (
    *("offset", "offset_out", "offset_behind", "to_go", "along", "leg_out", "corridor"),
    *("lead", "helm_lead", "capture_radius", "helm_capture"),
)


class Columns:
    """Stands for a `Situation` whose fields are picked from rows of `INPUTS` as they are used."""

    def __init__(self, do: Operations, rows: Tensor) -> None:
        """The rows may be arrays, or symbols of a graph."""
        self._do, self._rows = do, rows

    def __getattr__(self, name: str) -> Tensor:
        """One column."""
        return self.pick([name])

    def pick(self, names: Sequence[str]) -> Tensor:
        """Several columns."""
        return self._do.pick(self._rows, [INPUTS.index(name) for name in names])


def _with_ratios(do: Operations, rows: Tensor, names: Sequence[str]) -> Tensor:
    known = Columns(do, rows)
    speed, reach = known.speed, reach_of(cast("Situation", known))
    to_wheel_over = known.to_go - known.helm_capture
    return do.join(
        [
            known.pick(names),
            known.pick(_BY_SPEED) / speed,
            known.pick(_BY_REACH) / reach,
            *(reach, speed / known.turn_rate, to_wheel_over / speed),
        ]
    )


class Scalings(NamedTuple):
    """Gives each column both bent, like a logarithm, and nearly straight."""

    bent: Scaling
    straight: Scaling

    @classmethod
    def of(cls, rows: Floats) -> "Scalings":
        """From training rows."""
        return cls(Scaling.of(rows, 0.15), Scaling.of(rows, 3.0))

    @property
    def width(self) -> int:
        """The number of columns that it gives."""
        return 2 * len(self.bent.mean)

    def __call__(self, do: Operations, rows: Tensor) -> Tensor:
        """Twice as many columns."""
        return do.join([self.bent(do, rows), self.straight(do, rows)])


class Reader(NamedTuple):
    """From rows of `INPUTS` to what a first layer takes."""

    names: tuple[str, ...]  # the fields that it reads, besides the ratios
    scalings: Scalings

    @classmethod
    def of(cls, rows: Floats, names: tuple[str, ...] = INPUTS) -> "Reader":
        """With its scaling from training rows."""
        return cls(names, Scalings.of(_with_ratios(NUMPY, rows, names)))

    def __call__(self, do: Operations, rows: Tensor) -> Tensor:
        """The scaled columns."""
        return self.scalings(do, _with_ratios(do, rows, self.names))


_COLUMNS = [Situation._fields.index(name) for name in INPUTS]


def inputs_of(situations: Tensor) -> Floats:
    """The columns of `INPUTS`."""
    return np.asarray(situations.take(_COLUMNS, axis=-1), np.float32)


def ranges_of(rows: Floats) -> dict[str, tuple[float, float]]:
    """The least and the most of each input in training, and a margin."""

    def widened(end: float, way: int) -> float:
        return float(f"{end + math.copysign(RANGE_MARGIN * end, way):.3g}")

    ends = zip(INPUTS, rows.min(axis=0).tolist(), rows.max(axis=0).tolist(), strict=True)
    return {name: (widened(low, -1), widened(high, 1)) for name, low, high in ends}
