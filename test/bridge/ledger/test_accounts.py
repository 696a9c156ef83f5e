import pytest

from usv_dnn_supervisor.bridge.ledger.accounts import Ledger
from usv_dnn_supervisor.guidance.settings import UNSET, Settings

MISSION = Settings(8.25, UNSET, 7)


@pytest.fixture
def saved():
    ledger = Ledger()
    ledger.take_shown("survey", MISSION)
    assert not ledger.owed
    ledger.accounts["survey"].variable = "U"
    ledger.accounts["survey"].promise([{"lead": 3, "damper": 1, "capture_radius": 7}, {"lead": 2}])
    return ledger.dump()


@pytest.mark.parametrize(
    ("shown", "mission", "back"),
    [
        ((3, 1, 7), MISSION, False),
        ((2, 1, 7), MISSION, False),
        ((8.2, 0, 7), MISSION, True),  # a restored damper shows as 0
        ((12, 1, 4), (12, UNSET, 4), False),
    ],
)
def test_the_next_run_tells_our_values_from_the_missions(saved, shown, mission, back):
    ledger = Ledger()
    ledger.load(saved)
    account = ledger.owed["survey"]
    assert account.touched == ["lead", "damper"] and not account.is_back
    ledger.take_shown("survey", Settings(*shown))
    assert (account.mission, account.is_back) == (mission, back)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("8.25", "NaN"),
        ("8.25", '"8"'),
        ("8.25", "-5"),
        ('"lead":[', '"speed":['),
        (":2,", ":3,"),
        ('"U"', "3"),
        ("survey", "a # speed=9"),
    ],
)
def test_a_damaged_ledger_changes_nothing(saved, old, new):
    ledger = Ledger()
    ledger.load(saved)
    with pytest.raises(ValueError, match=r"ledger|length|version"):
        ledger.load(saved.replace(old, new))
    assert list(ledger.owed) == ["survey"]
