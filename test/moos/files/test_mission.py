import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.moos.files.mission import read_mission

MISSION = """\
Community = alpha
define: RATE = 40
ProcessConfig = ANTLER
{
  Run = uSimMarineV22 @ NewConsole = false ~ boat
}
ProcessConfig = uSimMarine
{
  turn_rate = 10
}
ProcessConfig = boat
{
  turn_rate = ${RATE}
  prefix = $(PREFIX)
}
ProcessConfig = pMarineViewer
{
  left_context[go] = GOTO = x=$(XPOS),y=$(YPOS)
}
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "a.moos").write_bytes(text.encode("cp1252"))
        return read_mission(tmp_path / "a.moos")

    return read


def test_the_block_is_that_of_the_program_which_antler_runs(read):
    mission = read(MISSION)
    [(program, config)] = mission.programs("uSimMarine")
    assert (mission.community, program) == ("alpha", "uSimMarineV22")
    assert config.number("turn_rate", default=70) == 40
    assert config.number("max_acceleration", default=0.5) == 0.5


def test_without_antler_any_block_counts(read):
    [(program, config)] = read(MISSION.replace("ANTLER", "other")).programs("usimmarine")
    assert (program, config.number("turn_rate", default=70)) == ("uSimMarine", 10)


def test_only_a_macro_in_a_value_that_we_need_makes_a_template(read):
    with pytest.raises(InputError, match=r"a.moos:14: the macro \$\(PREFIX\)"):
        read(MISSION).configs["boat"].read(str, "prefix", default="")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#include plug.moos\n", "a.moos:1: the directive '#include plug.moos' is not expanded"),
        ("Community = $(VNAME)\n#include a\n", r"a.moos:1: the macro \$\(VNAME\)"),
        ("Community = a\n", "no `ProcessConfig = ...` block"),
        ("ProcessConfig = a\n{\nrate = fast\n}", "a.moos:3: rate: 'fast' is not a number"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text).configs["a"].number("rate", default=0)


@settings(derandomize=True, max_examples=30, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(["\n", "\r\n", "\r", "\n\n", " // réglé\n"]),
    st.sampled_from([str, str.upper, str.lower]),
    st.sampled_from(["=", "\t=  "]),
)
def test_how_it_was_typed_and_saved_changes_nothing(read, end, case, equals):
    mission = read(case(MISSION).replace(" = ", equals).replace("\n", end))
    [(_, config)] = mission.programs("uSimMarine")
    assert config.number("turn_rate", default=70) == 40
