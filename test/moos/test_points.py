import json
import math
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.moos.files.bhv import read_bhv
from usv_dnn_supervisor.moos.patterns import PATHS, POLYGONS
from usv_dnn_supervisor.moos.points import parse_point, parse_points

FROM_THE_REAL_HELM = json.loads((Path(__file__).parents[1] / "data/point-formats.json").read_text())
quick = settings(derandomize=True, max_examples=60, deadline=None)
metres = st.integers(-500_000, 500_000).map(lambda cm: cm / 100)


@pytest.mark.parametrize("case", FROM_THE_REAL_HELM, ids=lambda case: case["line"][:40])
@pytest.mark.parametrize("respell", [str, str.upper, lambda text: text.replace(",", " ,\t")])
def test_routes_are_the_real_helms(tmp_path, case, respell):
    path = tmp_path / "a.bhv"
    path.write_text(f"Behavior = BHV_Waypoint\n{{\n{respell(case['line'])}\n}}\n")
    [behaviour] = read_bhv(path).behaviours
    np.testing.assert_allclose(behaviour.points, case["points"], atol=0.051)


@pytest.mark.parametrize(
    ("text", "first_points", "count"),
    [
        ("pts={x=1,y=2:x=3,y=4,z=5}", [(1, 2), (3, 4)], 2),
        ("label=a, pts={1,2,0,tag:3,4}", [(1, 2), (3, 4)], 2),
        ("pts: 1,2 : 3,4 :", [(1, 2), (3, 4)], 2),
        ("radial: 100,10,10,4,1,ring", [(93, 3), (93, 17)], 4),
        ("pylon: x1=10,y1=0,x2=10,y2=50,axis_pad=1,perp_pad=2", [(8, -1), (12, -1)], 4),
        ("format=wedge,x=1,y=1,lang=0,rang=90,range=10,pts=1", [(1, 1), (1, 11), (11, 1)], 3),
        ("oval: x=20,y=30,rad=10,len=80,ang=0", [(10, 0), (10, 60)], 26),
        # The helm ignores a negative angle, and sails one lane more than fits.
        ("lawnmower:x=15,y=50,width=30,height=40,swath=20,rows=ns,degs=-30", [(0, 30), (0, 70)], 6),
    ],
)
def test_rarer_forms(text, first_points, count):
    points = parse_points(text)
    np.testing.assert_allclose(points[: len(first_points)], first_points, atol=1e-4)
    assert len(points) == count


def test_a_polygon_starts_nearest_to_the_boat():
    ring = "format=radial, x=0, y=0, radius=10, pts=6, snap=1"
    assert parse_points(ring, boat=(50, 0))[0] == (10, 0)
    assert parse_points(ring, boat=(-50, 0))[0] == (-10, 0)


@pytest.mark.parametrize("text", ["3,4", "3:4", "x=3, y=4, label=a", "x=2,y=4,shiftx=1", "3,4,9"])
def test_one_point(text):
    assert parse_point(text) == ((3, 4),)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2 : 3", "'3' is not a point"),
        ("1,2, 3,4", "put a colon"),
        ("1,2 3,4", "'2 3' is not a number"),
        ("nan,2", "'nan' is not a number"),
        ("1e99,2", "beyond the limit"),
        ("pts={1,2:3,4", "no closing"),
        ("", "no points"),
        ("format=spiral, x=1", "'spiral' is not a pattern"),
        ("format=lawnmower, x=0, y=0, width=9, height=9", "lacks lane_width"),
        ("format=lawnmower, x=0, y=0, width=9, height=9e7, swath=0.001", "limit of 100,000"),
        ("format=radial, x=0, y=0, radius=9, pts=2", "at least 3"),
        ("format=wedge, x=0, y=0, lang=0, rang=270, range=9, pts=6", "not convex"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_points(text)


@quick
@given(st.lists(st.tuples(metres, metres), min_size=1), st.sampled_from(["", " ", "\t "]))
def test_a_list_reads_back(points, blank):
    listed = f"{blank}:{blank}".join(f"{x}{blank},{blank}{y}" for x, y in points)
    assert parse_points(listed) == parse_points(f"pts={{{listed}}},label=a") == tuple(points)


@quick
@given(metres, metres, st.integers(5, 300), st.integers(5, 300), st.integers(2, 40), metres)
def test_lawnmower_lanes_are_parallel_and_cover_the_box(x, y, width, height, lane, degs):
    points = parse_points(
        f"format=lawnmower,x={x},y={y},width={width},height={height},swath={lane},rows=ns,"
        f"degs={degs}"
    )
    lengths = [math.dist(a, b) for a, b in pairwise(points)]
    np.testing.assert_allclose(lengths[::2], height, atol=1e-3)
    np.testing.assert_allclose(lengths[1::2], lane, atol=1e-3)
    assert len(lengths[1::2]) == math.ceil(width / lane)


FIELDS = st.sampled_from([0, -1, 0.5, 3, 40, 1e-7])
KEYS = """x y x1 y1 x2 y2 width height swath degs snap wid1 wid2 wid3 radius pts major minor lang
rang range range_min range_max axis_pad perp_pad rad len ang angle length period amplitude"""
PATTERNS = st.fixed_dictionaries(
    {"format": st.sampled_from([*PATHS, *POLYGONS]), **dict.fromkeys(KEYS.split(), FIELDS)}
).map(lambda fields: ",".join(f"{key}={value}" for key, value in fields.items()))


@quick
@given(PATTERNS | st.text("pts={}xy,:-.019 e", max_size=20))
def test_anything_gives_finite_points_or_a_message(text):
    with suppress(InputError):
        points = parse_points(text)
        assert points
        assert np.isfinite(points).all()
