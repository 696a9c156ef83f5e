"""Walks a route with the boat as the estimator describes it, in plain Python.

The networks judge a turn from the boat's state when it is decided, which a plan does not have.
This finds that state, and the turns that the boat cannot make. It is no simulator of a hull: it
only plays back the response to a heading error that `supervisor.steering` has fitted.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.estimation.estimator import BoatEstimate
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.estimation.steering import LARGE_ERROR
from usv_dnn_supervisor.guidance import measures
from usv_dnn_supervisor.guidance.behaviour import Leg, helm_course, reached
from usv_dnn_supervisor.guidance.envelope import UPDATE_DELAY_S, most_capture
from usv_dnn_supervisor.guidance.geometry import along_track, distance, wrap
from usv_dnn_supervisor.guidance.measures import tracking_error
from usv_dnn_supervisor.supervisor import watch

STEP_S = 0.5
SLOW_SLIDE_S = 4.0
ORBIT = 3 * math.pi  # turned to one side on one leg, and the boat is circling
MOST_STEPS = 1200  # on one leg, besides its middle
BEFORE, BETWEEN, OWN = range(3)  # a leg's parts: the turn before's stretch, no turn's, its own


class Walked(NamedTuple):
    """How one leg went."""

    fix: Fix  # where its turn is decided
    motion: tuple[float, float, float]  # then: its yaw rate, the slow mean of that, and its pace
    seconds: list[float]  # those that are scored, in each of the leg's three parts
    error_sums: list[float]  # the integral of the error over each
    nearest_start: float  # m: the closest approach to the start of the leg
    nearest_end: float
    steering: float  # rad/s: the sum of the changes of the yaw rate that the autopilot asks for
    orbits: bool  # it circles the waypoint, or cannot get there


class _Lag:
    def __init__(self, seconds: float) -> None:
        self._seconds, self._share, self._level = seconds, -math.expm1(-STEP_S / abs(seconds)), 0.0

    def follow(self, drive: float) -> float:
        """Advances by a step, and gives the mean over it."""
        change = (drive - self._level) * self._share
        self._level += change
        return drive - change * self._seconds / STEP_S


class _Walker:
    def __init__(self, boat: BoatEstimate, leg: Leg) -> None:
        self.boat = boat
        self.x, self.y = leg.start_x, leg.start_y
        self.yaw = math.atan2(leg.end_y - self.y, leg.end_x - self.x)
        self.east = self.north = self.rate = self.drive = self.steering = 0.0
        self.slow_rate, self.pace = 0.0, boat.straight_speed
        self._top = boat.turn_rate
        for _ in range(20):  # the saturation at which a large error gives the turn rate
            self._top = boat.turn_rate / math.tanh(boat.gain * LARGE_ERROR / self._top)
        self._lags = (
            _Lag(boat.delay or 0.01),
            _Lag(max(boat.lag - boat.delay, 0.05)),
            _Lag(SLOW_SLIDE_S),
        )
        # Holding a value for a step delays it by half a step; these are the delays beyond that.
        self._yaw_age = (boat.fix_period - STEP_S) / 2
        self._position_age = self._yaw_age + boat.helm_period / 2

    def step(self, leg: Leg) -> None:
        boat, (delay, lag, slow) = self.boat, self._lags
        x, y = self.x - self.east * self._position_age, self.y - self.north * self._position_age
        order = helm_course(leg, x, y, leg.lead, leg.damper)
        error = wrap(order - self.yaw + self.rate * self._yaw_age)
        drive = self._top * math.tanh(boat.gain * error / self._top)
        self.steering, self.drive = self.steering + abs(drive - self.drive), drive
        self.rate = rate = lag.follow(delay.follow(drive))
        turning = min(abs(rate) / (0.7 * boat.turn_rate), 1.0)
        self.pace = boat.straight_speed + (boat.turn_speed - boat.straight_speed) * turning
        self.slow_rate, speed = slow.follow(rate), leg.speed * self.pace
        slip = (boat.slide - boat.slow_slide) * rate + boat.slow_slide * self.slow_rate
        course = self.yaw + rate * STEP_S / 2 - math.atan(slip)
        self.east = speed * math.cos(course) + boat.current_east
        self.north = speed * math.sin(course) + boat.current_north
        self.x += self.east * STEP_S
        self.y += self.north * STEP_S
        self.yaw += rate * STEP_S

    def walk(self, leg: Leg) -> Walked:
        line = leg.start_x, leg.start_y, leg.end_x, leg.end_y
        length, first_yaw = distance(*line), self.yaw
        reach = measures.REACH_S * leg.speed
        approach = max(reach, 2 * most_capture(leg))
        trail = [(self.x, self.y, 0.0, BEFORE)]
        self.steering = 0.0
        nearest, aligned_s, decision, orbits = math.inf, 0.0, None, True
        for _ in range(MOST_STEPS):
            x, y = self.x, self.y
            away, along = distance(x, y, leg.end_x, leg.end_y), along_track(*line, x, y)
            nearest = min(nearest, away)
            if not decision:
                course = math.atan2(leg.end_y - leg.start_y, leg.end_x - leg.start_x)
                aligned_s += STEP_S * (math.cos(self.yaw - course) > watch.ALIGNED)
                settled = leg.follows_line and aligned_s >= watch.SETTLE_S
                near = away <= most_capture(leg) + UPDATE_DELAY_S * leg.speed
                decision = self._now(leg) if settled or near else None
            if reached(leg, leg.capture_radius, x, y, away, nearest):
                orbits = False
                break
            if abs(self.yaw - first_yaw) > ORBIT:
                break
            self.step(leg)
            steps, part = 1.0, OWN if measures.past_middle(leg, x, y) else BEFORE
            clear = length - along - approach
            if along > reach and clear > (gained := along_track(*line, self.x, self.y) - along) > 0:
                steps, part = 1 + clear / gained, BETWEEN
                self._leap(leg, clear)
            trail.append((x, y, steps * STEP_S * leg.follows_line, part))
        behind = min(distance(leg.start_x, leg.start_y, x, y) for x, y, _, _ in trail)
        fix, motion = decision or self._now(leg)
        return Walked(fix, motion, *_sums(leg, trail), behind, nearest, self.steering, orbits)

    def _now(self, leg: Leg) -> tuple[Fix, tuple[float, float, float]]:
        motion = self.rate, self.slow_rate, self.pace
        return Fix(0.0, self.x, self.y, wrap(self.yaw), leg.speed), motion

    def _leap(self, leg: Leg, metres: float) -> None:
        """Along a long leg, on which nothing changes any more."""
        share = metres / distance(leg.start_x, leg.start_y, leg.end_x, leg.end_y)
        self.x += (leg.end_x - leg.start_x) * share
        self.y += (leg.end_y - leg.start_y) * share


def _sums(
    leg: Leg, trail: list[tuple[float, float, float, int]]
) -> tuple[list[float], list[float]]:
    x, y, seconds, parts = np.array(trail).T
    errors = seconds * tracking_error(leg, x, y)
    times, sums = (np.bincount(parts.astype(int), row, 3).tolist() for row in (seconds, errors))
    return times, sums


def dry_run(boat: BoatEstimate, legs: Sequence[Leg]) -> Iterator[Walked]:
    """Each leg on the mission's settings. After an orbit the boat goes on from that waypoint."""
    walker = _Walker(boat, legs[0])
    for at, leg in enumerate(legs):
        walked = walker.walk(leg)
        yield walked
        if walked.orbits and at + 1 < len(legs):
            walker = _Walker(boat, legs[at + 1])


def mean_error(walks: Sequence[Walked]) -> float:
    """Over all that is scored; NaN if nothing is."""
    seconds = sum(sum(walked.seconds) for walked in walks)
    return sum(sum(walked.error_sums) for walked in walks) / seconds if seconds else math.nan
