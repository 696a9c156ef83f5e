import numpy as np
import pytest

from usv_dnn_supervisor.bridge.navigation import Navigation
from usv_dnn_supervisor.bridge.outbox import Outbox
from usv_dnn_supervisor.bridge.thinning import Thinning
from usv_dnn_supervisor.moos.protocol import wire
from usv_dnn_supervisor.sim.scenarios.boat import Boat


def sailing(new_rig, rate):
    rig, fixes = new_rig(boat=Boat(step_rate=rate, steps_per_fix=1)), []
    rig.planner = lambda report: fixes.extend(report.fixes)
    rig.programs.deploy()
    rig.run(6)
    fixes.clear()
    rig.run(3)
    return rig, fixes


@pytest.mark.parametrize(("rate", "period"), [(4, 0.25), (12.5, 0.08), (50, 0.1), (200, 0.095)])
def test_only_fast_navigation_is_held_back(new_rig, rate, period):
    _, fixes = sailing(new_rig, rate)
    assert np.diff([fix.time for fix in fixes]) == pytest.approx(period, abs=1e-4)


def test_a_second_writer_has_every_post_heard_again(new_rig):
    rig, fixes = sailing(new_rig, 50)

    def rival():
        rig.database.time += 0.015  # between two posts of the first writer
        rig.programs.post("NAV_X", 0.0)
        rig.run(0.25)

    while "both" not in rig.reason:
        rival()
        assert rig.now < 30
    for _ in range(30):
        fixes.clear()
        rival()
        assert "both" in rig.reason
    assert len(fixes) >= 12


def test_numbers_that_have_come_out_of_step_are_asked_for_anew():
    outbox, navigation = Outbox(), Navigation()
    thinning = Thinning(outbox)

    def hear(times, y_late):
        for time in times:
            for key, late in (("NAV_X", 0), ("NAV_HEADING", 0), ("NAV_Y", y_late)):
                navigation.hear(message := wire.post(key, 0.0, time + late))
                thinning.hear(message, together=navigation.together, rivals=False)
        return {message.key for message in outbox.take(0.0)}

    assert len(hear(np.arange(0, 6, 0.01), 0.0)) == 3
    assert not hear(np.arange(6, 17, 0.1), 0.0)
    assert len(hear(np.arange(17, 23, 0.1), 0.05)) == 3
