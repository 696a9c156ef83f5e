import json
import math

import numpy as np
import pytest
from click.testing import CliRunner

from usv_dnn_supervisor.benchmark.cases import benchmark_boats, cases
from usv_dnn_supervisor.cli import main
from usv_dnn_supervisor.sim.batch.sailing import sail
from usv_dnn_supervisor.sim.scenarios.hull_files import HULLS
from usv_dnn_supervisor.supervisor.decision import Supervisor


def test_the_warm_up_is_another_route_in_another_current():
    everything = cases(benchmark_boats())
    assert len(everything) == 14 * 5 * 3 * 2
    for case in everything:
        voyage, warm_up = case.scenario, case.warm_up
        assert voyage.boat == warm_up.boat and voyage.behaviour.points != warm_up.behaviour.points
        assert voyage.sea.current_east != warm_up.sea.current_east


def test_the_shipped_model_on_the_test_set():
    everything, supervisor = cases(benchmark_boats()), Supervisor()
    scenarios = [case.scenario for case in everything]
    profiles = [result.profile for result in sail([c.warm_up for c in everything], supervisor)]
    pairs = zip(sail(scenarios), sail(scenarios, supervisor, profiles), strict=True)
    pairs = [(stock, ours) for stock, ours in pairs if stock.finished]
    assert all(ours.finished for _, ours in pairs)
    ratios = [ours.measures.mean_error_m / stock.measures.mean_error_m for stock, ours in pairs]
    assert math.exp(np.log(ratios).mean()) <= 0.5


def test_a_hull_that_finishes_nothing_is_named(tmp_path):
    (tmp_path / "log.yaml").write_text((HULLS / "otter.yaml").read_text() + "autopilot: {kp: 0}")
    arguments = ["benchmark", "--hull", str(tmp_path / "log.yaml"), "--out", str(tmp_path)]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 1 and "no voyage finishes" in result.output


def test_the_command(tmp_path):
    arguments = ["benchmark", "--hull", "heron", "--effort", "0.15", "--out", str(tmp_path)]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0, result.output
    assert (
        "hindsight ceiling" in result.output and "<svg" in (tmp_path / "benchmark.svg").read_text()
    )
    summary = json.loads((tmp_path / "results.json").read_text())
    error = {name: each["mean_error"]["ratio"] for name, each in summary["contenders"].items()}
    rules = ("PX4 rule", "adaptive LOS", "varying look-ahead")
    assert error["best of the three rules"] <= min(error[rule] for rule in rules)
    assert error["hindsight ceiling"] < error["best constant"] < 1
    against = summary["against"]["ours, warm"]["best constant"]["ratio"]
    assert against == pytest.approx(error["ours, warm"] / error["best constant"], rel=1e-4)
