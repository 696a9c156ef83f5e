import math
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.sim.batch.sailing import sail
from usv_dnn_supervisor.sim.community.voyage import Event, SteppedVoyage
from usv_dnn_supervisor.sim.scenarios import family, missions
from usv_dnn_supervisor.sim.scenarios.hull_files import HULLS, PUBLISHED, load_boat
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario, Sea, Start

FAMILY = [family.draw_hull_boat(Random(seed), "drawn", 1 + seed)[0] for seed in range(0, 12, 2)]
BOATS = [load_boat(name)[0] for name in PUBLISHED] + FAMILY
every_boat = pytest.mark.parametrize("boat", BOATS, ids=lambda boat: f"{boat.name}-{boat.length}")


def hold(boat, rudder, thrust, seconds, sea=Sea(), speed=0.0):  # noqa: B008
    """The states at each fix, with the rudder and the thrust held."""
    voyage = SteppedVoyage(
        Scenario(boat, missions.behaviour_on(((1e6, 0),), 1), Start(speed=speed), sea)
    )
    voyage.actuate(rudder, thrust)
    states = []
    while (event := voyage.advance(seconds)) != Event.TIME_UP:
        if event == Event.FIX:
            states.append(voyage.state.copy())
    return np.array(states)


@pytest.mark.parametrize(
    ("name", "top_speed"),
    [("otter", 6 * 0.5144), ("heron", 1.7), ("wamv", 2.5), ("viknes830", 9.67)],
)
def test_top_speed(name, top_speed):
    end = hold(load_boat(name)[0], 0, 100, 120)[-1]
    assert end["surge"] == pytest.approx(top_speed, rel=0.01)
    assert (end["y"], end["yaw"]) == (0, 0)


@every_boat
def test_turning_circle(boat):
    boat = replace(boat, hull=replace(boat.hull, weathervane=0, rudder_speed=0))
    hull, states = boat.hull, hold(boat, 20, 40, 600)[-1000:]
    u, v, r = (states[-1][name] for name in ("surge", "sway", "yaw_rate"))
    assert r < 0 < v, "positive rudder turns it to starboard, and it slides outwards"
    moment = 0.2 * (hull.max_thrust * hull.thruster_arm + hull.rudder_force * hull.rudder_arm)
    drag = hull.yaw_linear * -r + hull.yaw_quadratic * r * r + hull.yaw_cubic * -(r**3)
    assert drag == pytest.approx(moment, rel=0.001)
    x, y = states["x"], states["y"]
    a, b, c = np.linalg.lstsq(np.c_[2 * x, 2 * y, np.ones_like(x)], x * x + y * y, rcond=None)[0]
    assert math.sqrt(c + a * a + b * b) == pytest.approx(math.hypot(u, v) / -r, rel=0.01)
    assert u < hold(boat, 0, 40, 200)[-1]["surge"], "a turn costs speed"


@every_boat
def test_it_comes_to_rest(boat):
    speeds = hold(boat, 0, 0, 600, speed=2.0)["surge"]
    assert (np.diff(speeds) <= 0).all() and 0 <= speeds[-1] < 0.01 and speeds[0] > 0.5


@every_boat
def test_it_drifts_with_the_current(boat):
    still, carried = (hold(boat, 30, 30, 50, sea)[-1] for sea in (Sea(), Sea(0.3, -0.4)))
    assert (carried["x"] - still["x"], carried["y"] - still["y"]) == pytest.approx(
        (0.3 * still["time"], -0.4 * still["time"])
    )


def test_a_beam_wind_pushes_it_until_the_drag_matches():
    boat = load_boat("heron")[0]
    v = hold(boat, 0, 0, 60, Sea(wind_north=8))[-1]["sway"]
    assert 15.8 * v + 2.76 * v * v == pytest.approx(0.49 * 0.25 * 64, rel=1e-3)


def test_waves_and_noise_have_their_stated_size():
    sea = Sea(wave_yaw=0.05, position_noise=0.3, heading_noise=0.02)
    states = hold(load_boat("otter")[0], 0, 0, 4000, sea)
    assert states["yaw"].std() == pytest.approx(0.05, rel=0.1)
    assert (states["fix_x"] - states["x"]).std() == pytest.approx(0.3, rel=0.15)


def test_the_familys_autopilots_hold_a_line_and_a_speed():
    random = Random(0)
    boats = [family.draw_boat(random, "drawn") for _ in range(200)]
    scenarios = [
        Scenario(boat, missions.behaviour_on(((100 * v, 0), (250 * v, 0)), v), Start(yaw=0.3))
        for boat, v in boats
    ]
    results = sail(scenarios)
    assert np.mean([r.measures.mean_error_m < 1.5 for r in results]) > 0.95
    assert np.mean([130 < r.measures.duration_s < 175 for r in results]) > 0.95


OTTER = (HULLS / "otter.yaml").read_text()


def test_a_users_hull_file_as_typed(tmp_path):
    text = OTTER.replace("surge_mass: 85.5", "Surge_Mass:   8.55e1") + "\nautopilot: {KP: 2}\n"
    (tmp_path / "otter.yaml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    boat, published = load_boat(tmp_path / "otter.yaml")[0], load_boat("otter")[0]
    assert boat == replace(published, autopilot=replace(published.autopilot, kp=2))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("85.5", "85,5", "line 8: surge_mass must be a number above 0"),
        ("yaw_linear", "yaw_linaer", "line 14: yaw_linaer is not one of"),
        ("  yaw_inertia: 41.4\n", "", "hull lacks yaw_inertia"),
        ("  side_area", "  front_area", "front_area is given twice"),
        ("thruster_arm: 0.395", "thruster_arm: 0", "cannot steer"),
        ("cruise_speed: 1.5", "cruise_speed: 9", "cannot hold 9 m/s"),
        ("format_version: 1", "format_version: 2", "format_version is 2"),
        ("length: 2.0", "length: " + "[" * 5000, "nests at most"),
        ("  sway_mass", "\tsway_mass", "not YAML"),
    ],
    ids=range(9),
)
def test_a_bad_hull_file_is_named(tmp_path, old, new, message):
    (tmp_path / "mine.yaml").write_text(OTTER.replace(old, new))
    with pytest.raises(InputError, match=message):
        load_boat(tmp_path / "mine.yaml")
