"""What goes wrong at each waypoint of a voyage that the simulator has sailed."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.geometry import TINY, Array
from usv_dnn_supervisor.guidance.measures import REACH_S
from usv_dnn_supervisor.sim.batch.sailing import Result
from usv_dnn_supervisor.sim.physics.records import LEG, Records
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario

SKIPPED, OVERSHOOTS, TOO_TIGHT, ORBITS, UNREACHED = (
    "skipped",
    "overshoots",
    "too tight",
    "orbits",
    "never reached",
)
SKIP_S, SKIP_SHARE = 3.0, 0.25  # on a leg for less time, and for less of its length, is a skip
CORNER, REVERSAL = math.radians(20), math.radians(150)
SHARPEST = math.radians(135)  # a sharper turn is sailed as a loop, and needs no more room than this
ORBIT = 3 * math.pi  # turned to one side on one leg


def _angles(legs: Records) -> Array:
    """The turn at each leg's end, to port."""
    turned = np.arctan2(legs.out_y - legs.end_y, legs.out_x - legs.end_x)
    turned -= np.arctan2(legs.end_y - legs.from_y, legs.end_x - legs.from_x)
    return np.where(legs.final | legs.last, 0.0, (turned + math.pi) % math.tau - math.pi)


def flags_of(
    voyage: Scenario, route: Sequence[Leg], result: Result, *, swept: bool
) -> dict[int, list[str]]:
    """By step. Each flag begins with its kind. A boat that is `swept` away gets no advice."""
    flags: dict[int, list[str]] = defaultdict(list)
    track, reached = result.track, len(result.measures.closest_approach_m)
    if len(track) < 2:
        return flags
    legs: Records = np.array(route, LEG).view(np.recarray)
    steps, dt = track["step"].astype(np.intp), track["time"][1] - track["time"][0]
    lengths = np.hypot(legs.end_x - legs.start_x, legs.end_y - legs.start_y)
    turned = np.diff(np.unwrap(track["yaw"]), prepend=track["yaw"][0])
    angles, worst = _angles(legs), _overshoots(legs, lengths, result)

    seconds = np.bincount(steps, minlength=len(route)) * dt
    skipped = (seconds < SKIP_S) & (seconds * legs.speed < SKIP_SHARE * lengths) & ~legs.repeated
    for step in np.flatnonzero(skipped[1:reached]).tolist():
        passed = result.measures.closest_approach_m[step + 1]
        flags[step + 1].append(f"{SKIPPED} at once by the helm, and passed {passed:.1f} m off")
    for step in np.flatnonzero((worst > voyage.boat.length) & (not swept)).tolist():
        flags[step].append(f"{OVERSHOOTS} by {worst[step]:.1f} m")

    hardest = int(np.abs(turned).argmax())
    radius = track["surge"][hardest] * dt / (abs(turned[hardest]) + TINY)
    room = radius * np.tan(np.minimum(np.abs(angles), SHARPEST) / 2)
    needed, has = room[:-1] + room[1:], lengths[1:]
    tight = (np.abs(angles[:-1]) > CORNER) & (needed > has) & ~legs.repeated[1:]
    for step in np.flatnonzero(tight[:reached]).tolist():
        words = f"it needs {needed[step]:.0f} m of the next leg, which has {has[step]:.0f} m"
        flags[step].insert(0, f"{TOO_TIGHT}: {words}")

    circling = np.abs(np.bincount(steps, turned, len(route))) > ORBIT
    for step in np.flatnonzero(circling).tolist():
        cure = "" if swept else _cure(route[step], 2 * radius)
        flags[step].append(f"{ORBITS} the waypoint{cure}")
    if not result.finished and not circling[reached]:
        flags[reached].append(UNREACHED)
    return flags


def _overshoots(legs: Records, lengths: Array, result: Result) -> Array:
    """For each turn, the largest error on the outer side of the leg that leaves it."""
    track = result.track[result.track["step"] > 0]
    steps = track["step"].astype(np.intp)
    east, north = (
        (a / (lengths + TINY))[steps]
        for a in (legs.end_x - legs.start_x, legs.end_y - legs.start_y)
    )
    x, y = track["x"] - legs.start_x[steps], track["y"] - legs.start_y[steps]
    along, to_port, angle = x * east + y * north, y * east - x * north, _angles(legs)[steps - 1]
    outer = (np.abs(angle) > REVERSAL) | ((np.abs(angle) > CORNER) & (to_port * angle < 0))
    near = along <= np.minimum(lengths / 2, REACH_S * legs.speed)[steps]
    worst = np.zeros(len(lengths))
    np.maximum.at(worst, steps[outer & near] - 1, track["error"][outer & near])
    return worst


def _cure(leg: Leg, turning_circle: float) -> str:
    slip = math.ceil(max(turning_circle, leg.capture_radius + 1))
    cures = ["capture_line = true"] * (not leg.capture_line)
    cures += [f"slip_radius = {slip}"] * (slip > leg.slip_radius)
    return f": try {' or '.join(cures)}" if cures else ""
