import math
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.guidance.envelope import RETUNING, Permissions
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.guidance.trim import LAPSE_S
from usv_dnn_supervisor.sim.batch import trials
from usv_dnn_supervisor.sim.batch.fleet import Fleet
from usv_dnn_supervisor.sim.batch.rule import Rule
from usv_dnn_supervisor.sim.batch.sailing import sail
from usv_dnn_supervisor.sim.community.voyage import Event, SteppedVoyage
from usv_dnn_supervisor.sim.physics import laws
from usv_dnn_supervisor.sim.scenarios import family, missions
from usv_dnn_supervisor.sim.scenarios.boat import Boat
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario, Sea
from usv_dnn_supervisor.supervisor import gate
from usv_dnn_supervisor.supervisor.decision import Supervisor
from usv_dnn_supervisor.supervisor.situation import mission_plans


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
    fleet.equip(RETUNING)

    def shorter(situations):
        return mission_plans(situations) * (1, 0.5, 0.7, 1, 0)

    turns = trials.sail_choosing(fleet, lambda due: shorter(due.situations))
    turns = turns.some(np.flatnonzero(fleet.states["finished"][turns.voyages]))
    again = trials.try_plans(
        fleet, turns, shorter(turns.situations)[:, None], lambda _, s: shorter(s)
    )
    assert len(turns.legs) > 200
    for name in ("closest", "mean_error"):
        found = again.of_turn(again.fleet.results[name])[:, 0]
        np.testing.assert_allclose(found, fleet.results[name][turns.legs], rtol=1e-6)


def test_when_our_computer_dies_the_helm_keeps_its_settings_and_drops_our_trim():
    behaviour = missions.behaviour_on(missions.PAPER_ROUTE, 2.0)
    fleet = Fleet([Scenario(Boat(), behaviour, missions.PAPER_START)], record=True)
    fleet.equip(Permissions(trim=True))
    fleet.first_supervisions["dies_at"] = 60
    fleet.sail(lambda _, turns: Rule().plans(turns), lambda _, rows: Rule().trims(rows))
    track = fleet.track(0)
    assert 60 < track["time"][track["trimmed"] > 0].max() <= 60 + LAPSE_S
    assert len(set(track["lead"][track["time"] > 60])) == 1 and track["lead"][-1] != 8


def test_trim_holds_the_line_in_a_current_where_no_setting_does():
    scenario = Scenario(Boat(), missions.behaviour_on(((20, 0), (400, 0)), 2.0), sea=Sea(0, 0.4))
    fleet = Fleet([scenario] * 2)
    fleet.equip([RETUNING, Permissions(retune=False, trim=True)])
    fleet.sail(
        lambda _, turns: gate.unchecked(turns, Rule().plans(turns)), lambda _, s: Rule().trims(s)
    )
    retuned, trimmed = fleet.states["line_error"] / fleet.states["line_s"]
    assert trimmed < 0.1 and retuned > 1 and fleet.states["updates"][1] == 0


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
    fleet.sail_alone()
    track = fleet.track(0)
    settled = track[(track["x"] > 600) & (track["x"] < 900)]
    assert settled["y"].mean() == pytest.approx(offset, abs=0.1)
