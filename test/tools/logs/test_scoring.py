from pathlib import Path

import numpy as np
import pytest

from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.supervisor.turn_tracker import TurnTracker
from usv_dnn_supervisor.tools.logs.logbook import read_logbook
from usv_dnn_supervisor.tools.logs.replay import WANTED, Replay
from usv_dnn_supervisor.tools.logs.scoring import Fixes, passages_of, score
from usv_dnn_supervisor.tools.score import score_log

RUNS = Path(__file__).parents[2] / "data" / "reference-runs"


def test_measures_are_weighted_by_time():
    behaviour = Behaviour("a", ((0, 0), (100, 0)), speed=1)
    passages = passages_of(behaviour, [behaviour.leg(step, (-9, 0)) for step in (0, 1)], reached=2)
    time, x, y = np.array([[0.0, -5, 9], [1, 0, 1], [4, 50, -3], [5, 98, 0]]).T
    fixes = Fixes(time, x, y, np.array([1.0, 3, 1, 0]), np.array([0, 1, 1, 1]))
    rudder = np.arange(5.0), np.array([50.0, 40, 10, 15, 15])
    measures = score(fixes, passages, 4, rudder).measures
    assert (measures.duration_s, measures.mean_error_m, measures.max_error_m) == (4, 1.5, 3)
    assert (measures.variance_m2, measures.iae_m_s, measures.itae_m_s2) == (0.75, 6, 4.5 + 10.5)
    assert (measures.rudder_travel, measures.closest_approach_m) == (45, (1, 2))


@pytest.mark.parametrize("run", ["alpha-slow-calm", "mow-slow-current"])
def test_a_turn_scores_as_it_does_on_board(run):
    log, tracker = read_logbook(RUNS / run / "run.alog.gz", also=WANTED), TurnTracker(4)
    list(Replay(log).play(tracker))
    on_board = {outcome.step: outcome.mean_error for outcome in tracker.take_outcomes()}
    ashore = {turn.waypoint: turn.mean_error_m for turn in score_log(log, 4).turns.values()}
    assert ashore == pytest.approx(on_board, rel=0.02)
