import numpy as np
import pytest

from usv_dnn_supervisor.benchmark import harm
from usv_dnn_supervisor.supervisor.decision import Supervisor
from usv_dnn_supervisor.supervisor.situation import mission_plans


@pytest.fixture(scope="module")
def voyages():
    return harm.draw_voyages("the family", 120, "validation")


def deciding(decide):
    supervisor = Supervisor("paper")
    supervisor.decide_all = decide
    return supervisor


def test_a_supervisor_that_does_nothing_is_at_the_noise_floor(voyages):
    figures = harm.harm_in(voyages, deciding(mission_plans))
    floor = figures[harm.FLOOR]
    assert floor.items() <= figures["retuned"].items() and floor["over_10_percent_worse"] > 0


@pytest.mark.parametrize(
    ("plan", "harms"),
    [
        ((15, 40, 40, 1, 0), {"over_10_percent_worse", "passes_further", "cuts_deeper"}),
        ((0.5, 0.5, 0.5, 0.1, 0), {"over_10_percent_worse", "strays_5_m"}),
    ],
)
def test_a_reckless_one_is_over_the_limits(voyages, plan, harms):
    figures = harm.harm_in(voyages, deciding(lambda turns: np.tile(plan, (len(turns), 1))))
    assert harms <= set(figures["retuned"]["over_the_limit"])
