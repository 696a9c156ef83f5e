import json

import numpy as np
import pytest
from click.testing import CliRunner

from usv_dnn_supervisor.cli import main
from usv_dnn_supervisor.learning import training
from usv_dnn_supervisor.learning.dataset import Recipe
from usv_dnn_supervisor.learning.default.turns import family_turns
from usv_dnn_supervisor.sim.batch.plans import columns
from usv_dnn_supervisor.supervisor.decision import Supervisor
from usv_dnn_supervisor.supervisor.situation import Situation


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


def test_a_seed_gives_the_same_turns():
    one, again, other = (family_turns(Recipe("default", seed, 12)) for seed in (3, 3, 4))
    np.testing.assert_array_equal(one.labels, again.labels)
    assert not np.array_equal(one.situations[:5], other.situations[:5])


def test_the_networks_see_estimates_both_cold_and_warm():
    data = family_turns(Recipe("default", 0, 40))
    first_turns = columns(data.situations[columns(data.situations).follows_line == 0])
    assert first_turns.confidence.min() < 0.3 < 0.8 < first_turns.confidence.max()
    rest, held = data.holding_out(5)
    assert len(held) and not set(rest.groups) & set(held.groups)


def test_from_a_hull_file_to_a_model_that_the_boat_loads(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "LAPS", (training.LAPS[0], training.LAPS[0]._replace(boats=1)))
    dataset, model = tmp_path / "turns.npz", tmp_path / "model"
    assert run("dataset", "--size", 200, "--hull", "otter", "--out", dataset).exit_code == 0
    result = run("train", "--dataset", dataset, "--effort", 0.2, "--out", model, "--json")
    assert result.exit_code == 0, result.output
    assert json.loads(result.stdout)["export_error"] < 1e-4
    assert "--hull otter" in (model / "README.md").read_text()
    # So small a dataset holds out too few turns to judge by, so these are of other boats.
    unseen, supervisor = family_turns(Recipe("default", 1, 40)), Supervisor(model)
    decisions = [supervisor(Situation(*row)) for row in unseen.situations.tolist()]
    levels = [decision.mission_forecast.level for decision in decisions]
    assert np.mean(levels == unseen.levels[:, 0]) > 0.6
    assert np.mean([decision.retune for decision in decisions]) > 0.2


@pytest.mark.parametrize(
    ("contents", "message"), [(None, "`usv-supervisor dataset` makes one"), (b"x", "not a dataset")]
)
def test_a_wrong_dataset_is_named(tmp_path, contents, message):
    if contents:
        (tmp_path / "turns.npz").write_bytes(contents)
    result = run("train", "--dataset", tmp_path / "turns.npz")
    assert result.exit_code == 1 and message in result.output
