from pathlib import Path

import numpy as np
import pytest

from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.moos.files.areas import areas_in
from usv_dnn_supervisor.moos.files.bhv import parse_bhv
from usv_dnn_supervisor.tools.planning import checks

BOX = "pts={0,-10:50,-10:50,10:0,10}"


def file(*blocks):
    text = "".join(f"Behavior = {kind}\n{{\nname = b\n{body}\n}}\n" for kind, body in blocks)
    return parse_bhv(Path("a.bhv"), text)


@pytest.mark.parametrize(
    ("kind", "body", "said"),
    [
        ("BHV_OpRegion", f"polygon = {BOX}", "leaves the region b by 4.0 m at 54, 0 (a.bhv:4)"),
        ("BHV_OpRegion", "polygon = 0,-10:60,-10:60,10:0,10", ""),
        ("BHV_OpRegion", "polygon = 0,20:60,20:60,30", "never enters the region b"),
        ("BHV_OpRegionV24", f"core_poly = {BOX}\nsave_dist = 1\nhalt_dist = 9", "by 3.0 m"),
        ("BHV_OpRegionV24", f"core_poly = {BOX}\nhalt_dist = 9", ""),
        ("BHV_OpRegionV24", f"halt_poly = {BOX}", "by 4.0 m"),
        ("BHV_AvoidObstacleV24", "poly = format=radial,x=20,y=3,radius=4,pts=8", "at 19, 0"),
        ("BHV_AvoidObstacleV21", "polygon = 20,0.9:25,5:15,5", "meets the obstacle b"),
        ("BHV_AvoidObstacleV21", "polygon = 20,1.1:25,5:15,5", ""),
    ],
)
def test_a_track_from_outside_against_an_area(kind, body, said):
    [area] = areas_in(file((kind, body)))
    x = np.arange(-30.0, 55.0)
    found = checks.trespass(area, x, 0 * x, boat_length=2)
    assert said in found
    assert bool(found) == bool(said)


@pytest.mark.parametrize(
    ("points", "strays"),
    [
        ([(60, -40), (60, -160), (1500, -160), (180, -100), (150, -40)], [2]),
        ([(60, -40), (60, -160), (150, -160), (180, -100), (150, -40)], []),
        ([(x, 0) for x in range(0, 9000, 100)], []),
        ([(0, 0), (5, 0), (5, 5), (90, 90)], []),
        ([*((x, 150 * (x % 20 > 0)) for x in range(0, 200, 10)), (4e5, 0), (0, 4e6)], [20, 21]),
    ],
)
def test_stray_waypoints(points, strays):
    found = checks.stray_waypoints(Behaviour("b", tuple(points), 2.0))
    assert [int(sentence.split()[1]) for sentence in found] == strays


def test_a_depth_behaviour_is_told_from_one_that_steers():
    steers, harmless = checks.not_planned(file(("BHV_ConstantDepth", ""), ("BHV_Loiter", "")))
    assert "can change the course" in steers and steers.endswith("b (BHV_Loiter)")
    assert "leave the course alone" in harmless and harmless.endswith("b (BHV_ConstantDepth)")
