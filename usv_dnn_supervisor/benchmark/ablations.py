"""The supervisor with one part taken away. The networks are not trained anew for it."""

import math
from collections.abc import Callable
from copy import copy

from usv_dnn_supervisor.estimation import estimator
from usv_dnn_supervisor.guidance.envelope import confine
from usv_dnn_supervisor.guidance.settings import Plan
from usv_dnn_supervisor.supervisor import decision
from usv_dnn_supervisor.supervisor.decision import Decision, Supervisor
from usv_dnn_supervisor.supervisor.networks import LosEstimator
from usv_dnn_supervisor.supervisor.situation import Situation

Decide = Callable[[Situation], Decision]

_BOAT = (
    *("gain", "turn_rate", "lag", "delay", "learned_speed", "confidence", "misfit"),
    *("slide", "slow_slide", "straight_speed", "turn_speed"),
)


class _OneLead(LosEstimator):
    def propose(self, situation: Situation) -> Plan:
        plan = super().propose(situation)
        lead = math.sqrt(plan.turn_lead * plan.straight_lead)
        return plan._replace(turn_lead=lead, straight_lead=lead)


def ablations(whole: Supervisor) -> dict[str, Decide]:
    """Each by the name of the part that it lacks."""
    one_lead = copy(whole)
    one_lead.estimator = _OneLead(one_lead.directory)

    def no_boat(situation: Situation) -> Decision:
        prior = estimator.boat_of(estimator.new_state(situation.boat_length), situation.speed)
        return whole(situation._replace(**{name: getattr(prior, name) for name in _BOAT}))

    def no_current(situation: Situation) -> Decision:
        return whole(situation._replace(set_in=0.0, push_in=0.0, set_out=0.0, push_out=0.0))

    def no_wheel_over(situation: Situation) -> Decision:
        own = situation.capture_radius
        return whole(situation._replace(min_capture=own, max_capture=own))

    def no_check(situation: Situation) -> Decision:
        wish = whole.estimator.propose(situation)
        plan = confine(wish, situation.min_capture, situation.max_capture)
        own = decision.assess(whole.predictor, situation).forecast
        return Decision(plan, True, "unchecked", own, whole.predictor.forecast(situation, plan))

    return {
        "the boat estimate": no_boat,
        "the current": no_current,
        "wheel-over": no_wheel_over,
        "the second lead": one_lead,
        "DNN-1's check": no_check,
    }
