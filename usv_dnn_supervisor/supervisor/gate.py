"""The gate: which plans DNN-1 is asked about, and which of them may go to the helm.

All of it works on arrays, so that a boat and a batch of a thousand decide by the same code.
"""

import numpy as np
from numpy.typing import NDArray

from usv_dnn_supervisor.guidance.envelope import MIN_DAMPER, MIN_LEAD, confine
from usv_dnn_supervisor.guidance.geometry import Array, Reals
from usv_dnn_supervisor.guidance.measures import GOOD
from usv_dnn_supervisor.supervisor.networks import Forecast
from usv_dnn_supervisor.supervisor.situation import (
    Situation,
    columns,
    keeps_settings,
    mission_plans,
)

# By how much each chance may exceed that on the mission's settings, and what it is the chance of.
RISKS = {
    "cut_risk": (0.04, "it might cut the corner too deep"),
    "pass_risk": (0.025, "it might pass the waypoint further off"),
    "stray_risk": (0.008, "the boat might stray further from its route"),
    "frozen_risk": (0.02, "the boat would be at risk if these settings stayed"),
    "worse_risk": (0.25, "it might well track worse"),
}
OWN_SHARE = 0.9  # of the mission's own risk counts: where all is risky, we must make it less so
WARY = 0.5  # each trouble on a voyage leaves this share of those margins
MOST_TROUBLES = 3  # after so many, the rest of the voyage is left alone
OBJECTIONS = (
    "",
    "DNN-1 gave no number",
    *(objection for _, objection in RISKS.values()),
    "a bad turn would be worse than on the mission's settings",
    "no gain expected",
)

# How far each candidate lies from DNN-2's plan towards the mission's: its wheel-over, and the rest.
_RETREATS = np.array([(0, 0), (0.2, 0), (0.5, 0.15), (1, 0), (0.7, 0.5), (1, 1)])[:, [0, 1, 1, 1]]


def candidates(situations: Array, wishes: Array) -> Array:
    """For each situation, plans inside the envelope from the boldest to the mission's own."""
    known, own = columns(situations[:, None]), mission_plans(situations)[:, None]
    wished = confine(wishes[:, None], known.min_capture, known.max_capture)[..., :4]
    goal = np.maximum(own[..., :4], (0, MIN_LEAD, MIN_LEAD, MIN_DAMPER))
    plans: Array = np.empty((len(situations), len(_RETREATS), own.shape[-1]))
    plans[..., :4] = wished ** (1 - _RETREATS) * goal**_RETREATS
    plans[..., 4] = 0.0
    plans = confine(plans, known.min_capture, known.max_capture)
    plans[:, -1] = own[:, 0]
    plans = np.where((known.may_retune > 0)[..., None], plans, own)
    plans[..., 4] = known.may_trim
    return plans


def unchecked(situations: Array, wishes: Array) -> Array:
    """The plans that would go out if DNN-1 were not asked. Training and the benchmark sail them."""
    back = stands_back(columns(situations))[:, None]
    return np.where(back, mission_plans(situations), candidates(situations, wishes)[:, 0])


def most_risk(name: str, own: Reals, troubles: Reals = 0.0) -> Reals:
    """How large a risk may be, where it is `own` on the mission's settings."""
    return OWN_SHARE * own + WARY**troubles * RISKS[name][0]


def objections(
    situations: Array, own: Forecast, plans: Array, forecasts: Forecast
) -> NDArray[np.intp]:
    """For each plan, the index in `OBJECTIONS` of the first one against it; 0 if there is none.

    `own` has one column, for the mission's settings.
    """
    known = columns(situations[:, None])
    retunes = ~keeps_settings(plans, mission_plans(situations)[:, None])
    against: list[Reals] = [
        np.zeros(retunes.shape, bool),
        ~np.isfinite(sum(forecasts[2:]) + np.sum(forecasts.probabilities, axis=-1)),
        *(
            getattr(forecasts, name) > most_risk(name, getattr(own, name), known.caution)
            for name in RISKS
        ),
        forecasts.error_high > own.error_high,
        (forecasts.mean_error >= own.mean_error) | (retunes & (own.level <= GOOD)),
    ]
    return np.asarray(np.argmax(against, axis=0))


def stands_back(known: Situation) -> Reals:
    """Whether trouble keeps us from acting on this turn, whatever the networks say."""
    return (known.trouble > 0) | (known.caution >= MOST_TROUBLES)
