"""What a log teaches of its boat and of its day."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation.estimator import BoatEstimate
from usv_dnn_supervisor.estimation.profile import Profile
from usv_dnn_supervisor.estimation.steering import MIN_GAIN
from usv_dnn_supervisor.guidance.geometry import Point
from usv_dnn_supervisor.supervisor.turn_tracker import TurnTracker
from usv_dnn_supervisor.tools.logs.hull_fit import HullFit, fit_hull
from usv_dnn_supervisor.tools.logs.replay import Replay

LEAST_CONFIDENCE = 0.1  # about two seconds of turning
MOST_DOUBT = 0.1  # m/s, of a current that is known
FITTED_LOGS = 3  # the last ones


class Learned(NamedTuple):
    """The boat after some logs, and the day of the last."""

    profile: Profile
    boat: BoatEstimate
    fit: HullFit | None
    current: Point | None
    no_current_because: str


def learn(replays: Sequence[Replay], length: float, profile: Profile | None = None) -> Learned:
    """Learns from the logs in turn, as the boat would have. Raises `InputError` if it cannot."""
    currents = []
    for replay in replays:
        tracker = TurnTracker(length, profile)
        list(replay.play(tracker))
        profile, boat = tracker.profile, tracker.boat
        currents.append((boat.current_east, boat.current_north))
    path = replays[-1].path
    if not profile or boat.confidence < LEAST_CONFIDENCE:
        raise InputError(
            f"{path} shows no turn under a waypoint behaviour alone, so there is nothing to "
            "learn from"
        )
    if boat.gain < 1.2 * MIN_GAIN:
        raise InputError(
            f"in {path} the heading does not follow the helm's orders: is the compass frozen, or "
            "the boat steered by something else?"
        )
    fit = fit_hull(replays[-FITTED_LOGS:], boat, currents[-FITTED_LOGS:])
    why = replays[-1].hidden_current
    if not fit or fit.current_doubt > MOST_DOUBT:
        why = why or "the boat sailed too few headings to show the current"
    profile = replace(profile, hull=fit.best.hull if fit else {})
    return Learned(profile, boat, fit, fit.best.current if fit and not why else None, why)
