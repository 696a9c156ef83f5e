import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from usv_dnn_supervisor.cli import main
from usv_dnn_supervisor.learning import training
from usv_dnn_supervisor.learning.dataset import Dataset, Recipe, load_dataset
from usv_dnn_supervisor.learning.default import laps, trim_training
from usv_dnn_supervisor.learning.default.level_predictor import losses
from usv_dnn_supervisor.learning.default.reader import inputs_of
from usv_dnn_supervisor.learning.default.turns import family_turns
from usv_dnn_supervisor.learning.export import JAX
from usv_dnn_supervisor.supervisor.decision import Supervisor
from usv_dnn_supervisor.supervisor.situation import Situation, columns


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


@pytest.fixture
def one_short_lap(monkeypatch):
    monkeypatch.setattr(
        laps, "LAPS", (laps.LAPS[0]._replace(trim=laps.LAPS[1].trim._replace(rounds=10), boats=1),)
    )
    monkeypatch.setattr(training, "LAPS", laps.LAPS)
    monkeypatch.setattr(trim_training, "BOATS_A_FLEET", 10)


def test_from_a_hull_file_to_a_model_that_the_boat_loads(tmp_path, one_short_lap):
    dataset, model = tmp_path / "turns.npz", tmp_path / "model"
    assert run("dataset", "--size", 150, "--hull", "otter", "--out", dataset).exit_code == 0
    result = run("train", "--dataset", dataset, "--effort", 0.2, "--out", model, "--json")
    assert result.exit_code == 0, result.output
    assert json.loads(result.stdout)["export_error"] < 1e-3
    assert "--hull otter" in (model / "README.md").read_text()
    # So small a dataset holds out too few turns to judge by, so these are of other boats.
    unseen, supervisor = family_turns(Recipe("default", 1, 40)), Supervisor(model)
    decisions = [supervisor(Situation(*row)) for row in unseen.situations.tolist()]
    levels = [decision.mission_forecast.level for decision in decisions]
    assert supervisor.trim and np.mean(levels == unseen.levels[:, 0]) > 0.5


def test_a_dataset_of_version_1_is_trained_on():
    stored, recipe = load_dataset(Path(__file__).parents[2] / "data" / "version-1" / "dataset.npz")
    progress = laps.Progress.new(stored, recipe, np.random.default_rng(0))
    kept = Dataset.joined([progress.training, progress.held_out])
    assert set(stored.label("passing")[:, 1].tolist()) <= set(kept.label("passing")[:, 1].tolist())
    raw = progress.predictor(JAX, inputs_of(kept.situations)[:, None], kept.plans)
    assert np.isfinite(list(losses(raw, kept.labels).values())).all()


@pytest.mark.parametrize(
    ("contents", "message"), [(None, "`usv-supervisor dataset` makes one"), (b"x", "not a dataset")]
)
def test_a_wrong_dataset_is_named(tmp_path, contents, message):
    if contents:
        (tmp_path / "turns.npz").write_bytes(contents)
    result = run("train", "--dataset", tmp_path / "turns.npz")
    assert result.exit_code == 1 and message in result.output
