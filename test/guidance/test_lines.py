import math

import numpy as np

from usv_dnn_supervisor.guidance.lines import on_line


def test_the_line_is_the_middle_half_of_a_long_leg():
    along = np.array([-40, 24.9, 25, 50, 75, 75.1, 140])
    inside = [False, False, True, True, True, False, False]
    assert on_line(100.0, along).tolist() == inside
    assert [on_line(100.0, one) for one in along.tolist()] == inside


def test_a_leg_of_60_m_is_the_shortest_line():
    slanted = math.hypot(42.4, 42.4)  # 60 m, as the helm posts it
    assert on_line(np.array([0, 59, slanted, 60]), 30.0).tolist() == [False, False, True, True]
