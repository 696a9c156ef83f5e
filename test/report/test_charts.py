import numpy as np

from usv_dnn_supervisor.report.content import Track, Voyage
from usv_dnn_supervisor.report.scales import path_of
from usv_dnn_supervisor.report.time_charts import BOX, time_charts
from usv_dnn_supervisor.report.track_chart import track_chart


def northwards(error):
    time = np.arange(len(error), dtype=float)
    route = ((0.0, 0.0), (0.0, time[-1]))
    return Voyage("a", (route,), (), track=Track(time, 0 * time, time, np.array(error)))


def heights(path):
    return [float(point.split(",")[1]) for point in path.replace("M", " ").split()]


def test_a_path_is_lifted_at_a_gap():
    assert path_of(np.array([0, 1, np.nan, 3]), np.zeros(4)) == "M0.0,0.0 1.0,0.0M3.0,0.0"


def test_the_track_is_north_up_and_its_colours_join():
    [panel] = track_chart([northwards([np.nan] * 10 + [0.0] * 10 + [9.0] * 10)]).panels
    unscored, best, worst = map(heights, (panel.unscored, panel.scored[0], panel.scored[-1]))
    assert unscored[0] > unscored[-1] == best[0] > best[-1] == worst[0] > worst[-1]
    assert not any(panel.scored[1:-1])


def test_a_long_voyage_is_thinned_and_keeps_its_one_peak():
    error = np.zeros(500_000)
    error[123_457] = 7.0
    [chart] = time_charts([northwards(error)])
    line, top = heights(chart.strokes[0].path), float(chart.value_ticks[-1][1])
    assert len(line) <= 2 * BOX + 2
    assert min(line) == BOX * (1 - 7 / top)
