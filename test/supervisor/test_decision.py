import json
import math
import shutil
from copy import copy
from random import Random

import numpy as np
import onnx
import pytest

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.settings import Plan
from usv_dnn_supervisor.sim.batch.sailing import sail
from usv_dnn_supervisor.sim.scenarios import family, missions
from usv_dnn_supervisor.sim.scenarios.boat import Boat
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario, Sea
from usv_dnn_supervisor.supervisor import decision
from usv_dnn_supervisor.supervisor.networks import MODELS, Forecast


@pytest.fixture(scope="module")
def supervisor():
    return decision.Supervisor()


@pytest.fixture(scope="module")
def turn(supervisor):
    behaviour = missions.behaviour_on(missions.PAPER_ROUTE, 2.0)
    scenario = Scenario(Boat(), behaviour, missions.PAPER_START, Sea(0.3, 0))
    return sail([scenario], supervisor)[0].turns[1].situation


def test_a_poor_turn_is_retuned(supervisor, turn):
    made = supervisor(turn)
    assert made.retune and made.forecast.mean_error < 0.7 * made.mission_forecast.mean_error
    assert sum(made.forecast.probabilities) == pytest.approx(1)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"speed": 12.0}, "speed 12 is outside the trained range"),
        ({"boat_length": 80.0}, "boat_length 80"),
        ({"lead": -1.0, "may_retune": 0.0}, "no lead"),
        ({"set_out": math.nan}, "not a number"),
        ({"trouble": 1.0}, "the boat circles on our settings"),
        ({"caution": 3.0}, "too often"),
    ],
)
def test_the_mission_keeps_its_settings(supervisor, turn, change, reason):
    situation = turn._replace(**change)
    made = supervisor(situation)
    assert not made.retune and reason in made.reason
    assert made.plan == Plan.holding(situation.settings)
    assert supervisor.decide_all(np.array([situation])).tolist() == [list(made.plan)]


def test_a_batch_decides_as_the_three_nodes_do(supervisor):
    random, supervisor = Random("decisions"), supervisor.permitted(trim=True)
    drawn = [missions.draw_voyage(random, *family.draw_boat(random, "any")) for _ in range(30)]
    results = sail(drawn, supervisor) + sail(drawn, supervisor.permitted())
    turns = [turn for result in results for turn in result.turns]
    plans = supervisor.decide_all(np.array([turn.situation for turn in turns]))
    assert plans.tolist() == [list(turn.decision.plan) for turn in turns]
    assert 0 < sum(turn.decision.retune for turn in turns) < len(turns)


def told(supervisor, wish, judge):
    """A supervisor whose DNN-2 wishes that, and whose DNN-1 answers each `Plan` so."""

    def forecasts(situations, plans):
        usual = Forecast(3, (0.2,) * 5, mean_error=1.0, passing=1.0, overreach=-1.0)
        each = [usual._replace(**judge(Plan(*plan))) for plan in plans[0]]
        return Forecast._make(np.array([field]) for field in zip(*each, strict=True))

    made = copy(supervisor)
    made.predictor, made.estimator = copy(made.predictor), copy(made.estimator)
    made.predictor.forecasts, made.estimator.wishes = forecasts, lambda _: np.array([wish])
    return made


def shorter_is_better(**if_ours):
    return lambda plan: {"mean_error": plan.turn_lead} | (if_ours if plan.turn_lead < 8 else {})


@pytest.mark.parametrize(
    ("wish", "judge", "reason"),
    [
        (Plan(9, 3, 3, 1), lambda plan: {"level": 1}, "good enough"),
        (Plan(9, 3, 3, 1), lambda plan: {}, "no gain"),
        (Plan(9, 3, 3, 1), lambda plan: {"mean_error": math.nan}, "DNN-1 gave no number"),
        (Plan(9, 3, 3, 1), shorter_is_better(cut_risk=math.nan), "DNN-1 gave no number"),
        (Plan(9, math.inf, 3, 1), lambda plan: {}, "DNN-2 gave no number"),
        (Plan(9, 3, 3, 1), shorter_is_better(cut_risk=0.1), "cut the corner"),
        (Plan(9, 3, 3, 1), shorter_is_better(pass_risk=0.1), "further off"),
        (Plan(9, 3, 3, 1), shorter_is_better(stray_risk=0.02), "stray"),
        (Plan(9, 3, 3, 1), shorter_is_better(frozen_risk=0.1), "if these settings stayed"),
        (Plan(9, 3, 3, 1), shorter_is_better(worse_risk=0.5), "track worse"),
        (Plan(9, 3, 3, 1), shorter_is_better(more_rudder=2.0), "more rudder"),
        (Plan(9, 3, 3, 1), shorter_is_better(more_peak=0.2), "the largest error"),
        (Plan(9, 3, 3, 1), shorter_is_better(error_high=0.1), "a bad turn would be worse"),
    ],
)
def test_the_gate(supervisor, turn, wish, judge, reason):
    made = told(supervisor, wish, judge)(turn)
    assert not made.retune and reason in made.reason and made.plan == Plan.holding(turn.settings)


def test_wheel_over_is_put_off_until_the_corner_is_safe(supervisor, turn):
    def judge(plan):
        return {"mean_error": plan.turn_lead, "cut_risk": 0.5 * (plan.capture_radius > 11)}

    made = told(supervisor, Plan(99, 3, 3, 1), judge)(turn)
    assert 7 < made.plan.capture_radius <= 11 and made.plan.turn_lead < 5


def test_a_risk_that_the_mission_has_too_is_no_objection(supervisor, turn):
    def judge(plan):
        return {"mean_error": plan.turn_lead, "stray_risk": 0.02 * plan.turn_lead}

    assert told(supervisor, Plan(7, 3, 3, 1), judge)(turn).plan == Plan(7, 3, 3, 1)


def test_a_small_gain_is_worth_less_risk_than_a_large_one(supervisor, turn):
    judge = shorter_is_better(cut_risk=0.03)
    assert told(supervisor, Plan(7, 3, 3, 1), judge)(turn).retune
    assert not told(supervisor, Plan(7, 7.5, 3, 1), judge)(turn).retune


def test_on_a_string_of_short_legs_less_risk_of_a_cut_is_taken(supervisor, turn):
    slightly = told(supervisor, Plan(7, 3, 3, 1), shorter_is_better(cut_risk=0.03))
    assert slightly(turn._replace(leg_out=8.0, leg_after=100.0)).retune
    assert not slightly(turn._replace(leg_out=8.0, leg_after=8.0)).retune


@pytest.mark.parametrize(
    ("change", "retune"),
    [({}, True), ({"turn_rate": 0.05}, False), ({"confidence": 0.1}, False)],
)
def test_a_strong_current_needs_a_known_and_nimble_boat(supervisor, turn, change, retune):
    strong = turn._replace(set_in=0.8, turn_rate=0.6, confidence=0.8)._replace(**change)
    made = told(supervisor, Plan(7, 3, 3, 1), shorter_is_better())(strong)
    assert made.retune == retune and ("current is strong" in made.reason) != retune


def test_the_first_waypoint_keeps_its_wheel_over_unless_the_gain_is_clear(supervisor, turn):
    first = turn._replace(follows_line=0.0)
    assert told(supervisor, Plan(9, 3, 3, 1), shorter_is_better())(first).plan == Plan(7, 3, 3, 1)
    clear = told(supervisor, Plan(9, 3, 3, 1), shorter_is_better(more_peak=-0.4))
    assert clear(first).plan.capture_radius == 9


@pytest.mark.parametrize(("to_go", "trim"), [(140.0, 1), (60.0, 0)])
def test_a_long_straight_is_trimmed_though_its_turn_may_not_be(supervisor, turn, to_go, trim):
    def judge(plan):
        return {"mean_error": 2 - plan.trim, "pass_risk": 0.5 * plan.trim}

    made = told(supervisor, Plan(9, 3, 3, 1), judge)(turn._replace(may_trim=1.0, to_go=to_go))
    assert made.plan == Plan.holding(turn.settings)._replace(trim=trim)


def test_trouble_makes_the_gate_stricter(supervisor, turn):
    slightly = told(supervisor, Plan(7, 3, 3, 1), shorter_is_better(worse_risk=0.15))
    assert slightly(turn).retune and not slightly(turn._replace(caution=1.0)).retune


def test_the_shipped_models_are_small():
    assert sum(path.stat().st_size for path in MODELS.glob("*/*.onnx")) < 2_000_000


def rewrite(path, **changes):
    model = onnx.load(path)
    model.metadata_props[0].value = json.dumps(json.loads(model.metadata_props[0].value) | changes)
    onnx.save(model, path)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "is missing"),
        (lambda path: path.write_bytes(b"not a model"), "not an ONNX model"),
        (lambda path: shutil.copy(path.with_name("dnn2.onnx"), path), "does not give level_1"),
        (lambda path: rewrite(path, format_version=2), "format version"),
        (lambda path: rewrite(path, level_boundaries=[1, 2, 3, 4]), "other level boundaries"),
        (lambda path: rewrite(path, inputs=["salinity"]), "takes salinity"),
        (lambda path: rewrite(path, inputs=["speed"]), "does not fit its graph"),
    ],
)
def test_a_wrong_model_file_is_named(tmp_path, spoil, message):
    folder = shutil.copytree(MODELS / "paper", tmp_path / "model")
    spoil(folder / "dnn1.onnx")
    with pytest.raises(InputError, match=message) as error:
        decision.Supervisor(folder)
    assert "dnn1.onnx" in str(error.value)


def test_less_risk_is_taken_before_the_boat_has_been_seen_to_turn(supervisor, turn):
    slightly = told(supervisor, Plan(7, 3, 3, 1), shorter_is_better(cut_risk=0.07))
    calm = turn._replace(set_in=0.0, push_in=0.0)
    assert slightly(calm._replace(confidence=0.5)).retune
    assert not slightly(calm._replace(confidence=0.1)).retune


def test_trim_alone_leaves_a_boat_that_answers_slowly(supervisor, turn):
    alone = turn._replace(may_retune=0.0, may_trim=1.0)
    assert supervisor(alone).plan.trim
    slow = supervisor(alone._replace(lag=4.0, slide=3.0))
    assert not slow.plan.trim and "answers too slowly for trim alone" in slow.reason
