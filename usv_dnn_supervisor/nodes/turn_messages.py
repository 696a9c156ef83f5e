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


def turn_in(message: Any) -> Any:
    """The `Turn` message in one of those."""
    return message.assessment.turn if isinstance(message, msg.Proposal) else message.turn


def record_in(message: Any) -> Situation | Assessment | Proposal:
    """The step's record in one of those."""
    if isinstance(message, msg.Proposal):
        return from_message(Proposal, message)
    if isinstance(message, msg.Assessment):
        return from_message(Assessment, message)
    return from_message(Situation, message.situation)


def name_of(turn: Any) -> tuple[int, int, float]:
    """What tells one decision from another, in a `Turn`, its message or a `Receipt`."""
    return turn.epoch, turn.step, turn.time
