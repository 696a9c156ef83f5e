import json

from click.testing import CliRunner

from usv_dnn_supervisor.benchmark.cases import benchmark_boats, cases, validation_boats
from usv_dnn_supervisor.benchmark.contest import TRIM_ALONE, TRIM_WARM, WARM, Contest
from usv_dnn_supervisor.benchmark.summary import summarise
from usv_dnn_supervisor.cli import main
from usv_dnn_supervisor.sim.scenarios.conditions import CONDITIONS
from usv_dnn_supervisor.sim.scenarios.hull_files import HULLS
from usv_dnn_supervisor.supervisor.decision import Supervisor


def test_the_warm_up_is_another_route_in_another_current():
    everything = cases(benchmark_boats())
    assert len(everything) == 14 * 5 * 3 * 2
    for case in everything:
        voyage, warm_up = case.scenario, case.warm_up
        assert voyage.boat == warm_up.boat and voyage.behaviour.points != warm_up.behaviour.points
        assert voyage.sea.current_east != warm_up.sea.current_east


def test_validation_shares_no_boat_and_no_route_with_the_test_set():
    test, validation = cases(benchmark_boats()), cases(validation_boats(), "validation")
    for part in (lambda voyage: voyage.boat.hull, lambda voyage: voyage.behaviour.points):
        assert not {part(c.scenario) for c in test} & {part(c.scenario) for c in validation}


def test_the_shipped_model_on_the_validation_set():
    contest = Contest(cases(validation_boats(), "validation"), Supervisor())
    contest.sail_ours()
    figures = summarise(contest)["contenders"]
    for name, most in {WARM: 0.72, TRIM_ALONE: 0.57, TRIM_WARM: 0.40}.items():
        assert figures[name]["mean_error"]["ratio"] <= most and not figures[name]["unfinished"]
        assert figures[name]["rudder_travel"]["ratio"] <= 1.15
        assert 0.87 <= contest.forecasts[name].inside_interval <= 0.93


def test_a_hull_that_finishes_nothing_is_named(tmp_path):
    (tmp_path / "log.yaml").write_text((HULLS / "otter.yaml").read_text() + "autopilot: {kp: 0}")
    arguments = ["benchmark", "--hull", str(tmp_path / "log.yaml"), "--out", str(tmp_path)]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 1 and "no voyage finishes" in result.output


def test_the_command(tmp_path):
    arguments = ["benchmark", "--hull", "heron", "--effort", "0.08", "--out", str(tmp_path)]
    arguments += ["--validation", "--voyages", "5"]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0, result.output
    assert (
        "hindsight ceiling" in result.output and "<svg" in (tmp_path / "benchmark.svg").read_text()
    )
    summary = json.loads((tmp_path / "results.json").read_text())
    error = {name: each["mean_error"]["ratio"] for name, each in summary["contenders"].items()}
    assert summary["hard_conditions"].keys() == CONDITIONS.keys() and "noise floor" in result.output
    assert error["classical trim"] < error["best constant"]
    assert error["hindsight ceiling"] < error["best constant"] < 1
