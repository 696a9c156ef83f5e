import json
import os
from pathlib import Path

import pytest

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation.profile import (
    load_profile,
    profile_path,
    read_profile,
    save_profile,
)
from usv_dnn_supervisor.supervisor.turn_tracker import TurnTracker

VERSION_1 = Path(__file__).parent.parent / "data" / "version-1" / "otter.profile.json"


def test_a_profile_of_format_1_opens_whole(tmp_path):
    profile = read_profile(VERSION_1)
    boat = TurnTracker(profile.length, profile).boat
    assert (boat.gain, boat.lag, boat.slide) == pytest.approx((0.3552, 1.6566, 1.4510), rel=1e-3)
    save_profile(TurnTracker(profile.length, profile).profile, tmp_path / "again.json")
    old, new = (json.loads(path.read_text()) for path in (VERSION_1, tmp_path / "again.json"))
    assert old["boat"].items() <= new["boat"].items()
    assert old["steering_evidence"] == new["steering_evidence"]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: "",
        lambda text: text[: len(text) // 2],
        lambda text: "[]",
        lambda text: "[" * 100_000,
        lambda text: text.replace('"format_version": 1', '"format_version": 3'),
        lambda text: text.replace('"length": 2.0', '"length": NaN'),
        lambda text: text.replace('"steering_evidence": [', '"steering_evidence": [1, '),
        lambda text: text.replace('"steering_evidence": [', '"steering_evidence": [-'),
    ],
)
def test_a_damaged_profile_is_set_aside(tmp_path, spoil):
    path, damaged = tmp_path / "boat.json", spoil(VERSION_1.read_text())
    for _ in range(2):
        path.write_text(damaged)
        profile, message = load_profile(path)
        assert profile is None and "kept as" in message and not path.exists()
    assert [aside.read_text() for aside in tmp_path.iterdir()] == [damaged] * 2


def test_reading_a_wrong_file_leaves_it_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("not a profile")
    with pytest.raises(InputError, match="unusable"):
        read_profile(tmp_path / "notes.txt")
    assert (tmp_path / "notes.txt").exists()


def test_a_full_disk_keeps_the_old_profile(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path, old = tmp_path / "boat.json", read_profile(VERSION_1)
    save_profile(old, path)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        save_profile(TurnTracker(9).profile, path)
    assert load_profile(path) == (old, "") and list(tmp_path.iterdir()) == [path]


def test_a_vehicles_name_cannot_leave_the_directory(tmp_path):
    assert profile_path(tmp_path, "../../etc/x").parent == tmp_path
    assert profile_path(tmp_path, "Alpha") == profile_path(tmp_path, "alpha")
