"""A debt belongs to one run of one helm."""

import shutil
from pathlib import Path

import pytest

from usv_dnn_supervisor.guidance.settings import Settings

OLD = Settings(8, 5, 7)
NEW = Settings(8, 0.5, 7)  # its damper happens to be the one that we had set
VERSION_1 = Path(__file__).parents[1] / "data" / "version-1" / "alpha.9000.ledger.jsonl"


@pytest.mark.parametrize("ledger", ["its own", "of version 1", "in memory"])
def test_an_old_ledger_leaves_a_new_mission_alone(new_rig, tmp_path, ledger):
    yesterday = new_rig().retuned()
    old = yesterday.bridge
    yesterday.kill()
    today = new_rig(active=False, hour=24, settings=NEW)
    today.kill()
    today.restart_moosdb()
    today.restart_helm(driving=False)
    shutil.copy(VERSION_1, tmp_path)
    if ledger == "its own":
        (tmp_path / VERSION_1.name).write_text(old.store.ledger.dump())
    today.programs.deploy()
    today.run(5)
    if ledger == "in memory":
        today.bridge, old.active = old, False
        today.connect()
    else:
        today.start(active=False)
    today.run(20)
    assert today.updates == [] and today.voyage.settings == NEW and today.bridge.owed == []


@pytest.mark.parametrize("alive", [False, True])
@pytest.mark.parametrize("new_moosdb", [False, True])
def test_nothing_reaches_a_helm_that_restarts_on_another_file(rig, alive, new_moosdb):
    rig.retuned().bridge.active = False
    if not alive:
        rig.kill()
    rig.restart_helm(settings=NEW)
    rig.run(5)
    if new_moosdb:  # which has not seen that helm start
        rig.restart_moosdb()
    rig.start(active=False)
    rig.run(20)
    assert rig.voyage.settings == NEW and rig.bridge.owed == []


def test_not_even_a_restore_is_left_for_the_next_helm(rig):
    rig.retuned().bridge.active = False
    rig.run(5)
    rig.kill()
    rig.restart_helm(settings=NEW)
    rig.run(5)
    assert rig.voyage.settings == NEW


def test_a_debt_of_version_1_to_the_same_helm_is_paid(rig, tmp_path):
    rig.retuned().kill()
    shutil.copy(VERSION_1, tmp_path)
    rig.programs.post("USV_LEDGER", VERSION_1.read_text().strip())
    rig.start(active=False)
    rig.run(5)
    assert rig.voyage.settings == OLD
