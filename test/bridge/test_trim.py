"""Trim, with the classical rule in the place of the networks."""

import math

import numpy as np
import pytest

from usv_dnn_supervisor.bridge import trimmer
from usv_dnn_supervisor.guidance.envelope import Permissions
from usv_dnn_supervisor.guidance.settings import Plan, Settings
from usv_dnn_supervisor.moos.files.bhv import read_bhv
from usv_dnn_supervisor.moos.files.trim_block import trim_lines
from usv_dnn_supervisor.runtime.tally import Tally
from usv_dnn_supervisor.sim.batch.fleet import Fleet
from usv_dnn_supervisor.sim.batch.rule import Rule
from usv_dnn_supervisor.sim.scenarios.scenario import Sea
from usv_dnn_supervisor.supervisor.situation import Situation

CURRENT = Sea(0.3, -0.1)


def by_rule(_, situation):
    if not situation.may_retune:
        return Plan.holding(situation.settings)._replace(trim=situation.may_trim)
    return Plan(*Rule().plans(np.array([situation]))[0].tolist())


@pytest.fixture
def new_rig(new_rig):
    def new(trim=True, **options):
        rig = new_rig(trim=trim, sea=CURRENT, **options)
        rig.attach_nodes(by_rule)
        rig.programs.deploy()
        return rig

    return new


def trimming(rig):
    rig.run_until(lambda: rig.report.trimmed and rig.voyage.step == 1 and rig.since_turn > 12)
    return rig


def sail(rig):
    rig.run_until(lambda: rig.voyage.state["finished"])
    return rig.voyage.measures


def trim_posts(rig):
    return rig.posted("USV_TRIM") + rig.posted("USV_TRIM_ON")


@pytest.mark.parametrize("retune", [True, False])
def test_the_bridge_sails_the_voyage_of_a_batch(new_rig, retune):
    rig = new_rig()
    rig.bridge.may_retune = retune
    live = sail(rig)
    fleet = Fleet([rig.scenario])
    fleet.equip(Permissions(retune=retune, trim=True))
    fleet.sail(
        lambda _, rows: np.array([by_rule(None, Situation(*row)) for row in rows]),
        lambda _, rows: Rule().trims(rows),
    )
    assert live.mean_error_m == pytest.approx(fleet.measures(0).mean_error_m, rel=0.05)
    assert bool(rig.updates) == retune and not any(rig.bridge.warnings().values())
    rig.run(1)
    assert rig.posted("USV_TRIM_ON")[-1] == "false"


@pytest.mark.parametrize("options", [{"active": False}, {"trim": False}])
def test_nothing_is_posted_in_shadow_mode_or_without_the_block(new_rig, options):
    rig = new_rig(**options)
    rig.run(120)
    assert rig.posted("USV_DECISION") and not trim_posts(rig)
    assert not any(rig.bridge.warnings().values())


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"update_variable": ""}, "`updates"), ({"settings": Settings(-1, -1, 7)}, "`lead")],
)
def test_a_behaviour_that_cannot_be_retuned_is_trimmed(new_rig, changes, cause):
    rig = trimming(new_rig(**changes))
    assert not rig.updates and cause in rig.bridge.warnings()["retuning"]
    assert rig.posted("USV_STATE")[-1] == "acting"


def test_a_route_that_a_planner_repeats_is_trimmed_and_does_not_restart(new_rig):
    rig = new_rig()
    while rig.voyage.step < 3:
        rig.operator("points=0,-60:70,-60:70,0:0,0")
        rig.run(2)
        assert rig.now < 200
    assert rig.report.trimmed and not rig.updates


def avoid(rig):
    helm = rig.programs.helm
    helm.steering = lambda: [*type(helm).steering(helm), "avoid"]


CAUSES = {
    "shadow mode": lambda rig: setattr(rig.bridge, "active", False),
    "the parameter": lambda rig: setattr(rig.bridge, "may_trim", False),
    "a dead node": lambda rig: rig.planner.error("node", "a node is silent"),
    "bad navigation": lambda rig: setattr(rig.planner, "spoil", lambda f: f._replace(x=math.nan)),
    "avoidance": avoid,
}


@pytest.mark.parametrize("cause", CAUSES.values(), ids=CAUSES)
def test_it_stops_within_two_ticks(new_rig, cause):
    rig = trimming(new_rig())
    helm = rig.programs.helm
    cause(rig)
    last = helm._ticks + 2
    rig.run_until(lambda: helm._ticks == last)
    posts = trim_posts(rig)
    assert not helm.trim.active
    rig.run(5)
    assert trim_posts(rig) == posts


def test_it_goes_on_alone_once_a_leg_has_had_all_its_updates(new_rig):
    rig = new_rig(points=((0.0, -900.0),), lead_to_start=True)
    for _ in range(4):
        rig.run_until(lambda: rig.report.trimmed, 30)
        avoid(rig)
        rig.run(5)
        del rig.programs.helm.steering
    rig.run_until(lambda: rig.report.trimmed, 30)
    assert rig.voyage.settings == rig.behaviour.settings


def test_it_lapses_in_the_helm_if_we_die(new_rig):
    rig = trimming(new_rig())
    rig.kill()
    rig.run(4)
    assert not rig.programs.helm.trim.active


def test_it_is_switched_on_again_after_a_lapse(new_rig):
    rig = trimming(new_rig())
    rig.programs.post("USV_TRIM_ON", "false")
    rig.run_until(lambda: not rig.report.trimmed, 2)
    rig.run_until(lambda: rig.report.trimmed, 2)


@pytest.mark.parametrize("answer", [None, lambda _: np.array([[5.0, math.nan, 0.0]])])
def test_without_advice_the_turn_is_decided_anew_with_no_trim(new_rig, answer):
    rig = trimming(new_rig())
    rig.planner.trims = answer
    rig.run(3.5)
    assert not rig.programs.helm.trim.active
    rig.run_until(lambda: "trim=0" in rig.posted("USV_DECISION")[-1], 20)
    assert rig.bridge.warnings()["trim"] == trimmer.UNADVISED


def test_a_helm_that_ignores_us_is_named_and_tried_again_later(new_rig):
    rig = new_rig(repeats=math.inf)
    rig.programs.helm.trim.weight = 0.001
    rig.run_until(lambda: rig.bridge.warnings()["trim"] == trimmer.IGNORED, 120)
    rig.programs.helm.trim.weight = 0.1
    rig.run(trimmer.PAUSE_S - 1)
    assert rig.posted("USV_TRIM_ON")[-1] == "false" and rig.report.retuned
    rig.run_until(lambda: rig.report.trimmed, 30)


def test_a_weight_that_is_too_large_is_seen_in_the_helm_at_the_first_tick(new_rig):
    rig = new_rig()
    rig.programs.helm.trim.weight = 1.0
    rig.run(120)
    assert rig.posted("USV_TRIM_ON")[-1] == "false" and len(rig.posted("USV_TRIM")) <= 2
    assert "`pwt`" in rig.bridge.warnings()["trim"]


def test_a_block_that_would_never_lapse_is_not_used(new_rig, tmp_path):
    rig, path = new_rig(), tmp_path / "boat.bhv"
    path.write_text("\n".join(trim_lines([])).replace("2.5", "no-time-limit"))
    rig.start(blocks=read_bhv(path).blocks)
    rig.run(120)
    assert rig.updates and not trim_posts(rig)
    assert "`duration = 2.5`" in rig.bridge.warnings()["trim"]


def test_the_closing_summary_tells_what_the_helm_had(new_rig):
    rig, tally, trimmed = new_rig(), Tally(), []
    step_bridge = rig.step_bridge
    rig.step_bridge = lambda: (step_bridge(), tally.hear(rig.report))[0]
    assert tally.lines() == ["the boat was not under way"]
    for second in range(150):
        rig.bridge.active = second < 120
        rig.run_until(lambda: rig.now >= len(trimmed) + 1)
        trimmed.append(rig.programs.helm.trim.active)
    first, _, longest, *_ = tally.lines()
    assert first.startswith("under way for 2 min")
    assert int(first.split()[-2][:-1]) == pytest.approx(100 * np.mean(trimmed), abs=2)
    assert longest == "did not act for 30 s: shadow mode"
