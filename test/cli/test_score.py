import csv
from pathlib import Path

import pytest

from usv_dnn_supervisor.guidance.settings import Plan
from usv_dnn_supervisor.moos.voyage_record import DecisionRecord, OutcomeRecord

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
    assert text.startswith("No log is best on every measure: run.alog has the lowest mean error")
    assert "before.alog has the lowest rudder travel" in text
    logs = shell.json("score", "before.alog", "run.alog")["logs"]
    assert [log["log"] for log in logs] == ["before.alog", "run.alog"]


def test_a_report_never_replaces_a_log(shell):
    shell.take("alpha-kayak-calm")
    assert "would replace" in shell.refusal("score", "run.alog", "--report", "run.alog")


def test_control_characters_do_not_reach_the_terminal(shell):
    shell.take("alpha-kayak-calm")
    shell.edit("run.alog", ("waypt_survey", "a\x1b]0;b"))
    assert "a?]0;b" in shell.run("score", "run.alog")


def test_a_frozen_position_is_not_scored(shell):
    real = shell.take("alpha-slow-calm")
    rows = posts()

    def frozen(start, end):
        held = {r.split()[0]: r for t, r in sorted(rows) if t < start and r[:5] in "NAV_X NAV_Y"}
        write([(t, held.get(r.split()[0], r) if start <= t < end else r) for t, r in rows])

    frozen(80, 100)
    score = shell.json("score", "run.alog")
    assert score["duration_s"] == pytest.approx(real["duration_s"] - 20, abs=1.5)
    assert "position is frozen" in score["notes"][0]
    frozen(min(t for t, r in rows if "NAV_Y" in r) + 0.1, 1e9)
    assert "navigation is frozen" in shell.refusal("score", "run.alog")


def test_one_coordinate_alone_is_no_track(shell):
    real = shell.take("alpha-slow-calm")
    write([row for row in posts() if not (row[0] > 120 and "NAV_Y" in row[1])])
    assert shell.json("score", "run.alog")["max_error_m"] < real["max_error_m"] + 3


@pytest.mark.parametrize("name", ["WPT_STAT_ALPHA", "LEG_REPORT"])
def test_a_status_is_found_under_any_name_without_the_settings(shell, name):
    real = shell.take("alpha-kayak-calm")
    drop(SETTINGS, INDEX)
    shell.edit("run.alog", (STATUS, name))
    other_boat = "WPT_STAT_HENRY helm vname=henry,behavior-name=chase,index=0,hits=0/0,cycles=0"
    write([*posts(), (50, other_boat)])
    score = shell.json("score", "run.alog")
    assert score["mean_error_m"] == pytest.approx(real["mean_error_m"], abs=0.01)
    assert not score["notes"]


@pytest.mark.parametrize(
    ("companion", "told", "steers"),
    [
        ("usv_trim", "", False),
        ("deep", "IVPHELM_LIFE_EVENT helm time=0, iter=1, bname=deep, btype=BHV_MaxDepth", False),
        ("deep", "", False),  # the orders are the waypoint behaviour's own
        ("ring", "BHV_SETTINGS helm type=BHV_Loiter,name=ring,speed=1", True),
    ],
)
def test_a_companion_counts_only_if_it_has_a_say_in_the_course(shell, companion, told, steers):
    shell.take("alpha-slow-calm")
    write([*posts(), (1, told or "A b c"), (60, f"IVPHELM_BHV_ACTIVE h waypt_survey,{companion}")])
    assert bool(shell.json("score", "run.alog")["notes"]) == steers


def test_an_unknown_companion_that_changes_the_orders_steers(shell):
    shell.take("alpha-slow-calm")
    rows = [(t, "DESIRED_HEADING h 10" if "DESIRED_HEADING" in r else r) for t, r in posts()]
    write([*rows, (60, "IVPHELM_BHV_ACTIVE helm waypt_survey,deep")])
    assert "another behaviour" in shell.json("score", "run.alog")["notes"][0]


def test_the_headline_gives_the_furthest_stray_between_turns_too(shell):
    shell.take("alpha-slow-calm")
    shell.edit("run.alog", ("speed=2,", "speed=0.2,"))  # so that a turn reaches only 6 m
    write(
        [(t, "NAV_X uSimMarineV22 69" if 80 < t < 82 and "NAV_X" in r else r) for t, r in posts()]
    )
    assert "between two turns, by 9.0 m" in shell.run("score", "run.alog")


def test_a_survey(shell):
    shell.take("mow-slow-current")
    options = "--tolerance", 4, "--legs-csv", "legs.csv", "--turns-csv", "turns.csv"
    shell.edit("run.alog", ("waypt_survey", "=cmd"))
    text = shell.run("score", "run.alog", *options, "--report", "page.html")
    score = shell.json("score", "run.alog", "--tolerance", 4)
    legs = score["legs"]
    assert f"{score['within_tolerance']:.0%} of the route was passed within 4 m" in text
    assert sum(leg["rudder_travel"] for leg in legs) == pytest.approx(score["rudder_travel"], 0.01)
    assert sum(leg["duration_s"] for leg in legs) == pytest.approx(score["duration_s"])
    assert all(leg["mean_error_m"] < leg["p95_error_m"] <= leg["max_error_m"] for leg in legs)
    lost = sum(gap["to_m"] - gap["from_m"] for leg in legs for gap in leg["gaps"])
    assert f"the {lost:.0f} m that were not passed" in Path("page.html").read_text()
    rows = list(csv.DictReader(Path("legs.csv").read_text().splitlines()))
    assert [float(row["within_tolerance"]) for row in rows] == pytest.approx(
        [leg["within_tolerance"] for leg in legs], abs=1e-3
    )
    assert rows[0]["behaviour"] == "'=cmd"
    assert len(Path("turns.csv").read_text().splitlines()) == 1 + len(score["turns"])
    assert shell.json("score", "run.alog")["within_tolerance"] is None


def test_the_supervisors_record(shell):
    shell.take("alpha-slow-calm")
    stock, other = Plan(7, 8, 8, 5), Plan(9, 3, 3, 1)

    def decided(step, action, plan):
        made = DecisionRecord("waypt_survey", step, action, plan, "why", 4, 2, 1.5, 0.5)
        return f"USV_DECISION usv {made.text()}"

    came = OutcomeRecord("waypt_survey", 1, False, 3, 1.23, 4, 1.5)
    rows = [
        *((0, "USV_MODE usv shadow"), (0, "USV_STATE usv the helm is not driving")),
        *((9, "USV_STATE usv acting"), (70, decided(1, "would_retune", other))),
        *((120, f"USV_OUTCOME usv {came.text()}"), (130, decided(2, "retune", other))),
        *((170, decided(3, "leave", stock)), (150, "USV_STATE usv the heading has jumped")),
        *((160, "USV_STATE usv acting"), (80, "IVPHELM_BHV_ACTIVE h waypt_survey,usv_trim")),
        (95, "IVPHELM_BHV_ACTIVE h waypt_survey"),
    ]
    write([*posts(), *rows])
    score = shell.json("score", "run.alog")
    turns = score["turns"]
    assert [t.get("action") for t in turns] == [None, "would_retune", "not taken", "leave", None]
    assert (turns[1]["mission_error_m"], turns[1]["onboard_error_m"]) == (1.5, 1.23)
    assert turns[1]["trimmed_share"] == pytest.approx(0.25, abs=0.03)
    spells = [(s["what"], s["reason"], s["start_s"], s["end_s"]) for s in score["spells"][-2:]]
    assert spells == [
        ("trimmed", "", pytest.approx(80, abs=0.6), pytest.approx(95, abs=0.6)),
        ("stood down", "the heading has jumped", *(pytest.approx(t, abs=0.6) for t in (150, 160))),
    ]
    assert "ran in shadow mode" in shell.run("score", "run.alog", "--report", "page.html")

    trim = DecisionRecord("waypt_survey", 1, "leave", stock._replace(trim=1), "why", 4, 2)
    unsent = trim._replace(step=2, reason="why; not applied: shadow mode")
    write(
        [*posts(), *((t, f"USV_DECISION usv {d.text()}") for t, d in ((70, trim), (130, unsent)))]
    )
    turns = shell.json("score", "run.alog")["turns"]
    assert [turn["action"] for turn in turns[1:3]] == ["trim", "would_trim"]
