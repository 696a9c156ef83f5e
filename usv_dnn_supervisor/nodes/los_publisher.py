"""The gate: decides what the helm is to have for each turn, and afterwards says how it went."""

from collections import deque
from typing import Any

from usv_msgs import msg

from usv_dnn_supervisor.moos.voyage_record import NOT_APPLIED
from usv_dnn_supervisor.nodes import topics
from usv_dnn_supervisor.nodes.base import SupervisorNode
from usv_dnn_supervisor.nodes.messages import fill
from usv_dnn_supervisor.nodes.neighbours import Inbox, give_way
from usv_dnn_supervisor.nodes.pictures import MARKERS, turn_markers
from usv_dnn_supervisor.nodes.turn_messages import name_of
from usv_dnn_supervisor.supervisor.decision import Proposal, decide
from usv_dnn_supervisor.supervisor.ingest import Turn


def _where(turn: Any) -> str:
    return f"the turn at ({turn.leg.end_x:.0f}, {turn.leg.end_y:.0f})"


def _in_words(decision: Any, receipt: Any) -> str:
    turn, plan = decision.turn, decision.plan
    why_not = f"; {NOT_APPLIED}: {receipt.reason}" if receipt.reason else ""
    what = "trim, on the mission's settings"
    if decision.retune:
        what = (
            f"capture radius {plan.capture_radius:g}, lead {plan.straight_lead:g} then "
            f"{plan.turn_lead:g}, damper {plan.damper:g}{', and trim' if plan.trim else ''}"
        )
    gets = "gets" if _applied(decision, receipt) else "would get"
    return f"{_where(turn)} {gets} {what}; {decision.reason}{why_not}"


def _acts(decision: Any) -> bool:
    return bool(decision.retune or decision.plan.trim)


def _applied(decision: Any, receipt: Any) -> bool:
    return bool(receipt.retuned if decision.retune else not receipt.reason)


class LosPublisher(SupervisorNode):
    """Turns each `Proposal` into a `Decision`, and each `Outcome` into a `TurnResult`."""

    NAME = "los_publisher"

    def __init__(self, **options: Any) -> None:
        """Subscribes to both, and to the bridge's receipts."""
        super().__init__(**options)
        self._recent: deque[Any] = deque(maxlen=4)
        self._applied: deque[Any] = deque(maxlen=4)  # by their receipts
        self._ended: Any = None  # the last decision whose turn is over
        self._blank = msg.Decision()  # made ahead, since that takes longer than filling it
        self._decisions = self.publisher(topics.DECISION)
        self._results = self.publisher(topics.TURN_RESULT)
        self._markers = self.publisher(MARKERS)
        Inbox(self, topics.PROPOSAL, self._on_proposal)
        self.subscribe(topics.RECEIPT, self._on_receipt)
        self.subscribe(topics.OUTCOME, self._on_outcome)

    def on_heartbeat(self) -> None:
        """Shows the coming turn."""
        coming = self._recent and self._recent[-1] is not self._ended
        if coming and self._markers.get_subscription_count():
            decision = self._recent[-1]
            self._markers.publish(turn_markers(decision, applied=decision in self._applied))

    def _on_proposal(self, turn: Turn, proposal: Proposal) -> None:
        decision = fill(self._blank, decide(proposal))
        fill(decision.turn, turn)
        self._decisions.publish(decision)
        give_way()
        self._blank = msg.Decision()
        self._recent.append(decision)
        if not _acts(decision):
            self.get_logger().info(f"{_where(decision.turn)} is left alone: {decision.reason}")
        if proposal.assessment.situation.trouble:
            self.health.warn("trouble", f"{decision.reason}: the mission's settings go back")
        elif _acts(decision) and "trouble" in self.health.conditions:
            self.health.ok("trouble", "we act on the boat again")
        if proposal.leave_because.endswith("gave no number"):
            self.health.warn("model", f"{proposal.leave_because}: the mission's settings stay")
        elif "model" in self.health.conditions:
            self.health.ok("model", "the networks give numbers again")

    def _on_receipt(self, receipt: Any) -> None:
        for decision in self._recent:
            if _acts(decision) and name_of(decision.turn) == name_of(receipt):
                self._applied.extend([decision] * _applied(decision, receipt))
                self.get_logger().info(_in_words(decision, receipt))

    def _on_outcome(self, outcome: Any) -> None:
        decision = next((each for each in self._recent if each.turn == outcome.turn), None)
        if decision is None:  # this node has been started since
            return
        self._ended = decision
        applied = decision in self._applied
        retuned = applied and decision.retune
        predicted = decision.forecast if applied else decision.mission_forecast
        self._results.publish(msg.TurnResult(outcome=outcome, retuned=retuned, predicted=predicted))
        self.get_logger().info(
            f"{_where(outcome.turn)} went at level {outcome.level} ({outcome.mean_error:.2f} m); "
            f"level {predicted.level} was expected"
        )
