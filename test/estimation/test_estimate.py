"""The estimator, as the boat runs it: in Python, through `TurnTracker`, on recorded voyages."""

import math
from dataclasses import replace

import numpy as np
import pytest

from usv_dnn_supervisor.estimation import steering
from usv_dnn_supervisor.guidance.settings import scheduled
from usv_dnn_supervisor.sim.batch.sailing import sail
from usv_dnn_supervisor.sim.community.voyage import Event, SteppedVoyage
from usv_dnn_supervisor.sim.physics import steering_loops
from usv_dnn_supervisor.sim.scenarios import missions
from usv_dnn_supervisor.sim.scenarios.boat import Autopilot, Boat, SimMarine
from usv_dnn_supervisor.sim.scenarios.hull_files import load_boat
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario, Sea, Start
from usv_dnn_supervisor.supervisor.decision import Supervisor
from usv_dnn_supervisor.supervisor.situation import Situation
from usv_dnn_supervisor.supervisor.turn_tracker import TurnTracker


def voyage_of(boat, speed, sea=missions.CALM):
    behaviour = missions.behaviour_on(missions.PAPER_ROUTE, speed)
    return Scenario(boat, behaviour, missions.PAPER_START, sea)


def watch(scenario, profile=None, spoil=lambda fix: fix, supervisor=None):
    voyage, tracker = SteppedVoyage(scenario), TurnTracker(scenario.boat.length, profile)
    mission, situations, plan = scenario.behaviour, [], None
    while (event := voyage.advance()) != Event.FINISHED:
        tracker.follow(mission.leg(voyage.step, scenario.start[:2]), voyage.step)
        if event == Event.MOVED_ON and plan:
            voyage.update(
                replace(mission, settings=scheduled(plan, mission.settings.capture_radius, True))
            )
        tracker.hear_helm(voyage.settings, trimming=False)
        if event != Event.FIX:
            tracker.hear_order(voyage.time, voyage.state["desired_yaw"])
        elif situation := tracker.hear_fix(spoil(voyage.fix)):
            situations.append(situation)
            if supervisor:
                plan = supervisor(situation).plan
                voyage.update(
                    replace(
                        mission, settings=scheduled(plan, mission.settings.capture_radius, False)
                    )
                )
    return tracker, situations


@pytest.mark.parametrize("kp", [0.4, 1.0])
def test_the_gain_of_a_boat_whose_gain_is_known(kp):
    # With no loss of speed: yaw rate = kp * error / 100 * 70 * (3 / 5) * (60 / 50)
    boat = Boat(hull=SimMarine(turn_speed_loss=0), autopilot=Autopilot(kp=kp))
    estimate = watch(voyage_of(boat, 3.0))[0].boat
    # The quickest candidate still lags by 0.2 s, and makes up for it with a little more gain.
    assert 1 <= estimate.gain / (kp * 0.504) <= 1.2
    assert estimate.lag < 0.5 and abs(estimate.slide) < 0.1 and estimate.confidence > 0.7


def test_a_heavy_boat_is_late_and_slides():
    estimate = watch(voyage_of(*load_boat("viknes830")))[0].boat
    assert estimate.lag > 1 and estimate.slide > 0.7


@pytest.mark.parametrize("over_ground", [False, True])
@pytest.mark.parametrize("speed_loop", [False, True])
def test_the_current_whatever_the_reported_speed_is(over_ground, speed_loop):
    boat, speed = load_boat("wamv")
    factor = 0 if speed_loop else boat.autopilot.speed_factor
    autopilot = replace(boat.autopilot, speed_factor=factor)
    boat = replace(boat, speed_over_ground=over_ground, autopilot=autopilot)
    estimate = watch(voyage_of(boat, speed, Sea(0.3, -0.2)))[0].boat
    assert (estimate.current_east, estimate.current_north) == pytest.approx((0.3, -0.2), abs=0.06)


def test_the_boat_is_remembered_and_the_current_is_not():
    first = watch(voyage_of(*load_boat("otter"), Sea(0.3, 0.3)))[0]
    cold, warm = TurnTracker(2.0).boat, TurnTracker(2.0, first.profile).boat
    assert cold.confidence == 0 and warm.confidence == first.boat.confidence
    assert (warm.gain, warm.lag, warm.slide) == (first.boat.gain, first.boat.lag, first.boat.slide)
    assert (warm.current_east, warm.current_north) == (0, 0)


def test_wild_fixes_are_not_learned_from():
    def spoil(fix):
        kind = round(fix.time * 2) % 97
        if kind == 0:
            return fix._replace(x=fix.x + 300)
        return fix._replace(yaw=math.nan) if kind == 40 else fix

    scenario = voyage_of(Boat(), 2.0, Sea(0.2, 0))
    clean, spoiled = watch(scenario)[0].boat, watch(scenario, spoil=spoil)[0].boat
    assert spoiled.gain == pytest.approx(clean.gain, rel=0.1)
    assert spoiled.current_east == pytest.approx(clean.current_east, abs=0.02)


def test_python_on_the_boat_decides_as_the_compiled_batch_does():
    scenario, supervisor = voyage_of(*load_boat("otter"), Sea(0.2, 0.1)), Supervisor()
    tracker, situations = watch(scenario, supervisor=supervisor)
    [result] = sail([scenario], supervisor)
    expected = [turn.situation for turn in result.turns]
    assert np.array(situations) == pytest.approx(np.array(expected), rel=1e-6, abs=1e-9)
    tracker.follow(None)
    errors = [outcome.mean_error for outcome in tracker.take_outcomes()]
    assert errors == pytest.approx([turn.mean_error for turn in result.turns], rel=0.15)


def test_the_estimate_does_not_depend_on_where_north_is():
    scenario = voyage_of(Boat(), 2.0, Sea())
    points = tuple((-y, x) for x, y in missions.PAPER_ROUTE)
    behaviour = replace(scenario.behaviour, points=points)
    turned = replace(scenario, behaviour=behaviour, start=Start(20, 0, 0))
    one, other = (np.array(watch(each)[1]) for each in (scenario, turned))
    assert one == pytest.approx(other, abs=1e-6)


def test_a_mirrored_voyage_gives_the_same_situations():
    scenario = voyage_of(Boat(), 2.0, Sea(0.2, 0.1))
    points = tuple((x, -y) for x, y in missions.PAPER_ROUTE)
    mirrored = replace(
        scenario,
        behaviour=replace(scenario.behaviour, points=points),
        start=scenario.start._replace(y=20, yaw=math.pi / 2),
        sea=Sea(0.2, -0.1),
    )
    # The last waypoint has no turn, and so no side to mirror.
    one, other = (np.array(watch(each)[1][:-1]) for each in (scenario, mirrored))
    other[:, Situation._fields.index("side")] *= -1
    assert one == pytest.approx(other, abs=1e-6)


@pytest.mark.parametrize("today", ["the same", "another boat", "half the speed"])
def test_a_profile_that_does_not_fit_loses_its_confidence_within_two_turns(today):
    (otter, speed), other = load_boat("otter"), load_boat("wamv")[0]
    profile = watch(voyage_of(otter, speed))[0].profile
    boat = replace(other, length=otter.length) if today == "another boat" else otter
    scenario = voyage_of(boat, speed / 2 if today == "half the speed" else speed)
    warm, cold = (watch(scenario, known)[1][2] for known in (profile, None))
    if today == "the same":
        assert warm.confidence > cold.confidence + 0.1
    else:
        assert warm.confidence < cold.confidence + 0.05
        assert warm.gain == pytest.approx(cold.gain, rel=0.15)


def test_the_loops_that_the_simulator_compiles_equal_the_arrays_that_the_boat_runs():
    banks = np.zeros((2, steering.BANK_SIZE))
    for error, dt, rate in np.random.default_rng(0).uniform((-2, 0.4, -1), (2, 1, 1), (20, 3)):
        for form, bank in zip((steering, steering_loops), banks, strict=True):
            response = form.respond(bank[: steering.TODAY], error, dt)
            form.accumulate(bank[steering.TODAY : steering.INHERITED], response, 0.99, dt, rate)
    assert banks[0].any() and banks[0] == pytest.approx(banks[1])
