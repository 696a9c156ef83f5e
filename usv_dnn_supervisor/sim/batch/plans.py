"""Plans by the array, for searching and exploring: the last axis has the fields of `Plan`."""

import numpy as np

from usv_dnn_supervisor.guidance import envelope
from usv_dnn_supervisor.guidance.geometry import Array, Reals
from usv_dnn_supervisor.sim.physics.records import Records
from usv_dnn_supervisor.supervisor.situation import Situation


def columns(situations: Reals) -> Situation:
    """A situation whose every field is a column of these rows."""
    return Situation(*(situations[..., at] for at in range(len(Situation._fields))))


def mission_plans(legs: Records) -> Array:
    """For each leg, the plan that holds the mission's own settings."""
    return np.stack([legs[name] for name in ("capture_radius", "lead", "lead", "damper")], axis=-1)


def bounds(situations: Reals) -> tuple[Array, Array]:
    """The least and the most that the envelope allows, a row for each situation."""
    known, count = columns(situations), len(situations)
    low = np.tile((0, envelope.MIN_LEAD, envelope.MIN_LEAD, envelope.MIN_DAMPER), (count, 1))
    high = np.tile((0, envelope.MAX_LEAD, envelope.MAX_LEAD, envelope.MAX_DAMPER), (count, 1))
    low[:, 0], high[:, 0] = known.min_capture, known.max_capture
    return low, high


def scatter(
    random: np.random.Generator, situations: Array, centres: Array, spread: Array, count: int
) -> Array:
    """`count` plans inside the envelope around each centre; `spread` is in their logarithms."""
    low, high = bounds(situations)
    factors = np.exp(spread * random.standard_normal((len(centres), count, centres.shape[1])))
    plans: Array = np.clip(np.round(centres[:, None] * factors, 1), low[:, None], high[:, None])
    return plans
