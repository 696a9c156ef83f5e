"""The retuning supervisor with one part taken away. The networks are not trained anew for it."""

from collections.abc import Callable
from copy import copy

import numpy as np

from usv_dnn_supervisor.estimation import steering
from usv_dnn_supervisor.guidance.geometry import Array, Reals
from usv_dnn_supervisor.supervisor import gate
from usv_dnn_supervisor.supervisor.decision import Supervisor
from usv_dnn_supervisor.supervisor.networks import LosEstimator
from usv_dnn_supervisor.supervisor.situation import Situation, columns

NO_GATE = "DNN-1's check"
_STEERING = ("gain", "turn_rate", "lag", "delay", "learned_speed", "confidence", "misfit")
_CURRENT = ("set_in", "push_in", "set_out", "push_out", "crab")


class _OneLead(LosEstimator):
    def wishes(self, situations: Array) -> Array:
        plans = super().wishes(situations)
        plans[:, 1:3] = np.sqrt(plans[:, 1] * plans[:, 2])[:, None]
        return plans


def ablations(whole: Supervisor) -> dict[str, Callable[[Array], Array]]:
    """From rows of situations to rows of plans, each by the name of the part that it lacks."""
    one_lead = copy(whole)
    one_lead.estimator = _OneLead(one_lead.directory)

    def told(situations: Array, **changes: Reals) -> Array:
        changed = Situation._make(situations.T)._replace(**changes)
        return whole.decide_all(np.stack(changed, axis=-1))

    def no_boat(situations: Array) -> Array:
        known, nothing = columns(situations), np.zeros(steering.EVIDENCE_SIZE)
        boats = np.column_stack([known.boat_length, known.speed]).tolist()
        priors = np.array([steering.estimate(nothing, *boat) for boat in boats])
        return told(situations, **dict(zip(_STEERING, priors.T, strict=True)))

    def no_wheel_over(situations: Array) -> Array:
        own = np.asarray(columns(situations).capture_radius)
        return told(situations, min_capture=own, max_capture=own)

    return {
        "the steering estimate": no_boat,
        "the current": lambda rows: told(rows, **dict.fromkeys(_CURRENT, np.zeros(len(rows)))),
        "wheel-over": no_wheel_over,
        "the second lead": one_lead.decide_all,
        NO_GATE: lambda rows: gate.unchecked(rows, whole.estimator.wishes(rows)),
    }
