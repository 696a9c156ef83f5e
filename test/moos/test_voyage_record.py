import math

from hypothesis import given
from hypothesis import strategies as st

from usv_dnn_supervisor.guidance.settings import Plan
from usv_dnn_supervisor.moos.voyage_record import (
    DecisionRecord,
    OutcomeRecord,
    parse_decision,
    parse_outcome,
)

DECISION = DecisionRecord("survey", 3, "retune", Plan(3.3, 2.8, 3.8, 0.1), "why", 4, 2, 1.79, 0.5)
OUTCOME = OutcomeRecord("survey", 3, True, 2, 0.41, 2, 0.5)


def test_what_is_posted_is_read_back():
    assert parse_decision(DECISION.text()) == DECISION
    assert parse_outcome(OUTCOME.text()) == OUTCOME
    assert math.isnan(parse_decision(DECISION._replace(error=math.nan).text()).error)


@given(st.text())
def test_text_stays_text(text):
    read = parse_decision(DECISION._replace(behaviour=text, reason=f"{text},step=9").text())
    assert read._replace(behaviour="survey", reason="why") == DECISION


def test_a_decision_of_the_first_release():
    read = parse_decision(
        "behaviour=a,step=3,action=retune,mission_level=4,level=4,capture_radius=3.3,turn_lead=2.8,"
        "straight_lead=3.8,damper=0.1,reason=level 4 expected: 0.99 m against 1.79 m"
    )
    assert (read.plan.turn_lead, read.error, read.mission_error) == (2.8, 0.99, 1.79)


def test_damaged_text_is_no_record():
    assert parse_decision(DECISION.text()[:60]) is None
    assert parse_outcome(OUTCOME.text().replace("step=3", "step=x")) is None
