"""Missions on which release 0.1.0 left a boat worse off, at several timings of the programs."""

import math
from dataclasses import replace

import numpy as np
import pytest

from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.sim.batch.fleet import Fleet
from usv_dnn_supervisor.sim.batch.sailing import supervise
from usv_dnn_supervisor.sim.batch.stock import Stock
from usv_dnn_supervisor.sim.scenarios.boat import Boat, SimMarine
from usv_dnn_supervisor.sim.scenarios.hull_files import load_boat
from usv_dnn_supervisor.sim.scenarios.missions import COMMONEST, TABLE_1, route_of, survey
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario, Sea, Start
from usv_dnn_supervisor.supervisor.decision import Supervisor


def mission(speed, points, stock=COMMONEST, current=(0, 0), boat=Boat()):  # noqa: B008
    behaviour = Behaviour("any", tuple(points), speed, *stock)
    return Scenario(boat, behaviour, Start(0, -20, -math.pi / 2), Sea(*current))


MISSIONS = {
    "stalls in a current": mission(
        1.0, [(0, -70), (31, -69), (-2, -104), (-44, -66)], TABLE_1, (-0.4, 0.3)
    ),
    "no slip radius": mission(
        1.5,
        [(0, -70), (8, -112), (-44, -94)],
        (Settings(8, 5, 2), 0),
        (-0.1, 0),
        Boat(hull=SimMarine(turn_rate=40)),
    ),
    "a square corner": mission(2.0, [(0, -60), (0, -160), (90, -160), (90, -80)]),
    "legs inside the slip radius": mission(
        2.0, [(0, -70), (1, -97), (-14, -96), (-1, -88), (-9, -80)]
    ),
    "repeated waypoints": mission(
        3.0,
        [*[(0, -60)] * 2, *[(0, -120)] * 2, (60, -120), *[(60, -60)] * 2, *[(0, -60)] * 2],
        current=(0.1, -0.1),
        boat=load_boat("viknes830")[0],
    ),
}


@pytest.mark.parametrize(("retune", "trim"), [(True, False), (True, True), (False, True)])
@pytest.mark.parametrize("name", MISSIONS)
def test_the_boat_is_no_worse_off_than_on_stock(name, retune, trim):
    supervisor = Supervisor().permitted(retune=retune, trim=trim)
    fleet = Fleet([replace(MISSIONS[name], seed=seed) for seed in range(8)])
    fleet.equip(supervisor.permissions)
    stock = Stock(fleet)
    supervise(fleet, supervisor)
    ours, theirs = fleet.states, stock.states
    assert theirs["finished"].all() and ours["finished"].all()
    beyond = np.nanmax(stock.excess(fleet))
    further = ours["max_error"].max() - theirs["max_error"].max()
    means = [(states["error_sum"] / states["scored_s"]).mean() for states in (ours, theirs)]
    assert further <= 0.5 and beyond <= 0.5 and means[0] <= 1.05 * means[1]


@pytest.mark.parametrize("retune", [True, False])
def test_a_survey_whose_cross_legs_are_skipped_is_held_on_every_lane(retune):
    lanes = Behaviour("lanes", route_of([(0, 30), *survey(4, 150, 10)]), 1.5, Settings(8, 1, 2), 15)
    fleet = Fleet(
        [Scenario(load_boat("otter")[0], lanes, sea=Sea(0, 0.4), seed=n) for n in range(8)]
    )
    supervisor = Supervisor().permitted(retune=retune, trim=True)
    fleet.equip(supervisor.permissions)
    stock = Stock(fleet)
    supervise(fleet, supervisor)
    assert (fleet.states["line_error"] / fleet.states["line_s"]).max() < 0.2
    assert np.nanmax(stock.excess(fleet)) <= 0.5
