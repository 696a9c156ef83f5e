import pytest

from usv_dnn_supervisor.moos.files.bhv import read_bhv
from usv_dnn_supervisor.moos.files.trim_block import find_trim, trim_lines

MISSION = """
Behavior = BHV_Waypoint
{
  name = out
  priority = 200
  condition = DEPLOY = true
  condition = RETURN = false
}
Behavior = BHV_Waypoint
{
  name = home
  condition = (DEPLOY==true)
  condition = RETURN = true
}
"""


@pytest.fixture
def with_block(tmp_path):
    def read(served=slice(None), old="", new=""):
        path = tmp_path / "a.bhv"
        path.write_text(MISSION)
        assert find_trim(read_bhv(path)) is None
        block = "\n".join(trim_lines(read_bhv(path).waypoints[served]))
        assert old in block
        path.write_text(MISSION + block.replace(old, new))
        file = read_bhv(path)
        return find_trim(file), *file.waypoints

    return read


def test_one_block_serves_several_behaviours(with_block):
    trim, out, home = with_block()
    assert trim.block.value("pwt") == "10"
    assert [line.value for line in trim.block.lines if line.key == "condition"] == [
        "DEPLOY = true",
        "USV_TRIM_ON = true",
    ]
    assert all(trim.runs_with(block) and not trim.obstacle(block) for block in (out, home))


def test_a_block_for_a_heavier_behaviour_would_overrule_a_lighter_one(with_block):
    trim, out, home = with_block(slice(1))
    assert (trim.obstacle(out), trim.runs_with(out), trim.runs_with(home)) == ("", True, False)
    assert "needs `pwt = 10`" in trim.obstacle(home)


@pytest.mark.parametrize(
    ("old", "new", "cure"),
    [
        ("= 2.5", "= no-time-limit", "duration = 2.5"),
        ("= 2.5", "= 60", "duration = 2.5"),
        ("duration_reset", "//", "duration_reset = USV_TRIM"),
        ("endflag", "runflag", "endflag = USV_TRIM_ON = false"),
        ("USV_TRIM_ON = true", "A = b", "condition = USV_TRIM_ON = true"),
        ("= 2\n", "= 170\n", "basewidth = 2"),
        ("ON = true", "ON = TRUE", "condition = USV_TRIM_ON = true"),
        ("usv_trim", "trim", "name = usv_trim"),
        ("ConstantHeading", "Loiter", "Behavior = BHV_ConstantHeading"),
    ],
)
def test_a_flaw_names_the_line_that_is_needed(with_block, old, new, cure):
    trim, out, _ = with_block(old=old, new=new)
    assert trim.obstacle(out).endswith(f"a.bhv:17: usv_trim needs `{cure}`")


@pytest.mark.parametrize(("old", "new"), [(" = ", "="), ("endflag", "END_FLAG"), ("2.5", "3.0")])
def test_it_may_be_typed_otherwise(with_block, old, new):
    assert with_block(old=old, new=new)[0].flaws == ()
