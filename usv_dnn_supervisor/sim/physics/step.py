"""The one compiled step: hull, autopilot and helm, each on its own clock, and the score."""

import math

from usv_dnn_supervisor.guidance import measures
from usv_dnn_supervisor.guidance.behaviour import reached
from usv_dnn_supervisor.guidance.geometry import along_track, clamp, cross_track, distance, wrap
from usv_dnn_supervisor.guidance.lines import on_line
from usv_dnn_supervisor.guidance.measures import tracking_error
from usv_dnn_supervisor.sim.physics import autopilot, laws, motion
from usv_dnn_supervisor.sim.physics.compiled import inner
from usv_dnn_supervisor.sim.physics.records import Record, Records

# Why `advance` came back.
TIME_UP, FIX, ORDER, MOVED_ON, FINISHED = range(5)

# The rudder is sampled once a second, by a clock that is not the navigation's: in step with that,
# every sample would fall on the same part of the derivative's answer to a fix.
SAMPLE_S = 1.003
# The helm scales a behaviour's utility of a course to its range, and gives half its weight to that.
UTILITY_RANGE, COURSE_SHARE = 117.5, 0.5


@inner
def assign(settings: Record, lead: float, damper: float, capture_radius: float) -> None:
    """Fills a record of settings."""
    settings.lead, settings.damper, settings.capture_radius = lead, damper, capture_radius


@inner
def stretch_error(state: Record) -> float:
    """The mean error of the present turn's stretch so far; NaN if none of it was scored."""
    return float(state.stretch_error / state.stretch_s) if state.stretch_s > 0 else math.nan


@inner
def _begin_stretch(state: Record) -> None:
    state.last_stretch, state.last_cut, state.last_peak = (
        stretch_error(state),
        state.cut,
        state.peak,
    )
    state.stretch_error = state.stretch_s = state.cut = state.peak = 0.0
    state.past_middle = True


@inner
def _reached(setup: Record, state: Record, leg: Record) -> bool:
    x, y, capture = state.fix_x, state.fix_y, laws.capture_radius(setup, state, leg)
    away = distance(x, y, leg.end_x, leg.end_y)
    state.nearest = min(state.nearest, away)
    state.captures += away < capture
    return bool(reached(leg, capture, x, y, away, state.nearest))


@inner
def _whole_degrees(course: float, yaw: float) -> float:
    """The course that the helm picks: it has a slight liking for the present heading.

    Its utility falls by 100 over 180 degrees from the course, and from the heading by 5 over the
    first 30 degrees and by 15 over the next 180.
    """
    degrees, to_heading = math.degrees(course), math.degrees(wrap(yaw - course))
    liking = (5 / 30 if abs(to_heading) < 30 else 15 / 180) / (100 / 180)
    return math.radians(math.floor(degrees + 0.5 + liking * clamp(to_heading, -0.5, 0.5)))


@inner
def _utility(course: float, wanted: float, yaw: float) -> float:
    """What the waypoint behaviour makes of a course, as in `_whole_degrees`."""
    off = abs(math.degrees(wrap(course - yaw)))
    liking = 20 - 5 * off / 30 if off < 30 else 15 - 15 * (off - 30) / 180
    return liking + 100 * (1 - abs(wrap(course - wanted)) / math.pi)


@inner
def _takes_advice(state: Record, own: float) -> bool:
    """Whether the trim behaviour's weight makes up for what the waypoint behaviour loses."""
    lost = _utility(own, own, state.fix_yaw) - _utility(state.advice, own, state.fix_yaw)
    return bool(COURSE_SHARE * lost / UTILITY_RANGE < state.advice_weight)


@inner
def _helm(setup: Record, state: Record, legs: Records) -> int:
    event, leg = ORDER, legs[state.leg]
    if _reached(setup, state, leg):
        state.closest_left, state.closest_behind = state.closest_behind, state.closest_ahead
        state.closest_ahead = distance(state.x, state.y, leg.next_x, leg.next_y)
        if not (state.past_middle or leg.repeated):
            _begin_stretch(state)
        state.past_middle = False
        if leg.last:
            state.finished, state.driving, state.desired_speed = True, False, 0.0
            return FINISHED
        state.leg += 1
        event, leg = MOVED_ON, legs[state.leg]
        state.nearest = distance(state.fix_x, state.fix_y, leg.end_x, leg.end_y)
    state.heard_yaw, state.order_time = state.desired_yaw, state.time
    course = laws.course(setup, state, leg)
    state.desired_yaw = _whole_degrees(course, state.fix_yaw)
    if state.time < state.advised_until and _takes_advice(state, course):
        state.desired_yaw = state.advice
    state.desired_speed = leg.speed
    return event


@inner
def _score(state: Record, leg: Record, dt: float) -> None:
    x, y = state.x, state.y
    state.closest_ahead = min(state.closest_ahead, distance(x, y, leg.end_x, leg.end_y))
    state.closest_behind = min(state.closest_behind, distance(x, y, leg.start_x, leg.start_y))
    if not (state.past_middle or leg.repeated) and measures.past_middle(leg, x, y):
        _begin_stretch(state)
    ahead = state.past_middle or leg.repeated
    state.cut = max(state.cut, measures.corner_cut(leg, ahead, x, y))
    if not leg.follows_line:
        return
    state.error = error = tracking_error(leg, x, y)
    state.scored_s += dt
    state.error_sum += error * dt
    state.squared_sum += error * error * dt
    state.timed_sum += (state.scored_s - dt / 2) * error * dt
    state.max_error, state.peak = max(state.max_error, error), max(state.peak, error)
    ax, ay, bx, by = leg.start_x, leg.start_y, leg.end_x, leg.end_y
    state.on_line = on_line(distance(ax, ay, bx, by), along_track(ax, ay, bx, by, x, y))
    if state.on_line:
        state.line_error += abs(cross_track(ax, ay, bx, by, x, y)) * dt
        state.line_s += dt
    if measures.counts_for_level(leg, x, y):
        state.stretch_error += error * dt
        state.stretch_s += dt


@inner
def _sample_rudder(state: Record) -> None:
    if state.driving and state.scored_s > 0:
        travel = abs(state.desired_rudder - state.sampled_rudder)
        state.rudder_travel += travel
        state.line_rudder += travel * state.on_line
    state.sampled_rudder = state.desired_rudder
    state.next_sample += SAMPLE_S


@inner
def advance(setup: Record, state: Record, legs: Records, until: float) -> int:
    """Sails on to the next fix or tick of the helm, but not past `until`."""
    while True:
        due = min(state.next_step, state.next_helm)
        while state.next_autopilot < min(due, until):
            autopilot.steer(setup, state)
            if state.next_autopilot >= state.next_sample:
                _sample_rudder(state)
            state.next_autopilot += setup.autopilot_period
        state.time = min(due, until)
        if due > until:
            return TIME_UP
        if state.next_helm < state.next_step:
            state.next_helm += setup.helm_period
            return _helm(setup, state, legs) if state.driving else ORDER
        state.next_step += setup.step_period
        motion.move(setup, state)
        if state.driving:
            _score(state, legs[state.leg], setup.step_period)
        if state.steps % setup.steps_per_fix == 0:
            motion.navigate(setup, state)
            return FIX
