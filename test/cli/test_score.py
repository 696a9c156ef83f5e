from pathlib import Path

import pytest

SEGLIST, SETTINGS, STATUS, INDEX = "VIEW_SEGLIST", "BHV_SETTINGS", "WPT_STAT", "WPT_INDEX"


def posts(name="run.alog"):
    lines = [line.split(maxsplit=1) for line in Path(name).read_text().splitlines()]
    return [(float(line[0]), line[1]) for line in lines if line[0][0] != "%"]


def write(rows, name="run.alog"):
    Path(name).write_text("".join(f"{time:.5f} {rest}\n" for time, rest in rows))


def drop(*variables):
    write([row for row in posts() if row[1].split()[0] not in variables])


def test_the_reference_runs(shell, reference_run):
    real = shell.take(reference_run)
    score = shell.json("score", "run.alog")
    assert score["mean_error_m"] == pytest.approx(real["mean_error_m"], rel=0.03, abs=0.01)
    assert score["max_error_m"] == pytest.approx(real["max_error_m"], abs=0.01)
    assert score["duration_s"] == pytest.approx(real["duration_s"], abs=0.6)
    assert score["updates"] == 3 * (reference_run == "alpha-slow-updates")
    turns = score["turns"]
    assert [turn["waypoint"] for turn in turns] == list(range(len(score["closest_approach_m"])))
    assert max(turn["max_error_m"] for turn in turns) == score["max_error_m"]


@pytest.mark.parametrize(
    ("missing", "options"),
    [
        ([SETTINGS], []),
        ([SEGLIST], []),
        ([STATUS], []),
        ([STATUS, INDEX], []),
        ([SETTINGS, STATUS], []),
        ([SETTINGS, SEGLIST], ["--bhv", "mission.bhv"]),
        ([SETTINGS, SEGLIST, STATUS], ["--bhv", "mission.bhv"]),
        ([SETTINGS, SEGLIST, STATUS, INDEX], ["--bhv", "mission.bhv"]),
    ],
)
def test_any_one_account_of_the_route_will_do(shell, missing, options):
    real = shell.take("mow-slow-current")
    drop(*missing)
    score = shell.json("score", "run.alog", *options)
    assert score["mean_error_m"] == pytest.approx(real["mean_error_m"], rel=0.01)
    assert score["duration_s"] == pytest.approx(real["duration_s"], abs=1.1)


@pytest.mark.parametrize(
    ("missing", "message"),
    [
        (["NAV_Y"], "no track: NAV_Y must be logged"),
        ([SETTINGS, SEGLIST], "lacks the route of waypt_survey: log BHV_SETTINGS, or give"),
        ([SETTINGS, SEGLIST, STATUS], "give the route with --bhv"),
    ],
)
def test_a_log_with_nothing_to_score_says_what_is_missing(shell, missing, message):
    shell.take("alpha-kayak-calm")
    drop(*missing)
    assert message in shell.refusal("score", "run.alog")


def test_a_boat_that_reached_no_waypoint(shell):
    shell.take("alpha-kayak-calm")
    write([row for row in posts() if row[0] < 30])
    assert "never sailed on from a first waypoint" in shell.refusal("score", "run.alog")


def test_a_renamed_status_variable(shell):
    real = shell.take("alpha-kayak-calm")
    shell.edit("run.alog", (STATUS, "LEG"), ("LEG ", "LEG_B "), ("post_suffix=", "post_suffix=_B"))
    score = shell.json("score", "run.alog")
    assert score["mean_error_m"] == pytest.approx(real["mean_error_m"], abs=0.01)
    assert not score["notes"]


@pytest.mark.parametrize("second_name", ["waypt_survey", "zigzag"])
def test_each_route_is_scored_against_its_own_legs(shell, second_name):
    first = shell.take("alpha-kayak-current")
    rows = [row for row in posts() if "completed" not in row[1] or second_name == "zigzag"]
    second = shell.take("zig-ratelimit-calm")
    later = [(time + 200, rest.replace("waypt_survey", second_name)) for time, rest in posts()]
    write(rows + later)
    score = shell.json("score", "run.alog")
    iae = sum(run["mean_error_m"] * run["duration_s"] for run in (first, second))
    assert score["iae_m_s"] == pytest.approx(iae, rel=0.02)
    assert [turn["behaviour"] for turn in score["turns"]] == ["waypt_survey"] * 5 + [
        second_name
    ] * 6


@pytest.mark.parametrize(
    ("announced", "pause"),
    [("IVPHELM_ALLSTOP helm ManualOverride", 8), (f"{SEGLIST} helm {{}}", 8), ("NOTHING a b", 30)],
)
def test_a_pause_is_not_scored(shell, announced, pause):
    real = shell.take("alpha-slow-calm")
    rows = [row for row in posts() if not (70 < row[0] < 70 + pause and STATUS in row[1])]
    write([*rows, (70, announced.format("pts={0,0},active=false,label=alpha_waypt_survey"))])
    score = shell.json("score", "run.alog")
    assert score["duration_s"] == pytest.approx(real["duration_s"] - pause, abs=1.5)
    assert len(score["turns"]) == 5


def test_notes_on_what_the_score_cannot_show(shell):
    shell.take("alpha-slow-calm")
    rows = [row for row in posts() if not (150 < row[0] < 170 and "NAV_" in row[1])]
    active = [(80, "waypt_survey,avoid"), (90, "waypt_survey")]
    rows += [(time, f"IVPHELM_BHV_ACTIVE helm {names}") for time, names in active]
    write([*rows, (100.1, "NAV_X iGPS 5000")])
    score = shell.json("score", "run.alog")
    assert score["max_error_m"] < 6
    notes = " ".join(score["notes"])
    for part in ("iGPS each write NAV_X", "s without navigation", "active too for 10 s"):
        assert part in notes


def test_logs_side_by_side(shell):
    shell.take("alpha-slow-calm")
    Path("run.alog").rename("before.alog")
    shell.take("alpha-slow-updates")
    text = shell.run("score", "before.alog", "run.alog")
    assert text.startswith("run.alog tracked best: its mean error of 0.76 m is 17% lower")
    logs = shell.json("score", "before.alog", "run.alog")["logs"]
    assert [log["log"] for log in logs] == ["before.alog", "run.alog"]


def test_a_report_never_replaces_a_log(shell):
    shell.take("alpha-kayak-calm")
    assert "would replace" in shell.refusal("score", "run.alog", "--report", "run.alog")


def test_control_characters_do_not_reach_the_terminal(shell):
    shell.take("alpha-kayak-calm")
    shell.edit("run.alog", ("waypt_survey", "a\x1b]0;b"))
    assert "a?]0;b" in shell.run("score", "run.alog")
