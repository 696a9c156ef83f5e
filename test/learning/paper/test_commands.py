"""`dataset`, `train` and `reproduce` for the paper's model at a tiny size, and what we ship."""

import json
import xml.etree.ElementTree as ET

import numpy as np
import onnxruntime
import pytest
from click.testing import CliRunner

from usv_dnn_supervisor.cli import main
from usv_dnn_supervisor.guidance.measures import LEVELS
from usv_dnn_supervisor.learning.dataset import load_dataset
from usv_dnn_supervisor.learning.paper import networks
from usv_dnn_supervisor.learning.paper.networks import DNN1_INPUTS, DNN1_WIDTHS
from usv_dnn_supervisor.learning.paper.reproduction import published
from usv_dnn_supervisor.sim.batch.sailing import sail
from usv_dnn_supervisor.supervisor.decision import Supervisor
from usv_dnn_supervisor.supervisor.networks import MODELS
from usv_dnn_supervisor.tools.demo.mission import paper_scenario

FILES = ("dnn1.onnx", "dnn2.onnx")


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def outputs(path, rows):
    session = onnxruntime.InferenceSession(str(path), providers=["CPUExecutionProvider"])
    return session.run(None, {"inputs": rows})[0]


def make_dataset(path, seed, size):
    run("dataset", "--model", "paper", "--seed", seed, "--size", size, "--out", path)
    return load_dataset(path)[0]


def train(dataset, out):
    options = ("--dataset", dataset, "--effort", 0.005, "--out", out)
    return json.loads(run("train", "--model", "paper", *options, "--json"))


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    """Of another seed than the shipped model's, which has therefore seen none of it."""
    path = tmp_path_factory.mktemp("paper") / "turns.npz"
    make_dataset(path, seed=1, size=1200)
    return path


def test_a_seed_repeats_its_dataset(tmp_path):
    first, again, other = (make_dataset(tmp_path / "turns.npz", seed, 10) for seed in (3, 3, 4))
    np.testing.assert_array_equal(first.labels, again.labels)
    assert not np.any(first.label("mean_error") == other.label("mean_error"))


def test_the_files_equal_the_trained_networks_and_a_seed_repeats(dataset, tmp_path, monkeypatch):
    trained, train_pair = [], networks.train_pair

    def keeping(*arguments):
        trained[:] = train_pair(*arguments)
        return trained

    monkeypatch.setattr(networks, "train_pair", keeping)
    assert train(dataset, tmp_path / "first")["accuracy"] > 0.75
    train(dataset, tmp_path / "again")
    data, _ = load_dataset(dataset)
    for name, network in zip(FILES, trained, strict=True):
        rows = data.inputs(network.inputs)[:, 0]
        np.testing.assert_allclose(
            outputs(tmp_path / "again" / name, rows), network(rows), rtol=1e-4, atol=1e-4
        )
        assert (tmp_path / "first" / name).read_bytes() == (tmp_path / "again" / name).read_bytes()


def test_reproduce_sets_our_figures_beside_the_papers(tmp_path, monkeypatch):
    for table in (published.TABLE_3, published.TABLE_4):  # compiling each shape takes seconds
        for widths in set(table) - {DNN1_WIDTHS}:
            monkeypatch.delitem(table, widths)
    printed = run("reproduce", "--effort", 0.015, "--seeds", 2, "--out", tmp_path)
    results = json.loads((tmp_path / "results.json").read_text())

    [eight] = results["table_4"]
    assert eight in results["table_3"]
    assert eight["weights"] == 357
    plain, pretrained = eight["test_plain"], eight["test_pretrained"]
    scores = plain["by_seed"] + pretrained["by_seed"]
    assert len(set(scores)) == 4 and min(scores) > 75
    gain = pretrained["mean"] - plain["mean"]
    assert eight["test_gain"]["mean"] == pytest.approx(gain, abs=1e-5)
    assert f"{pretrained['mean']:.1f} ± {pretrained['deviation']:.1f} (88.9)" in printed

    error = results["table_6"]["mean_error_m"]
    [alone] = sail([paper_scenario()])
    assert error["alone"]["by_seed"][0] == pytest.approx(alone.measures.mean_error_m, abs=1e-5)
    assert error["supervised"]["mean"] < error["alone"]["mean"]
    for sheet in ("paper-learning.svg", "paper-voyage.svg"):
        assert "level" in ET.parse(tmp_path / sheet).getroot().itertext()


def test_reproduce_names_a_folder_that_it_cannot_make(tmp_path):
    (tmp_path / "file").touch()
    [line] = run("reproduce", "--out", tmp_path / "file" / "folder", status=1).splitlines()
    assert "cannot write" in line


def test_the_shipped_model_reaches_the_papers_accuracy(dataset):
    inputs, levels = load_dataset(dataset)[0].balanced(DNN1_INPUTS)
    shares = outputs(MODELS / "paper" / "dnn1.onnx", inputs)[:, :LEVELS]
    assert np.mean(1 + shares.argmax(axis=1) == levels) >= 0.889


def test_the_shipped_model_reaches_the_papers_gain():
    [alone], [supervised] = (sail([paper_scenario()], on) for on in (None, Supervisor("paper")))
    assert supervised.finished
    assert supervised.measures.mean_error_m <= 0.81 * alone.measures.mean_error_m
