from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.moos.can_act import obstacles
from usv_dnn_supervisor.moos.files.bhv import parse_bhv
from usv_dnn_supervisor.moos.files.trim_block import find_trim
from usv_dnn_supervisor.tools.planning.checks import lines_that_the_helm_refuses
from usv_dnn_supervisor.tools.planning.ready import made_ready

PATH = Path("a.bhv")
MISSION = """// caf\udce9
Behavior = BHV_Waypoint {
\tname = out   // first
\tlead = -1
\tpoints = 0,0 : 50,0
}
Behavior = BHV_Waypoint
{
  name = back
  points = 50,0 : 0,0
}
Behavior = BHV_Waypoint
{
  name = home
  updates = WPT_UPDATE
  point = 0,0
}"""


def ready(text, chosen=None):
    return made_ready(PATH, text, chosen)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_lines_are_added_and_none_is_changed(ending):
    before = MISSION.replace("\n", ending)
    after = ready(before)
    file, remaining = parse_bhv(PATH, after), iter(after.split(ending))
    assert all(line in remaining for line in before.split(ending))
    assert after.count("\n") == after.count(ending)
    assert f"\tupdates = WPT_UPDATE_2{ending}\tlead = 8{ending}}}" in after
    out, back, home = file.waypoints
    assert back.behaviour.update_variable == "WPT_UPDATE_3"
    assert [obstacles(b).reason + find_trim(file).obstacle(b) for b in (out, back)] == ["", ""]
    assert home.behaviour == parse_bhv(PATH, before).waypoints[2].behaviour
    assert ready(after) == after


def test_only_the_chosen_behaviour():
    out, back, _ = parse_bhv(PATH, ready(MISSION, "back")).behaviours
    assert (out.settings.lead, back.settings.lead) == (-1, 8)


def test_a_brace_that_shares_its_line():
    with pytest.raises(InputError, match=r"a.bhv:5: put the \} on a line of its own"):
        ready(MISSION.replace("50,0\n}", "50,0 }"))


@given(st.integers(400, 1500), st.sampled_from([":", " : "]), st.sampled_from(["\n", "\r\n"]))
def test_the_copy_has_no_line_that_the_helm_refuses(count, colon, ending):
    route = colon.join(f"{at},{at % 7}.25" for at in range(count))
    before = "\ufeff" + MISSION.replace("0,0 : 50,0", f"1,1 : \\\n{route}").replace("\n", ending)
    found = len(list(lines_that_the_helm_refuses(PATH, before)))
    assert found == 1 + (ending == "\r\n") + (len(route + ending) > 5000)
    after = ready(before)
    assert not list(lines_that_the_helm_refuses(PATH, after))
    routes = [parse_bhv(PATH, text).behaviours[0].points for text in (before, after)]
    assert routes[0] == routes[1]
