"""The routes that MOOS-IvP generates from a few numbers, point for point as the helm makes them.

Bearings are compass degrees. Each function takes the pattern's fields as the user wrote them.
"""

import math
from collections.abc import Callable, Mapping

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.geometry import Point, turn_angle
from usv_dnn_supervisor.moos.text import number

MAX_POINTS = 100_000


class PatternSpec:
    """A pattern's fields, with messages that name the one at fault."""

    def __init__(self, pattern: str, fields: Mapping[str, str]) -> None:
        """Takes the fields by their keys in lower case."""
        self.pattern, self.fields = pattern, fields

    def get(self, *names: str, default: float | None = None) -> float:
        """The number under any of these names."""
        for name in names:
            if name in self.fields:
                try:
                    return number(self.fields[name])
                except InputError as error:
                    raise InputError(f"{name} of the {self.pattern}: {error}") from None
        if default is None:
            raise InputError(f"the {self.pattern} lacks {' or '.join(names)}")
        return default

    def size(self, *names: str, least: float = 1e-6) -> float:
        """The same, for a number that must be given and be positive."""
        value = self.get(*names)
        if value < least:
            bound = f"at least {least:g}" if least >= 1 else "above 0"
            raise InputError(f"{names[0]} of the {self.pattern} is {value:g}; it must be {bound}")
        return value

    def count(self, points: float) -> range:
        """So many steps, unless that is more than any route needs."""
        if points > MAX_POINTS:
            raise InputError(f"the {self.pattern} has more than the limit of {MAX_POINTS:,} points")
        return range(int(points))

    @property
    def centre(self) -> Point:
        """The point that `x` and `y` give."""
        return self.get("x"), self.get("y")


def _project(point: Point, bearing: float, length: float) -> Point:
    angle = bearing % 360 / 180 * math.pi
    east, north = math.sin(angle), math.cos(angle)
    if bearing % 90 == 0:  # exact, or a point halfway between two snaps goes to the wrong one
        east, north = round(east), round(north)
    return point[0] + length * east, point[1] + length * north


def _bearing(start: Point, end: Point) -> float:
    return math.degrees(math.atan2(end[0] - start[0], end[1] - start[1])) % 360


def _snapped(points: list[Point], step: float) -> list[Point]:
    def snap(value: float) -> float:
        return math.trunc(value / step + math.copysign(0.5, value)) * step

    return [(snap(x), snap(y)) for x, y in points] if step > 1e-9 else points


def _convex(points: list[Point]) -> bool:
    corners = zip(points, points[1:] + points[:1], points[2:] + points[:2], strict=True)
    turns = [turn_angle(*a, *b, *c) for a, b, c in corners]
    distinct = len(set(points)) == len(points)
    return distinct and (min(turns) > -1e-9 or max(turns) < 1e-9)


def _polygon(spec: PatternSpec, points: list[Point]) -> list[Point]:
    """The helm takes only convex polygons, and leaves out a snap that would dent one."""
    snapped = _snapped(points, spec.get("snap", "snap_value", default=0))
    for candidate in (snapped, points):
        if _convex(candidate):
            return candidate
    raise InputError(f"the {spec.pattern} is not convex, so the helm refuses it")


def lawnmower(spec: PatternSpec) -> list[Point]:
    """Parallel lanes over a box, entered at the outer corner nearest to the start."""
    across, along = spec.size("width"), spec.size("height")
    spacing, bearing = spec.size("lane_width", "swath"), spec.get("degs", default=0)
    if spec.fields.get("rows") not in ("ns", "north-south"):
        across, along, bearing = along, across, bearing + 90
    if bearing < 1:  # the helm ignores such an angle, negative ones included
        bearing = 0
    centre = spec.centre
    lanes = []
    for lane in range(len(spec.count(2 * (across / spacing + 1.99999))) // 2):
        offset = across / 2 - lane * spacing
        middle = _project(centre, bearing - math.copysign(90, offset), abs(offset))
        lanes.append([_project(middle, end, along / 2) for end in (bearing, bearing - 180)])

    start = spec.get("startx", default=0), spec.get("starty", default=0)
    corners = [(lane, end) for lane in (0, -1) for end in (0, 1)]
    last, end = min(corners, key=lambda at: math.dist(start, lanes[at[0]][at[1]]))
    points: list[Point] = []
    for count, ends in enumerate(reversed(lanes) if last else lanes):
        points += reversed(ends) if (count + end) % 2 else ends
    return _snapped(points, spec.get("snap", default=1e-5))


def bowtie(spec: PatternSpec) -> list[Point]:
    """Two loops side by side, which end in the quarter in which the start lies."""
    x, y = spec.centre
    inner, middle, outer = spec.get("wid1"), spec.get("wid2"), spec.get("wid3")
    half = spec.get("height") / 2
    quarter = 0
    if "startx" in spec.fields and "starty" in spec.fields:
        quarter = int(_bearing((x, y), (spec.get("startx"), spec.get("starty"))) // 90) % 4
    east, north = ((1, 1), (1, -1), (-1, -1), (-1, 1))[quarter]
    loop = [(inner, -half), (middle, -half), (outer, 0.0), (middle, half), (inner, half)]
    return [(x + side * east * dx, y + north * dy) for side in (-1, 1) for dx, dy in loop]


def zigzag(spec: PatternSpec) -> list[Point]:
    """Peaks to port and to starboard of a line, in turn."""
    start, bearing = spec.centre, spec.get("angle")
    length, period, amplitude = spec.size("length"), spec.size("period"), spec.size("amplitude")
    points = [start]
    for peak in spec.count(math.ceil((length - period / 4) / (period / 2))):
        foot = _project(start, bearing, period / 4 + peak * period / 2)
        points.append(_project(foot, bearing + (90 if peak % 2 else -90), amplitude))
    return _snapped(points, spec.get("snap", default=1e-4))


def radial(spec: PatternSpec) -> list[Point]:
    """A regular polygon, clockwise."""
    x, y = spec.centre
    centre = x + spec.get("shiftx", default=0), y + spec.get("shifty", default=0)
    radius, corners = spec.size("radius"), spec.count(spec.size("pts", least=3))
    step = 360 / len(corners)
    return _polygon(spec, [_project(centre, (at + 0.5) * step, radius) for at in corners])


def ellipse(spec: PatternSpec) -> list[Point]:
    """An ellipse, anticlockwise; its angle alone is anticlockwise from east."""
    major, minor = spec.size("major") / 2, spec.size("minor") / 2
    tilt = math.degrees(spec.get("rads")) if "rads" in spec.fields else spec.get("degs", "rads")
    centre, corners = spec.centre, spec.count(spec.size("pts", least=4))
    points = []
    for at in corners:
        phase = math.tau * at / len(corners) - math.pi
        on_axis = _project(centre, 90 - tilt, major * math.cos(phase))
        points.append(_project(on_axis, -tilt, minor * math.sin(phase)))
    return _polygon(spec, points)


def wedge(spec: PatternSpec) -> list[Point]:
    """A slice of a circle: its centre, then its arc clockwise."""
    return _polygon(spec, [spec.centre, *_arc(spec, "range")])


def range_wedge(spec: PatternSpec) -> list[Point]:
    """The same without its tip, which is convex only if each arc is a single edge."""
    return _polygon(spec, [*_arc(spec, "range_max"), *reversed(_arc(spec, "range_min"))])


def _arc(spec: PatternSpec, radius_field: str) -> list[Point]:
    centre, radius, left = spec.centre, spec.size(radius_field), spec.get("lang")
    sweep = (spec.get("rang") - left) % 360
    steps = len(spec.count(max(spec.get("pts", default=1), 1)))
    return [_project(centre, left + sweep * at / steps, radius) for at in range(steps + 1)]


def pylon(spec: PatternSpec) -> list[Point]:
    """A rectangle around two points."""
    first, second = (spec.get("x1"), spec.get("y1")), (spec.get("x2"), spec.get("y2"))
    bearing, beyond, beside = _bearing(first, second), spec.get("axis_pad"), spec.size("perp_pad")
    near, far = _project(first, bearing, -beyond), _project(second, bearing, beyond)
    corners = ((near, -90), (near, 90), (far, 90), (far, -90))
    return _polygon(spec, [_project(end, bearing + side, beside) for end, side in corners])


def oval(spec: PatternSpec) -> list[Point]:
    """A racetrack, clockwise, with a point every 15 degrees around its ends."""
    radius, bearing = spec.size("rad"), spec.get("ang")
    straight = spec.size("len") - 2 * radius
    if straight <= 0:
        raise InputError("len of the oval must be more than twice its rad")
    return [
        _project(_project(spec.centre, end, straight / 2), end + around, radius)
        for end in (bearing, bearing + 180)
        for around in range(-90, 91, 15)
    ]


Pattern = Callable[[PatternSpec], list[Point]]
PATHS: dict[str, Pattern] = {"lawnmower": lawnmower, "bowtie": bowtie, "zigzag": zigzag}
POLYGONS: dict[str, Pattern] = {
    "radial": radial,
    "ellipse": ellipse,
    "wedge": wedge,
    "piewedge": wedge,
    "rangewedge": range_wedge,
    "pylon": pylon,
    "oval": oval,
}
