from collections import namedtuple

import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message
from usv_msgs import msg

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation.estimator import BoatEstimate
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.guidance.behaviour import Behaviour, Leg
from usv_dnn_supervisor.guidance.settings import Plan
from usv_dnn_supervisor.nodes.messages import check_fields, from_message, to_message
from usv_dnn_supervisor.supervisor.decision import Assessment, Decision, Proposal
from usv_dnn_supervisor.supervisor.networks import Forecast
from usv_dnn_supervisor.supervisor.situation import Situation

RECORDS = (Leg, Plan, Fix, BoatEstimate, Situation, Forecast, Assessment, Proposal, Decision)


def test_the_messages_match_their_records_and_an_old_build_is_named():
    check_fields(*RECORDS)
    with pytest.raises(InputError, match="usv_msgs/Plan is of another version"):
        check_fields(namedtuple("Plan", [*Plan._fields, "added"]))


def test_records_cross_the_wire_unchanged():
    situation = Situation(*np.arange(len(Situation._fields)) / 7)
    forecast = Forecast(3, (0.1, 0.2, 0.4, 0.2, 0.1), *range(len(Forecast._fields) - 2))
    proposal = Proposal(Assessment(situation, forecast, "é"), Plan(1, 2, 3, 4), forecast, "")
    leg = Behaviour("survey", ((0, 0), (5, 9)), 2).leg(1, (0, 0))
    for record in (proposal, leg):
        kind = getattr(msg, type(record).__name__)
        wire = serialize_message(to_message(kind, record))
        assert from_message(type(record), deserialize_message(wire, kind)) == record
