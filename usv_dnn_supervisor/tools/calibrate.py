"""`calibrate`: a boat's profile from its logs, and what the supervisor would have gained."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation.estimator import BoatEstimate
from usv_dnn_supervisor.estimation.profile import Profile, save_profile
from usv_dnn_supervisor.estimation.steering import MIN_GAIN
from usv_dnn_supervisor.report.tables import Table, change, figure
from usv_dnn_supervisor.supervisor.decision import Decision
from usv_dnn_supervisor.supervisor.situation import Situation
from usv_dnn_supervisor.supervisor.turn_tracker import TurnTracker
from usv_dnn_supervisor.tools.logs.logbook import Logbook
from usv_dnn_supervisor.tools.logs.replay import MEMORY_S, Replay
from usv_dnn_supervisor.tools.reporting import expected_errors, with_decision
from usv_dnn_supervisor.tools.score import score_log

LEAST_CONFIDENCE = 0.1  # about two seconds of turning
MOST_MISFIT = 0.85  # of the yaw rate; with more, the boat's turning is not the helm's doing


@dataclass(frozen=True)
class Gain:
    """What the networks expect of one logged voyage, on the new profile."""

    log: str
    mean_error_m: float  # as it was sailed; this and the rest are NaN where not known
    mission_error_m: float  # as predicted for the settings that it was sailed on
    supervised_error_m: float
    turns: int
    retuned: int
    current_east: float
    current_north: float


@dataclass(frozen=True)
class Calibration:
    """The result."""

    profile: Profile
    boat: BoatEstimate
    gains: list[Gain]
    notes: list[str]

    def sentences(self) -> list[str]:
        """How sure it is, and the gain on each log."""
        sure = self.boat.confidence
        advice = "" if sure >= 0.7 else " A log with more turns would make it surer."
        lines = [f"The estimate of the boat is {sure:.0%} sure.{advice}"]
        for gain in self.gains:
            sailed = f"{gain.log} has a mean error of {gain.mean_error_m:.2f} m"
            if math.isnan(gain.mean_error_m):
                lines.append(f"{gain.log} follows no leg, so its error and the gain are not known.")
                continue
            if not gain.retuned:
                lines.append(f"{sailed}; the supervisor would have retuned none of its turns.")
                continue
            alone, ours = gain.mission_error_m, gain.supervised_error_m
            lines.append(
                f"{sailed}. The supervisor would have retuned {gain.retuned} of its {gain.turns} "
                f"turns, and expects their error to be {change(ours, alone)}: {ours:.2f} m against "
                f"{alone:.2f} m."
            )
        return lines

    def table(self) -> Table:
        """The estimate in a sailor's terms."""
        boat, last = self.boat, self.gains[-1]
        rows = [
            ("length (m)", boat.length),
            ("learned at a speed of (m/s)", boat.learned_speed),
            ("hardest turn (deg/s)", math.degrees(boat.turn_rate)),
            ("yaw rate for a degree of heading error (deg/s)", boat.gain),
            ("lag (s)", boat.lag),
            ("sideslip for each deg/s of turning (deg)", boat.slide),
            ("share of the speed kept in turns", boat.turn_speed),
            ("current east, not saved (m/s)", last.current_east),
            ("current north, not saved (m/s)", last.current_north),
        ]
        return Table(
            ["", "estimate"], [[name, figure(value) or "not known"] for name, value in rows]
        )


def calibrate(
    logs: Sequence[tuple[str, Logbook]], length: float, supervisor: Callable[[Situation], Decision]
) -> Calibration:
    """Learns from the logs in turn, as the boat would have from voyage to voyage."""
    replays = [Replay(log) for _, log in logs]
    profile = None
    for replay in replays:
        tracker = TurnTracker(length, profile)
        list(replay.play(tracker))
        profile = tracker.profile
    if not profile or tracker.boat.confidence < LEAST_CONFIDENCE:
        raise InputError(
            f"{logs[-1][1].path} shows no turn under a waypoint behaviour alone, so there is "
            "nothing to learn from; no profile is saved"
        )
    if tracker.boat.misfit > MOST_MISFIT or tracker.boat.gain < 1.2 * MIN_GAIN:
        raise InputError(
            f"in {logs[-1][1].path} the heading does not follow the helm's orders: is the compass "
            "frozen, or the boat steered by something else? No profile is saved"
        )

    gains, notes = [], []
    for (name, log), replay in zip(logs, replays, strict=True):
        warm, (_, measures, sailed) = TurnTracker(length, profile), score_log(log, length)
        decisions = {at: supervisor(situation) for at, situation in replay.play(warm)}
        turns = [with_decision(sailed[at], made) for at, made in decisions.items() if at in sailed]
        retuned = sum(turn.settings is not None for turn in turns)
        expected, current = (
            expected_errors(turns),
            (warm.boat.current_east, warm.boat.current_north),
        )
        error = measures.mean_error_m if measures.duration_s else math.nan
        if replay.hidden_current:
            current = math.nan, math.nan
            replay.notes.append(replay.hidden_current)
        gains.append(Gain(name, error, *expected, len(turns), retuned, *current))
        own = [
            *log.notes,
            *replay.notes,
            *[f"only its last {MEMORY_S / 60:g} minutes count"] * replay.cut,
        ]
        if turns and not retuned:
            own.append(f"the first turn is left alone because {turns[0].reason}")
        notes += [f"{name}: {note}" for note in own]
    return Calibration(profile, tracker.boat, gains, notes)


def store(profile: Profile, path: Path) -> Path | None:
    """Saves the profile. Gives the name under which another, that was there before, is kept."""
    try:
        before = path.read_bytes() if path.exists() else None
        kept = None
        if before is not None:
            names = (path.with_name(f"{path.name}.{count}") for count in itertools.count(1))
            kept = next(name for name in names if not name.exists())
            kept.write_bytes(before)
        save_profile(profile, path)
        if kept and path.read_bytes() == before:
            kept.unlink()
            return None
    except OSError as error:
        raise InputError(f"cannot save {path}: {error.strerror}") from error
    return kept
