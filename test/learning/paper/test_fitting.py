"""The GB-RBM, the starts of a run, and the rows that DNN-1 learns from."""

import numpy as np
import pytest

from usv_dnn_supervisor.learning.dataset import Recipe
from usv_dnn_supervisor.learning.paper import fitting
from usv_dnn_supervisor.learning.paper.fitting import Run, _begin
from usv_dnn_supervisor.learning.paper.networks import DNN1_INPUTS, Split, dnn1_task, level_rows
from usv_dnn_supervisor.learning.paper.turns import paper_turns


@pytest.fixture(scope="module")
def data():
    return paper_turns(Recipe("paper", 2, 300))


def test_the_machine_finds_what_parts_two_clusters():
    random = np.random.default_rng(0)
    direction = np.array([0.6, 0.0, -0.8])
    rows = random.choice((-1.5, 1.5), (1000, 1)) * direction + random.normal(0, 0.2, (1000, 3))
    weights, _, errors = fitting.pretrain(rows.astype(np.float32), 1, random)
    assert abs(direction @ weights[:, 0]) > 0.99 * np.linalg.norm(weights)
    assert errors[-1] < 0.06  # the noise alone leaves 0.04


def test_the_arms_of_a_seed_differ_only_in_the_first_layer(data):
    task = dnn1_task(Split.of(data))
    (plain, rows, _), (pretrained, same_rows, _) = (
        _begin(task, Run(5, pretrain), starts=2) for pretrain in (False, True)
    )
    np.testing.assert_array_equal(rows.inputs, same_rows.inputs)
    alike = [  # a layer's scale follows its input, so only the signs can be the same
        np.array_equal(np.sign(one), np.sign(other))
        for (one, _), (other, _) in zip(plain.layers, pretrained.layers, strict=True)
    ]
    assert alike == [False] + [True] * 6
    for arm in (plain, pretrained):
        first, second = (weights for weights, _ in arm.layers[:2])
        assert np.array_equal(*first) and not np.array_equal(*second)


def test_drawn_rows_have_the_balanced_shares_and_their_own_levels(data):
    inputs, levels = level_rows(data, np.random.default_rng(0))
    balanced = data.balanced(DNN1_INPUTS)[1] - 1
    shares = np.bincount(balanced) / len(balanced)
    np.testing.assert_allclose(np.bincount(levels) / len(levels), shares, atol=0.025)
    trials = map(tuple, data.inputs(DNN1_INPUTS).reshape(-1, len(DNN1_INPUTS)))
    truth = dict(zip(trials, data.levels.ravel() - 1, strict=True))
    assert [truth[tuple(row)] for row in inputs] == levels.tolist()


def test_no_turn_is_in_two_parts(data):
    groups = np.concatenate([part.groups for part in Split.of(data)])
    assert sorted(groups) == list(range(len(data)))
