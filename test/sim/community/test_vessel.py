"""The simulated boat as a MOOS client meets it."""

import math
import threading
import time
from contextlib import closing, suppress

import numpy as np
import pytest

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.moos.protocol import helm_strings, wire
from usv_dnn_supervisor.moos.protocol.socket_client import SocketClient
from usv_dnn_supervisor.sim.batch import sailing
from usv_dnn_supervisor.sim.community.database import Database
from usv_dnn_supervisor.sim.community.guest_hull import NAME, GuestHull
from usv_dnn_supervisor.sim.community.moosdb import HOST, MoosDb
from usv_dnn_supervisor.sim.community.programs import Programs
from usv_dnn_supervisor.sim.community.vessel import Vessel
from usv_dnn_supervisor.sim.scenarios.boat import Boat
from usv_dnn_supervisor.sim.scenarios.hull_files import load_boat
from usv_dnn_supervisor.sim.scenarios.missions import PAPER_ROUTE, PAPER_START, behaviour_on
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario, Sea, Start

SCENARIO = Scenario(Boat(), behaviour_on(PAPER_ROUTE, 2.0), PAPER_START, Sea(0.2, -0.1))


@pytest.fixture
def programs():
    programs = Programs(SCENARIO, Database("alpha", 0.0))
    programs.database.join("listener")
    for key in ("IVPHELM_UPDATE_RESULT", "BHV_SETTINGS"):
        programs.database.take("listener", wire.subscription(key))
    programs.deploy()
    while programs.voyage.step < 1:
        programs.step()
    programs.database.collect("listener")
    return programs


def answers(programs, *updates):
    for update in updates:
        programs.post("WPT_UPDATE", update)
    for _ in range(4):
        programs.step()
    mail = programs.database.collect("listener")
    return [getattr(helm_strings.parse_result(m.text), "result", m.key) for m in mail]


@pytest.mark.parametrize(
    ("updates", "expected", "settings"),
    [
        (["name=waypt_survey # lead=4.5 # radius=9"], ["success", "BHV_SETTINGS"], (4.5, 5, 9)),
        (["lead_distance = 6.90"], ["param_error"], (8, 5, 7)),
        (["lead=6 # lead_damper=0 # Radius=2"], ["param_error"], (6, 5, 7)),
        (["lead=0", "lead=0"], ["success", "duplicate", "BHV_SETTINGS"], (-1, 5, 7)),
        (["name=other # lead=3"], ["name_mismatch"], (8, 5, 7)),
    ],
)
def test_the_helm_answers_as_the_real_one_does(programs, updates, expected, settings):
    assert answers(programs, *updates) == expected
    assert programs.voyage.settings == settings


def test_a_parked_helm_discards_an_update(programs):
    programs.post("MOOS_MANUAL_OVERRIDE", "true")
    assert answers(programs, "lead=3") == []
    programs.deploy()
    assert answers(programs) == [] and programs.voyage.settings.lead == 8


def test_any_update_lets_a_repeated_route_start_again(programs):
    route = "points=60,-100:60,-160"
    answers(programs, route)
    while programs.voyage.fix.y > -130:
        programs.step()
    assert answers(programs, route) == ["duplicate"] and programs.voyage.step == 1
    answers(programs, "name=waypt_survey", route)
    assert programs.voyage.step == 0


@pytest.mark.parametrize("boat", [Boat(), load_boat("otter")[0]], ids=["uSimMarine", "otter"])
def test_the_live_vessel_sails_the_voyage_that_a_batch_does(boat):
    scenario = Scenario(boat, SCENARIO.behaviour, PAPER_START, SCENARIO.sea)
    [expected] = sailing.sail([scenario], record=True)
    with Vessel(scenario, time_warp=1000) as vessel:
        vessel.idle(0.05)
        live = vessel.sail()
    assert live.finished and live.measures == expected.measures
    np.testing.assert_array_equal(live.track, expected.track)


def test_a_hull_sails_by_rudder_and_thrust_until_another_program_navigates():
    warp, stopped = 50, []
    guest = GuestHull(load_boat("otter")[0], Start(5, 0, math.pi / 2), Sea())
    server = MoosDb(Database("alpha", time.time() * warp))
    database = server.database
    database.join("test")

    def sail():
        with suppress(OSError), closing(SocketClient(HOST, server.port, NAME)) as client:
            with pytest.raises(InputError) as error:
                guest.run(client)
            stopped.append(str(error.value))

    def serve(until, **posts):
        for key, value in posts.items():
            database.take("test", wire.post(key, value, database.time, "test"))
        deadline = time.monotonic() + 10
        while not until({key: message.number for key, message in database.values.items()}):
            assert time.monotonic() < deadline
            database.keep_time(time.time() * warp)
            server.serve(0.005)

    thread = threading.Thread(target=sail)
    with closing(server):
        thread.start()
        serve(lambda values: values.get("NAV_X") == 5)
        serve(lambda values: values["NAV_Y"] > 10, DESIRED_THRUST=50)
        assert database.values["NAV_X"].number == pytest.approx(5, abs=0.1)
        serve(lambda values: 45 < values["NAV_HEADING"] < 180, DESIRED_RUDDER=30)
        serve(lambda _: not thread.is_alive(), NAV_X=0)
    assert "'test' has posted NAV_X" in stopped[0]
