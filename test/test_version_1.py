"""The hull, dataset and model of release 0.1.0. Profile and ledger are tested with their code."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from usv_dnn_supervisor.learning.dataset import Recipe, load_dataset
from usv_dnn_supervisor.sim.batch.sailing import sail
from usv_dnn_supervisor.sim.scenarios.hull_files import load_boat
from usv_dnn_supervisor.supervisor.decision import Supervisor
from usv_dnn_supervisor.tools.demo.mission import paper_scenario

STORED = Path(__file__).parent / "data" / "version-1"


def test_the_hull_sails():
    boat, speed = load_boat(STORED / "hull.yaml")
    assert (boat.length, boat.hull.yaw_linear) == (1.35, 6)
    scenario = paper_scenario()
    scenario = replace(scenario, boat=boat, behaviour=replace(scenario.behaviour, speed=speed))
    assert sail([scenario])[0].finished


def test_the_dataset_opens_whole():
    data, recipe = load_dataset(STORED / "dataset.npz")
    assert recipe == Recipe("default", 5, 20)
    with np.load(STORED / "dataset.npz") as stored:
        assert data.inputs(["angle"])[:, 0, 0] == pytest.approx(stored["situations"][:, 1])
        np.testing.assert_array_equal(data.label("passing"), stored["labels"][..., 1])


def test_the_model_retunes_a_boat():
    [alone], [retuned] = (sail([paper_scenario()], s) for s in (None, Supervisor(STORED / "model")))
    assert retuned.measures.mean_error_m < 0.8 * alone.measures.mean_error_m
