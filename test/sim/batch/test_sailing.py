import math
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.sim.batch import plans, trials
from usv_dnn_supervisor.sim.batch.fleet import Fleet
from usv_dnn_supervisor.sim.batch.sailing import sail, sail_fleet
from usv_dnn_supervisor.sim.community.voyage import Event, SteppedVoyage
from usv_dnn_supervisor.sim.physics import laws
from usv_dnn_supervisor.sim.scenarios import family, missions
from usv_dnn_supervisor.sim.scenarios.boat import Boat
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario, Sea
from usv_dnn_supervisor.supervisor.decision import Supervisor


@pytest.fixture(scope="module")
def scenarios():
    random = Random("a test")
    return [missions.draw_voyage(random, *family.draw_boat(random, "drawn")) for _ in range(40)]


def test_a_voyage_is_the_same_alone_in_a_batch_and_stepped(scenarios):
    [alone] = sail(scenarios[7:8])
    voyage = SteppedVoyage(scenarios[7])
    while voyage.advance() != Event.FINISHED:
        pass
    assert alone.measures == sail(scenarios)[7].measures == voyage.measures


def test_at_most_two_updates_a_leg_and_all_inside_the_envelope(scenarios):
    for scenario, result in zip(scenarios, sail(scenarios, Supervisor()), strict=True):
        assert result.measures.updates < 2 * len(scenario.behaviour.points)
        for turn in result.turns:
            radius = turn.decision.plan.capture_radius
            assert turn.situation.min_capture <= radius <= turn.situation.max_capture


def test_a_trial_of_the_plan_that_was_sailed_repeats_the_voyage(scenarios):
    fleet = Fleet(scenarios)
    sailed = plans.mission_plans(fleet.legs) * (1, 0.5, 0.7, 1)
    fleet.begin_watch()
    turns = trials.sail_choosing(fleet, lambda due: sailed[due.legs])
    again = trials.try_plans(fleet, turns, sailed[turns.legs, None], sailed)[:, 0]
    finished, results = fleet.states["finished"][turns.voyages], fleet.results[turns.legs]
    assert finished.sum() > 200
    np.testing.assert_allclose(again["passing"][finished], results["closest"][finished], rtol=1e-6)
    expected = results["mean_error"][finished]
    np.testing.assert_allclose(again["mean_error"][finished], expected, rtol=1e-6)


def test_a_boat_that_orbits_is_given_up_on():
    tight = Behaviour("tight", ((0, 30), (3, 30)), 2.0, Settings(-1, -1, 0.05), slip_radius=0)
    assert not sail([Scenario(Boat(), tight)])[0].finished


def test_an_endless_route_is_sailed_once_round():
    behaviour = replace(missions.behaviour_on(missions.PAPER_ROUTE, 2.0), repeats=math.inf)
    [result] = sail([Scenario(Boat(), behaviour, missions.PAPER_START)])
    assert result.finished and len(result.measures.closest_approach_m) == 6


# With 0.4 m/s abeam at 2 m/s, the boat crabs by asin(0.2): it settles off by that tangent of its
# look-ahead, unless the law learns the crab.
@pytest.mark.parametrize(
    ("law", "constants", "offset"),
    [
        (laws.CONSTANT, (5, 10, 0.1, 0), 10 * math.tan(math.asin(0.2))),
        (laws.PX4, (5, 6, 1, 0), 12 * 0.2),
        (laws.VARYING, (5, 15, 30, 5), 15 * math.tan(math.asin(0.2))),
        (laws.ADAPTIVE, (5, 15, 0.002, 0), 0),
    ],
)
def test_each_laws_offset_in_a_beam_current(law, constants, offset):
    behaviour = missions.behaviour_on(((20, 0), (1000, 0)), 2.0)
    fleet = Fleet([Scenario(Boat(), behaviour, sea=Sea(0, 0.4))], record=True)
    fleet.setups["law"], fleet.setups["constants"] = law, constants
    track = sail_fleet(fleet)[0].track
    settled = track[(track["x"] > 600) & (track["x"] < 900)]
    assert settled["y"].mean() == pytest.approx(offset, abs=0.1)
