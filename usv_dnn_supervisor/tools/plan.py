"""`plan`: how each turn of a behaviour file is expected to go, before the boat is in the water."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from usv_dnn_supervisor.estimation import drift, estimator
from usv_dnn_supervisor.estimation.estimator import BoatEstimate
from usv_dnn_supervisor.estimation.profile import Profile, first_estimate
from usv_dnn_supervisor.guidance.behaviour import Behaviour, Leg
from usv_dnn_supervisor.guidance.geometry import Array, Point, distance, turn_angle
from usv_dnn_supervisor.guidance.measures import level_of
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.moos.protocol.updates import KEYS
from usv_dnn_supervisor.report.content import Paste, Report, Turn, Voyage
from usv_dnn_supervisor.report.tables import change
from usv_dnn_supervisor.supervisor.decision import Supervisor
from usv_dnn_supervisor.supervisor.situation import Situation, describe
from usv_dnn_supervisor.supervisor.watch import SETTLE_S, new_watch
from usv_dnn_supervisor.tools.dry_run import BEFORE, OWN, Walked, dry_run, mean_error
from usv_dnn_supervisor.tools.logs.scoring import passages_of
from usv_dnn_supervisor.tools.reporting import (
    USUAL_LEAD,
    expected_errors,
    lacking_lines,
    route_of,
    weighted_errors,
    with_decision,
)
from usv_dnn_supervisor.tools.settings_search import Judged, best_constant

Estimate = tuple[estimator.EstimatorState, Array]
CURRENT_DOUBT = 0.06  # m/s, as it usually is after two legs
OTHER_SPEED = 0.2  # as a share
SHARPEST = math.radians(135)  # a sharper turn is sailed as a loop, and needs no more room than this


@dataclass(frozen=True)
class PlannedBehaviour:
    """One behaviour, planned."""

    behaviour: Behaviour
    turns: tuple[Turn, ...] = ()
    mean_error: float = math.nan  # on the mission's settings; NaN with no leg to track
    supervised_error: float = math.nan
    constant: tuple[Settings, float] | None = None  # with its error, if better than the mission's
    learned_speed: float = math.nan  # m/s, at which the boat's turning was learned

    def pastes(self) -> Iterator[Paste]:
        """The lines that it lacks, and the best constant settings."""
        if len(self.behaviour.points) != 1 or self.behaviour.lead_to_start:
            yield from lacking_lines(self.behaviour)
        if self.constant:
            settings, error = self.constant
            values = settings._asdict().items()
            yield Paste(
                f"With no network on board, {self.behaviour.name} is expected to keep "
                f"{error:.2f} m from its route on",
                tuple(f"{KEYS[field]} = {value:g}" for field, value in values if value > 0),
            )

    def as_json(self) -> dict[str, Any]:
        """For `--json`."""
        constant = self.constant and {
            **self.constant[0]._asdict(),
            "mean_error_m": self.constant[1],
        }
        return {
            "name": self.behaviour.name,
            "points": self.behaviour.points,
            "mean_error_m": self.mean_error,
            "supervised_error_m": self.supervised_error,
            "best_constant": constant,
            "lacks": [line for paste in lacking_lines(self.behaviour) for line in paste.lines],
            "turns": [turn.as_json() for turn in self.turns],
        }


def state_for(length: float, profile: Profile | None, current: Point) -> Estimate:
    """The estimator's state once it has been under way for a while in this current."""
    state, bank = first_estimate(length, profile)
    for axis, speed in zip((drift.EAST, drift.NORTH), current, strict=True):
        state.drift[axis], state.drift[drift.variance_at(axis)] = speed, CURRENT_DOUBT**2
    return state, bank


def plan_behaviour(
    behaviour: Behaviour, start: Point, estimate: Estimate, supervisor: Supervisor
) -> PlannedBehaviour:
    """For a boat with this estimator state. A repeated route is planned until it closes."""
    if not behaviour.points or behaviour.speed <= 0:
        return PlannedBehaviour(behaviour)
    state, bank = estimate
    estimator.refresh(state, bank, behaviour.speed)
    boat, watch = estimator.boat_of(state), new_watch(state.length, supervisor.permissions)
    watch.lead, watch.damper, watch.capture_radius = behaviour.settings
    watch.leg_s = SETTLE_S
    count = int(min(behaviour.steps, len(behaviour.points) + 1))
    legs = [behaviour.leg(step, start) for step in range(count)]
    walks = list(dry_run(boat, legs))
    turns, error = list(_walked_turns(behaviour, legs, walks, boat)), mean_error(walks)

    if behaviour.settings.lead <= 0:
        # The networks know only helms that follow a line, so ours is planned as if it had a lead.
        settings = behaviour.settings._replace(lead=USUAL_LEAD)
        led = plan_behaviour(replace(behaviour, settings=settings), start, estimate, supervisor)
        turns = [
            turn._replace(mission_level=own.mission_level, mission_error_m=own.mission_error_m)
            for turn, own in zip(led.turns, turns, strict=True)
        ]
        return replace(led, behaviour=behaviour, turns=tuple(turns), mean_error=error)

    walked, _ = expected_errors(turns)
    judged, scored = [], [at for at, turn in enumerate(turns) if turn.duration_s]
    for at in scored:
        state.rate, state.slow_rate, state.pace = walks[at].motion
        state.order = yaw = walks[at].fix.yaw
        state.east, state.north = (behaviour.speed * part(yaw) for part in (math.cos, math.sin))
        situation = Situation(*map(float, describe(legs[at], walks[at].fix, state, watch)))
        decision = supervisor(situation)
        forecast = decision.mission_forecast
        if supervisor.predictor.out_of_range(situation) or not math.isfinite(forecast.mean_error):
            turns[at] = turns[at]._replace(reason=decision.reason)
            continue
        turns[at] = with_decision(turns[at], decision)
        judged.append(Judged(situation, turns[at].duration_s or 0.0, forecast.overreach))

    alone, supervised = expected_errors(turns)
    # The two forecasts err independently: their geometric mean is nearer than either alone.
    error *= math.sqrt(alone / walked) if walked else 1.0
    ours = error * supervised / alone if alone else 0.0
    planned = PlannedBehaviour(
        behaviour, tuple(turns), error, ours, learned_speed=boat.learned_speed
    )
    whole = 0 < len(judged) == len(scored)
    if whole and (constant := best_constant(supervisor.predictor, judged, boat, legs)):
        return replace(planned, constant=(constant.settings, error * constant.share))
    return planned


def _walked_turns(
    behaviour: Behaviour, legs: list[Leg], walks: list[Walked], boat: BoatEstimate
) -> Iterator[Turn]:
    """Each turn with its flags, and with the error of the dry run in place of a forecast."""
    passages = passages_of(behaviour, legs, reached=len(legs))
    for passage, walked, after in zip(passages, walks, [*walks[1:], None], strict=True):
        turn = passage.turn()._replace(flags=tuple(_flags(passage.leg, walked, boat)))
        if seconds := walked.seconds[OWN] + (after.seconds[BEFORE] if after else 0.0):
            error = (walked.error_sums[OWN] + (after.error_sums[BEFORE] if after else 0)) / seconds
            level = level_of(error, boat.length)
            turn = turn._replace(duration_s=seconds, mission_level=level, mission_error_m=error)
            turn = turn._replace(supervised_level=level, supervised_error_m=error)
        yield turn


def _flags(leg: Leg, walked: Walked, boat: BoatEstimate) -> Iterator[str]:
    radius = leg.speed * boat.turn_speed / boat.turn_rate
    start, end = (leg.start_x, leg.start_y), (leg.end_x, leg.end_y)
    onward, after = (leg.next_x, leg.next_y), (leg.after_x, leg.after_y)
    angles = abs(turn_angle(*start, *end, *onward)), abs(turn_angle(*end, *onward, *after))
    room = sum(radius * math.tan(min(angle, SHARPEST) / 2) for angle in angles)
    if angles[0] > math.radians(10) and room > (leg_out := distance(*end, *onward)):
        yield f"too tight: it needs {room:.0f} m of the next leg, which has {leg_out:.0f} m"
    if walked.orbits:
        cure = f"slip_radius = {math.ceil(max(2 * radius, leg.capture_radius + 1))}"
        yield f"orbits the waypoint, or cannot reach it: try capture_line = true or {cure}"


def overall_errors(outlooks: Sequence[PlannedBehaviour]) -> tuple[float, float]:
    """The mean error of all behaviours together, alone and supervised."""
    tracked = [one for one in outlooks if math.isfinite(one.mean_error + one.supervised_error)]
    return weighted_errors(
        (sum(turn.duration_s or 0 for turn in one.turns), one.mean_error, one.supervised_error)
        for one in tracked
    )


def plan_report(title: str, outlooks: Sequence[PlannedBehaviour], notes: Sequence[str]) -> Report:
    """The report on all behaviours of a file."""
    turns = [turn for one in outlooks for turn in one.turns]
    alone, supervised = overall_errors(outlooks)
    answer = "No behaviour here has a leg to track"
    if math.isfinite(alone):
        answer = (
            f"Expect a mean error of {alone:.2f} m on the mission's settings, and "
            f"{supervised:.2f} m supervised ({change(supervised, alone)})"
        )
    if flagged := sum(bool(turn.flags) for turn in turns):
        answer += f"; the boat cannot make {flagged:,} of {len(turns):,} turns"
    notes = list(notes)
    voyages = []
    for one in outlooks:
        behaviour = one.behaviour
        if any(turn.duration_s or turn.flags for turn in one.turns):
            voyages.append(Voyage(behaviour.name, (route_of(behaviour),), one.turns))
            if abs(one.learned_speed - behaviour.speed) > OTHER_SPEED * behaviour.speed:
                notes.append(
                    f"the boat was learned at {one.learned_speed:.1f} m/s, and may turn otherwise "
                    f"at the {behaviour.speed:g} m/s of {behaviour.name}"
                )
        elif not behaviour.points:
            notes.append(f"{behaviour.name} gets its points only under way, so it is not planned")
        else:
            notes.append(f"{behaviour.name} has {'no leg to track' if one.turns else 'no speed'}")
    if any(turn.settings for turn in turns):
        notes.append("waypoint flags fire at wheel-over, so earlier where the capture radius grows")
    pastes = tuple(paste for one in outlooks for paste in one.pastes())
    return Report(title, f"{answer}.", tuple(voyages), tuple(notes), pastes)
