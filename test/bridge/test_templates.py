"""Nothing that we post creates a behaviour, whenever it reaches the helm."""

import pytest

from usv_dnn_supervisor.moos.protocol.updates import format_update
from usv_dnn_supervisor.sim.community.helm_updates import spawn_name


def finished(rig):
    return rig.voyage.state["finished"]


def stays_finished(rig):
    for _ in range(60):
        rig.step()
        assert finished(rig)


@pytest.fixture
def rig(new_rig):
    """Retuned, on the last leg of a behaviour that has `templating = clone`."""
    rig = new_rig(template=True).retuned()
    rig.run_until(lambda: rig.voyage.step == 4 and rig.voyage.settings.lead == 2)
    rig.run(5)
    return rig


def test_a_plain_update_starts_a_finished_boat_again(rig):
    rig.run_until(lambda: finished(rig))
    rig.operator("name=waypt_survey # lead=8")
    rig.run(1)
    assert not finished(rig)


def test_nothing_is_posted_for_a_behaviour_that_has_completed(rig):
    count = len(rig.updates)
    rig.run_until(lambda: finished(rig))
    stays_finished(rig)
    assert len(rig.updates) == count and rig.bridge.owed == []


def test_a_restore_that_comes_too_late_spawns_nothing(rig):
    rig.delay = 0.9
    rig.run_until(lambda: finished(rig))
    count, rig.bridge.active = len(rig.updates), False
    stays_finished(rig)
    assert len(rig.updates) > count


@pytest.mark.parametrize("new_moosdb", [False, True])
def test_nor_does_the_next_supervisor(rig, new_moosdb):
    rig.kill()
    rig.run_until(lambda: finished(rig))
    if new_moosdb:  # which cannot say that the behaviour has gone
        rig.restart_moosdb()
    rig.start()
    stays_finished(rig)


@pytest.mark.parametrize("values", [{}, {"lead": 8.0}, {"capture_radius": 0.0}])
def test_the_spawner_rejects_every_form_of_our_updates(values):
    text = format_update("survey", values)
    assert spawn_name(text.partition(" # post_")[0]) == "survey"
    assert spawn_name(text) is spawn_name(format_update("survey", values, unlike=text)) is None
