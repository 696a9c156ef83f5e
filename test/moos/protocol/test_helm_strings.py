"""The samples have the forms that MOOS-IvP a2a9b71 posts."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.guidance.settings import UNSET, Settings
from usv_dnn_supervisor.moos.compass import heading_of, yaw_of
from usv_dnn_supervisor.moos.protocol import helm_strings as helm
from usv_dnn_supervisor.moos.protocol import updates
from usv_dnn_supervisor.sim.community.helm_posts import format_settings

QUICK = settings(derandomize=True, max_examples=100, deadline=None)
SETTINGS = (
    "type=BHV_Waypoint,name=survey,points=pts={60,-40:60,-160.5},speed=3,speed_alt=1.2,currix=1,"
    "greedy_tour=false,use_alt_speed=true,wpt_status=LEG,wpt_dist_to_prev=,wpt_dist_to_next=,"
    "wpt_index=silent,cycle_index_var=CYCLE_INDEX,post_suffix=_A,post_suffix=_A,ipf_type=zaic,"
    "lead=8,lead_damper=-1,lead_to_start=true,order=reverse,repeats=forever,"
    "efficiency_measure=off,capture_radius=0,slip_radius=0,capture_line=absolute,"
    "crs_spd_zaic_ratio=50"
)
STATUS = "vname=alpha,behavior-name=survey,index=3,hits=2/8,cycles=1,dist=63,eta=inf"
RESULT = "bhv=survey,var=U,time=56.29,result=success,val=name=survey # points=1,2:3,4"
tenths = st.integers(1, 999).map(lambda n: n / 10)


def test_settings():
    points = ((60, -40), (60, -160.5))
    behaviour = Behaviour("survey", points, 1.2, Settings(8, UNSET, 0), 0, True, True, math.inf)
    assert helm.parse_settings(SETTINGS) == (behaviour, 1, "LEG_A", "")
    empty = SETTINGS.replace("pts={60,-40:60,-160.5}", "")
    assert helm.parse_settings(empty).behaviour.points == ()
    assert helm.parse_settings(SETTINGS.replace("BHV_Waypoint", "BHV_Loiter")) is None


@pytest.mark.parametrize("damage", ["repeats=-1", "repeats=" + "9" * 400, "lead=nan", "lead=-7"])
def test_settings_that_no_helm_could_have_are_not_taken(damage):
    assert helm.parse_settings(f"{SETTINGS},{damage}") is None


def test_status_results_and_lists():
    assert helm.parse_status(STATUS) == ("alpha", "survey", "", 3, 1, 63)
    assert helm.parse_status("behavior-name=survey,cycled")[:3] == ("", "survey", "cycled")
    assert helm.parse_result(RESULT) == ("survey", "U", "success", "name=survey # points=1,2:3,4")
    assert helm.parse_update_variables("a=U,b=U") == {"a": "U", "b": "U"}
    assert helm.parse_update_variables("") == {} and helm.parse_names("") == ()
    summary = "iter=5,active_bhvs=a$1.0$100$1$0.0$0/0$1$$:b$2.0$300,idle_bhvs=c$1"
    assert helm.parse_active_in_summary(summary) == helm.parse_names("a,b") == ("a", "b")
    assert helm.parse_active_in_summary("iter=6,utc_time=1") is None


@QUICK
@given(
    st.sampled_from([SETTINGS, STATUS, RESULT]),
    st.integers(0, 500),
    st.integers(0, 20),
    st.text(max_size=5),
)
def test_damaged_text_gives_a_value_of_the_right_kind_or_none(text, at, length, damage):
    text = text[: at % len(text)] + damage + text[at % len(text) + length :]
    found = [parse(text) for parse in (helm.parse_settings, helm.parse_status, helm.parse_result)]
    assert sum(item is not None for item in found) <= 1
    assert all(math.isfinite(value) for value in updates.settings_in(text).values())


@QUICK
@given(
    st.lists(st.tuples(tenths, tenths), min_size=1, max_size=4),
    st.builds(Settings, tenths, tenths, tenths),
    st.booleans(),
)
def test_the_simulated_helms_settings_read_back(points, values, line):
    behaviour = Behaviour("w", tuple(points), 2.0, values, capture_line=line, repeats=2)
    assert helm.parse_settings(format_settings(behaviour, 0)).behaviour == behaviour


@QUICK
@given(
    st.dictionaries(st.sampled_from(Settings._fields), st.integers(1, 10**7).map(lambda n: n / 1e4))
)
def test_an_update_reads_back_in_either_spacing(values):
    text = updates.format_update("w", values)
    other = updates.format_update("w", values, unlike=text)
    assert other != text and updates.settings_in(other) == updates.settings_in(text) == values
    assert updates.is_for(other, "w") and not updates.is_for(other, "x")


@pytest.mark.parametrize(
    ("text", "taken"),
    [
        ("lead_distance = 6.90", {}),
        ("LEAD=3 # radius = 4m", {"capture_radius": 4}),
        ("lead=6 # lead_damper=0 # capture_radius=-1", {"lead": 6}),
        ("lead=0#lead_damper=x#", {"lead": UNSET}),
        ("capture_line=Absolute", {"capture_radius": 0}),
    ],
)
def test_what_the_helm_takes_from_an_update(text, taken):
    assert updates.settings_in(text) == taken


@pytest.mark.parametrize(
    ("heading", "degrees"), [(0, 90), (90, 0), (180, -90), (-90, -180), (359, 91)]
)
def test_compass(heading, degrees):
    assert math.degrees(yaw_of(heading)) == pytest.approx(degrees)
    assert heading_of(yaw_of(heading)) == pytest.approx(heading % 360)
