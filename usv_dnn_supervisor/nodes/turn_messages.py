"""The messages of a turn's three steps, from the turn and the step's record, and back."""

from typing import Any

from usv_msgs import msg

from usv_dnn_supervisor.nodes.messages import from_message, to_message
from usv_dnn_supervisor.supervisor.decision import Assessment, Proposal
from usv_dnn_supervisor.supervisor.ingest import Turn
from usv_dnn_supervisor.supervisor.situation import Situation


def about_turn(turn: Turn, record: Situation | Assessment | Proposal) -> Any:
    """An `Approach`, an `Assessment` or a `Proposal`."""
    if isinstance(record, Proposal):
        return to_message(msg.Proposal, record, assessment=about_turn(turn, record.assessment))
    if isinstance(record, Assessment):
        return to_message(msg.Assessment, record, turn=to_message(msg.Turn, turn))
    situation = to_message(msg.Situation, record)
    return msg.Approach(turn=to_message(msg.Turn, turn), situation=situation)


def turn_and_record(message: Any) -> tuple[Turn, Situation | Assessment | Proposal]:
    """What one of those holds."""
    if isinstance(message, msg.Proposal):
        return from_message(Turn, message.assessment.turn), from_message(Proposal, message)
    if isinstance(message, msg.Assessment):
        return from_message(Turn, message.turn), from_message(Assessment, message)
    return from_message(Turn, message.turn), from_message(Situation, message.situation)
