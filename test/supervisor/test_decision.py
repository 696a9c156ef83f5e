import json
import math
import shutil

import onnx
import pytest

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.settings import Plan
from usv_dnn_supervisor.sim.batch.sailing import sail
from usv_dnn_supervisor.sim.scenarios import missions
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


class Told:
    """Networks that answer as the test says."""

    def __init__(self, plan, judge):
        self.propose = lambda situation: plan
        self.forecast = lambda situation, plan: judge(plan)
        self.out_of_range = lambda situation: ""

    def decide(self, situation, extra=0.0):
        assessment = decision.assess(self, situation)
        return decision.decide(decision.propose(self, self, assessment, extra))


def forecast(error, overreach=-1.0, level=3, passing=1.0):
    return Forecast(level, (0.2,) * 5, error, passing, overreach)


def test_a_poor_turn_is_retuned(supervisor, turn):
    made = supervisor(turn)
    assert made.retune and made.forecast.mean_error < 0.7 * made.mission_forecast.mean_error
    assert sum(made.forecast.probabilities) == pytest.approx(1)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"speed": 12.0}, "speed 12 is outside the trained range"),
        ({"boat_length": 30.0}, "boat_length 30"),
        ({"lead": -1.0}, "no lead"),
        ({"set_out": math.nan}, "not a number"),
    ],
)
def test_the_mission_keeps_its_settings(supervisor, turn, change, reason):
    situation = turn._replace(**change)
    made = supervisor(situation)
    assert not made.retune and reason in made.reason
    assert made.plan == Plan.holding(situation.settings)


@pytest.mark.parametrize(
    ("plan", "judge", "reason"),
    [
        (Plan(9, 3, 3, 1), lambda plan: forecast(1.0, level=1), "good enough"),
        (Plan(9, 3, 3, 1), lambda plan: forecast(1.0), "no gain"),
        (Plan(9, 3, 3, 1), lambda plan: forecast(math.nan), "DNN-1 gave no number"),
        (Plan(9, math.inf, 3, 1), lambda plan: forecast(1.0), "DNN-2 gave no number"),
        (
            Plan(9, 3, 3, 1),
            lambda plan: forecast(1, 0.1, passing=16 - plan.turn_lead),
            "further off",
        ),
    ],
)
def test_the_gate(turn, plan, judge, reason):
    made = Told(plan, judge).decide(turn)
    assert not made.retune and reason in made.reason and made.plan == Plan.holding(turn.settings)


def test_wheel_over_is_put_off_until_the_boat_passes_close_enough(turn):
    told = Told(Plan(99, 3, 3, 1), lambda plan: forecast(plan.turn_lead, plan.capture_radius - 11))
    assert 7 < told.decide(turn).plan.capture_radius <= 11
    assert told.decide(turn, extra=3).plan.capture_radius == 14


def test_where_no_pass_is_sure_the_wheel_over_is_no_earlier_than_the_missions(turn):
    made = Told(Plan(12, 3, 3, 1), lambda plan: forecast(plan.turn_lead, 2.0)).decide(turn)
    assert made.retune and made.plan.capture_radius <= turn.capture_radius


def test_the_shipped_models_are_small():
    assert sum(path.stat().st_size for path in MODELS.glob("*/*.onnx")) < 1_000_000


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
