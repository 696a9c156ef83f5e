"""The gate: which plans DNN-1 is asked about, and which of them may go to the helm.

All of it works on arrays, so that a boat and a batch of a thousand decide by the same code.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from usv_dnn_supervisor.guidance.envelope import MIN_DAMPER, MIN_LEAD, confine
from usv_dnn_supervisor.guidance.geometry import Array, Reals
from usv_dnn_supervisor.guidance.measures import GOOD
from usv_dnn_supervisor.guidance.trim import letting_go
from usv_dnn_supervisor.supervisor.networks import Forecast
from usv_dnn_supervisor.supervisor.situation import (
    Situation,
    columns,
    keeps_settings,
    mission_plans,
    reach_of,
)


class Margins(NamedTuple):
    """How bold the gate is."""

    # By how much each of DNN-1's risks may exceed that on the mission's settings.
    cut_risk: float = 0.06
    pass_risk: float = 0.035
    stray_risk: float = 0.008
    frozen_risk: float = 0.04
    worse_risk: float = 0.25
    trimmed_cut: float = 0.5  # of the first counts where we trim
    alone_pass: float = 0.6  # of the second counts for trim alone, which cannot move a wheel-over
    unknown_boat: float = 0.5  # of the first four counts before the boat has been seen to turn
    own_share: float = 0.9  # of the mission's risk counts: where all is risky, we must lessen it
    # The first four are for a plan that lowers the logarithm of the error by this much. A smaller
    # gain is worth less risk, and a larger one a little more. With 0, the gain does not count.
    usual_gain: float = 0.4
    # Trim alone may hold a straight of so many seconds whatever it would do in the turn, since that
    # is decided again when it comes near; but not on a boat whose risks are greater than these.
    straight_s: float = 40.0
    straight_own_pass: float = 0.04  # on the mission's settings; twice this if we may retune
    straight_cut: float = 0.2
    straight_stray: float = 0.06
    # Where the next two legs are shorter than this together, one plan cuts several corners.
    short_legs: float = 25.0  # m
    # The most that `Forecast` may have of these two. With trim, twice the rudder is allowed.
    more_rudder: float = 0.75
    more_peak: float = 0.1
    # The way to the first waypoint is no known line, so its wheel-over is moved only for this.
    first_peak: float = -0.25
    # A current of this share of the speed is strong. We then leave alone a boat that we hardly
    # know, and a turn so slow that the current would carry the boat this many metres during it.
    strong_current: float = 0.25
    carried: float = 5.0
    # Trim alone leaves a boat that sails further than this while it answers a new course.
    alone_reach: float = 16.0  # m

    def most(self, risk: str, own: Reals, boldness: Reals = 1.0) -> Reals:
        """How large a risk may be, where it is `own` on the mission's settings."""
        return self.own_share * own + boldness * getattr(self, risk)


RISKS = {
    "cut_risk": "it might cut the corner too deep",
    "pass_risk": "it might pass the waypoint further off",
    "stray_risk": "the boat might stray further from its route",
    "frozen_risk": "the boat would be at risk if these settings stayed",
    "worse_risk": "it might well track worse",
}
MOST_WORTH = 1.6  # times the margins, for the largest gains
ON_SHORT_LEGS = 0.3  # times the risk of a cut that is allowed elsewhere
SEEN, KNOWN = 0.2, 0.4  # the confidence from which we have seen the boat turn, and know it
WARY = 0.5  # each trouble on a voyage leaves this share of the margins
MOST_TROUBLES = 3  # after so many, the rest of the voyage is left alone
OBJECTIONS = (
    "",
    "DNN-1 gave no number",
    "the current is strong, and might carry the boat off while it turns",
    "the boat answers too slowly for trim alone, which cannot move a wheel-over",
    *RISKS.values(),
    "it would take much more rudder",
    "it would raise the largest error",
    "a bad turn would be worse than on the mission's settings",
    "no gain expected",
)

# The candidates, in the order in which they are tried. Each lies so far from DNN-2's plan towards
# the mission's, in its wheel-over and in the rest, and then has its wheel-over times the last.
_CANDIDATES = np.array(
    [
        (0, 0, 1),
        (0, 0, 0.87),
        (0.25, 0, 1),
        (0, 0.3, 0.75),
        (0.5, 0.15, 1),
        (1, 0, 1),
        (0.7, 0.5, 1),
        (1, 1, 1),
    ]
)
_RETREATS = _CANDIDATES[:, [0, 1, 1, 1]]


def candidates(situations: Array, wishes: Array) -> Array:
    """For each situation, plans inside the envelope from the boldest to the mission's own."""
    known, own = columns(situations[:, None]), mission_plans(situations)[:, None]
    wished = confine(wishes[:, None], known.min_capture, known.max_capture)[..., :4]
    goal = np.maximum(own[..., :4], (0, MIN_LEAD, MIN_LEAD, MIN_DAMPER))
    plans: Array = np.empty((len(situations), len(_RETREATS), own.shape[-1]))
    plans[..., :4] = wished ** (1 - _RETREATS) * goal**_RETREATS
    plans[..., 0] *= _CANDIDATES[:, 2]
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


def objections(
    situations: Array, own: Forecast, plans: Array, forecasts: Forecast, margins: Margins
) -> NDArray[np.intp]:
    """For each plan, the index in `OBJECTIONS` of the first one against it; 0 if there is none.

    `own` has one column, for the mission's settings.
    """
    known = columns(situations[:, None])
    retunes = ~keeps_settings(plans, mission_plans(situations)[:, None])
    most = _most_risks(known, own, forecasts, margins)
    straight = known.to_go - letting_go(known.lead, known.capture_radius, known.speed)
    holds_line = ~retunes & (known.follows_line * straight > margins.straight_s * known.speed)
    holds_line &= own.pass_risk < margins.straight_own_pass * (1 + known.may_retune)
    most["pass_risk"] = np.where(holds_line, 1.0, most["pass_risk"])
    most["cut_risk"] = np.maximum(most["cut_risk"], holds_line * margins.straight_cut)
    # To let go at the end of such a straight has its own risks, so this limit stays for the turn.
    held_line = known.may_trim * known.along > margins.straight_s * known.speed
    most["stray_risk"] = np.maximum(
        most["stray_risk"], (holds_line | held_line) * margins.straight_stray
    )
    moves_first = (known.follows_line == 0) & (plans[..., 0] != known.capture_radius)
    against: list[Reals] = [
        none := np.zeros(retunes.shape, bool),
        ~np.isfinite(np.array(forecasts[2:]).sum(0) + np.asarray(forecasts.probabilities).sum(-1)),
        none | _may_be_carried_off(known, margins),
        none | ((known.may_retune == 0) & (reach_of(known) > margins.alone_reach)),
        *(getattr(forecasts, risk) > most[risk] for risk in RISKS),
        forecasts.more_rudder > margins.more_rudder * (1 + known.may_trim),
        forecasts.more_peak > np.where(moves_first, margins.first_peak, margins.more_peak),
        forecasts.error_high > own.error_high,
        (forecasts.mean_error >= own.mean_error) | (retunes & (own.level <= GOOD)),
    ]
    return np.asarray(np.array(against).argmax(axis=0))


def _most_risks(
    known: Situation, own: Forecast, forecasts: Forecast, margins: Margins
) -> dict[str, Reals]:
    boldness = wariness = WARY**known.caution
    if margins.usual_gain:
        worth = np.log(own.mean_error / forecasts.mean_error) / margins.usual_gain
        boldness = wariness * np.minimum(np.maximum(worth, 0.01), MOST_WORTH)
    boldness = boldness * np.where(known.confidence < SEEN, margins.unknown_boat, 1.0)
    alone = known.may_trim > known.may_retune
    shares = dict.fromkeys(RISKS, boldness) | {
        "cut_risk": boldness * np.where(known.may_trim, margins.trimmed_cut, 1.0),
        "pass_risk": boldness * np.where(alone, margins.alone_pass, 1.0),
        "worse_risk": wariness,
    }
    most = {risk: margins.most(risk, getattr(own, risk), shares[risk]) for risk in RISKS}
    short = (known.leg_after > 0) & (known.leg_out + known.leg_after < margins.short_legs)
    most["cut_risk"] = most["cut_risk"] * np.where(short, ON_SHORT_LEGS, 1.0)
    return most


def _may_be_carried_off(known: Situation, margins: Margins) -> Reals:
    """Where a boat ends up that is slow to come round in a strong current is largely chance.

    No forecast is good enough there. The turn after counts too, since this one leads into it.
    """
    current = np.hypot(known.set_in, known.push_in)
    turning_s = np.maximum(np.maximum(known.angle, np.abs(known.next_angle)), 1.0) / known.turn_rate
    doubtful = (known.confidence < KNOWN) | (current * turning_s > margins.carried)
    return (current > margins.strong_current * known.speed) & doubtful


def stands_back(known: Situation) -> Reals:
    """Whether trouble keeps us from acting on this turn, whatever the networks say."""
    return (known.trouble > 0) | (known.caution >= MOST_TROUBLES)
