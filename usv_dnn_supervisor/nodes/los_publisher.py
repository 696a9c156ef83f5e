"""The gate: decides what the helm is to have for each turn, and afterwards says how it went."""

from typing import Any

from usv_msgs import msg

from usv_dnn_supervisor.nodes import topics
from usv_dnn_supervisor.nodes.base import SupervisorNode
from usv_dnn_supervisor.nodes.messages import from_message, to_message
from usv_dnn_supervisor.nodes.pictures import turn_markers
from usv_dnn_supervisor.supervisor.decision import Proposal, decide


class LosPublisher(SupervisorNode):
    """Turns each `Proposal` into a `Decision`, and each `Outcome` into a `TurnResult`."""

    NAME = "los_publisher"

    def __init__(self, **options: Any) -> None:
        """Subscribes to both."""
        super().__init__(**options)
        self._open: list[Any] = []  # the last decisions whose turns have not ended; two at most
        self._decisions = self.publisher(topics.DECISION)
        self._results = self.publisher(topics.TURN_RESULT)
        self._markers = self.publisher(topics.MARKERS)
        self.subscribe(topics.PROPOSAL, self._on_proposal)
        self.subscribe(topics.OUTCOME, self._on_outcome)

    def on_heartbeat(self) -> None:
        """Shows the coming turn."""
        if self._open and self._markers.get_subscription_count():
            self._markers.publish(turn_markers(self._open[-1]))

    def _on_proposal(self, heard: Any) -> None:
        proposal = from_message(Proposal, heard)
        decision = to_message(msg.Decision, decide(proposal), turn=heard.assessment.turn)
        self._decisions.publish(decision)
        self._open = [*self._open[-1:], decision]
        if proposal.leave_because.endswith("gave no number"):
            self.health.warn("model", f"{proposal.leave_because}: the mission's settings stay")
        elif "model" in self.health.conditions:
            self.health.ok("model", "the networks give numbers again")

    def _on_outcome(self, outcome: Any) -> None:
        for decision in self._open:
            if decision.turn == outcome.turn:
                retuned = decision.retune and decision.turn.acting
                predicted = decision.forecast if retuned else decision.mission_forecast
                self._results.publish(
                    msg.TurnResult(outcome=outcome, retuned=retuned, predicted=predicted)
                )
                self._open = [later for later in self._open[1:] if later is not decision]
                return
