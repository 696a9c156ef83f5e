import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from usv_msgs import msg

from usv_dnn_supervisor.nodes import pictures, topics
from usv_dnn_supervisor.nodes.level_predictor import LevelPredictorNode
from usv_dnn_supervisor.nodes.los_estimator import LosEstimatorNode
from usv_dnn_supervisor.nodes.los_publisher import LosPublisher


def proposal(step, leave_because=""):
    """One that takes the turn at (60, -40) from level 4 to level 2."""
    turn = msg.Turn(
        step=step, acting=True, leg=msg.Leg(end_x=60.0, end_y=-40.0, capture_radius=5.0)
    )
    return msg.Proposal(
        assessment=msg.Assessment(turn=turn, forecast=msg.Forecast(level=4, mean_error=3.0)),
        plan=msg.Plan(capture_radius=9.0, turn_lead=8.0, straight_lead=3.0, damper=1.0),
        forecast=msg.Forecast(level=2, mean_error=0.5),
        leave_because=leave_because,
    )


@pytest.mark.parametrize(
    ("confirmed", "level", "text", "width"),
    [(True, 2, "level 4 > 2", 18), (False, 4, "level 4 (could be 2)", 10)],
)
def test_a_turn_is_shown_and_scored_by_the_settings_that_it_really_has(
    graph, confirmed, level, text, width
):
    node = graph.start(LosPublisher)
    decisions, results, arrays = map(
        graph.record, (topics.DECISION, topics.TURN_RESULT, pictures.MARKERS)
    )
    proposals, outcomes = graph.publisher(topics.PROPOSAL), graph.publisher(topics.OUTCOME)
    proposals.publish(proposal(1))
    graph.until(lambda: decisions and arrays, node.beat)
    assert "could be" in arrays[-1].markers[1].text  # until the helm has confirmed it
    graph.publisher(topics.RECEIPT).publish(msg.Receipt(step=1, retuned=confirmed))
    graph.until(lambda: arrays[-1].markers[1].text == text, node.beat)
    disc, label = arrays[-1].markers
    assert (disc.pose.position.x, disc.scale.x, label.text) == (60, width, text)

    proposals.publish(proposal(2, "decided before the first turn is over"))
    graph.until(lambda: len(decisions) == 2)
    outcomes.publish(msg.Outcome(turn=decisions[0].turn, level=3))
    [result] = graph.until(lambda: results)
    assert (result.predicted.level, result.outcome.level, result.retuned) == (level, 3, confirmed)


def test_a_network_that_gives_no_number_is_named_until_it_gives_one(graph):
    graph.start(LosPublisher)
    decisions, health = graph.record(topics.DECISION), graph.record(topics.HEALTH)
    proposals = graph.publisher(topics.PROPOSAL)
    proposals.publish(proposal(1, leave_because="DNN-2 gave no number"))
    graph.until(lambda: decisions and health and "DNN-2" in health[-1].message)
    assert not decisions[0].retune
    proposals.publish(proposal(2))
    graph.until(lambda: health[-1].level == DiagnosticStatus.OK)


def test_trouble_on_our_settings_is_a_warning(graph):
    graph.start(LosPublisher)
    health, handed_back = (
        graph.record(topics.HEALTH),
        proposal(1, "the boat circles on our settings"),
    )
    handed_back.assessment.situation.trouble = 1.0
    graph.publisher(topics.PROPOSAL).publish(handed_back)
    graph.until(lambda: health and "circles" in health[-1].message)
    assert health[-1].level == DiagnosticStatus.WARN


def test_nodes_of_one_process_decide_each_turn_once_and_still_publish(graph):
    for node in (LevelPredictorNode, LosEstimatorNode):
        graph.start(node, model="paper")
    graph.start(LosPublisher)
    proposals, decisions = graph.record(topics.PROPOSAL), graph.record(topics.DECISION)
    approaches = graph.publisher(topics.APPROACH)
    for step in (1, 2, 3):
        approaches.publish(msg.Approach(turn=msg.Turn(step=step)))
        graph.until(lambda step=step: len(proposals) >= step and len(decisions) >= step)
    assert [each.turn.step for each in decisions] == [1, 2, 3]
