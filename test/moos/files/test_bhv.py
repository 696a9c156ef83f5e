import math
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.guidance.settings import UNSET, Settings
from usv_dnn_supervisor.moos.files.bhv import read_bhv

MISSION = """\
initialize DEPLOY = false
set MODE = ACTIVE {
  DEPLOY = true
} INACTIVE

Behavior = BHV_Waypoint
{
  name = Survey
  updates = SURVEY_UPDATE
  wptflag = NEXT=$(NX),$(NY)
  speed = 1.5
  lead = 8
  lead_damper = 1
  radius = 5
  nm_radius = 12
  capture_line = true
  lead_to_start = true
  order = reverse
  repeat = 2
  points = pts={0,0 : 10,0 : \\
           10,20}
}
Behavior = BHV_AvoidCollision {
  name = avoid
}
"""
SURVEY = Behaviour(
    "Survey",
    ((10, 20), (10, 0), (0, 0)),
    1.5,
    Settings(8, 1, 5),
    12,
    True,
    True,
    2,
    "SURVEY_UPDATE",
)
quick = settings(
    derandomize=True,
    max_examples=40,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "a.bhv").write_bytes(text.encode(encoding))
        return read_bhv(tmp_path / "a.bhv")

    return read


def block(*lines):
    return "\n".join(["Behavior = BHV_Waypoint", "{", *lines, "}"])


def test_a_mission(read):
    file = read(MISSION)
    assert file.behaviours == (SURVEY,)
    assert file.waypoints[0].line("capture_radius").number == 14
    assert [(other.kind, other.value("name")) for other in file.others] == [
        ("BHV_AvoidCollision", "avoid")
    ]


def test_the_helms_defaults(read):
    [behaviour] = read(block("point = start", "lead = 0")).behaviours
    assert behaviour == Behaviour("bhv_waypoint", (), 0, Settings(UNSET, UNSET, 3), 15)


def test_later_lines_win(read):
    lines = ["radius = 4", "capture_line = absolute", "speed = 3", "speed_alt = 1.2"]
    lines += ["use_alt_speed = true", "repeat = forever", "point = 1,2", "newpt = 3,4"]
    [behaviour] = read(block(*lines)).behaviours
    assert (behaviour.settings.capture_radius, behaviour.slip_radius) == (0, 0)
    assert (behaviour.speed, behaviour.repeats) == (1.2, math.inf)
    assert behaviour.points == ((1, 2), (3, 4))


@pytest.mark.parametrize(
    ("lines", "variables"),
    [
        ([], ("WPT_STAT", "WPT_INDEX")),
        (["post_suffix = B", "wpt_status_var = LEG"], ("LEG_B", "WPT_INDEX_B")),
        (["wpt_status = Silent", "post_mapping = WPT_INDEX, AT"], ("", "AT")),
    ],
)
def test_status_variables(read, lines, variables):
    [waypoint] = read(block(*lines)).waypoints
    assert (waypoint.status_variable, waypoint.index_variable) == variables


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (block("speed = $(SPEED)"), r"a.bhv:3: the macro \$\(SPEED\) .* nsplug generates"),
        ("#ifdef X\n" + block() + "\n#endif", r"a.bhv:1: the directive '#ifdef X'"),
        (block("", "speed = 1,5"), "a.bhv:4: speed: '1,5' is not a number"),
        (block("radius = 0"), "a.bhv:3: capture_radius: 0 is not above 0"),
        (block("points = 1,2 :", "3,4"), "a.bhv:4: '3,4': expected `key = value`"),
        (block()[:-1] + block(), "a.bhv:1: .* has no closing }"),
        ("Behavior = BHV_Waypoint\nspeed = 1", "must be followed by {"),
        (block(*["points = zigzag:0,0,0,9e4,2,1"] * 999), "a.bhv:5: .* limit of 200,000 points"),
        ("", "no `Behavior = ...` block"),
        ("\0", "binary or UTF-16"),
        (" " * (9 << 20), "limit of 8 MB"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals_name_the_line_and_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@quick
@given(
    st.sampled_from(["\n", "\r\n", "\r", "\n\n", " \t\n"]),
    st.sampled_from([str, str.upper, str.title]),
    st.sampled_from(["=", "\t=  "]),
    st.sampled_from(["", " // côte à l'île… {", "//}"]),
    st.sampled_from(["utf-8", "utf-8-sig", "cp1252"]),
)
def test_how_it_was_typed_and_saved_changes_nothing(read, end, case, equals, comment, encoding):
    lines = []
    for line in MISSION.replace("\\\n", "").splitlines():
        key, found, value = line.partition(" = ")
        value = value if key.strip() in ("name", "updates") else case(value)
        lines.append(case(key) + (equals if found else "") + value + comment)
    assert read(end.join(lines), encoding).behaviours == (SURVEY,)


@quick
@given(st.integers(0, len(MISSION)), st.integers(0, 30), st.text("{}=\\\n/#,:-1e", max_size=4))
def test_a_damaged_file_is_read_or_refused(read, at, cut, inserted):
    with suppress(InputError):
        file = read(MISSION[:at] + inserted + MISSION[at + cut :])
        assert all(behaviour.speed >= 0 for behaviour in file.behaviours)
