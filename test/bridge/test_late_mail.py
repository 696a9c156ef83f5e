"""Mail is judged by its own time."""

import pytest

from usv_dnn_supervisor.guidance.settings import Settings

MISSION = Settings(8, 5, 7)


@pytest.mark.parametrize("slower", [0.02, 0.1, 0.6])
def test_a_bridge_that_falls_behind_restores_says_so_and_posts_no_old_plan(rig, slower):
    rig.retuned()
    while rig.delay < 3:
        rig.delay += slower
        rig.run(1)
    rig.run(4)
    assert "the bridge is behind" in rig.posted("USV_STATE")[-1]
    for _ in range(60):
        assert rig.voyage.settings == MISSION
        rig.delay += slower
        rig.run(1)


def test_it_acts_again_once_it_has_caught_up(rig):
    rig.retuned().delay = 5
    rig.run(20)
    assert rig.voyage.settings == MISSION
    rig.delay = 0
    rig.run_until(lambda: rig.voyage.settings.lead == 3, 120)


def test_mail_that_has_been_late_from_the_start_is_noticed(rig):
    rig.delay = 4
    rig.start()
    rig.programs.deploy()
    rig.run(60)
    assert rig.updates == [] and "behind" in rig.reason


def test_a_clock_that_runs_slow_is_not_late_mail(rig):
    rig.retuned()
    for _ in range(40):
        rig.now += 0.2
        rig.run(1)
        assert rig.report.acting


def test_our_stamps_rise_since_the_helm_sorts_its_mail_by_them(rig):
    rig.retuned().programs.start_time -= 1.5
    rig.run(60)
    stamps = [message.time for message in rig.sent]
    assert stamps == sorted(set(stamps))
