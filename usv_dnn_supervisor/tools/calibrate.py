"""`calibrate`: a boat's profile from its logs, and what the supervisor would have gained."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation.estimator import BoatEstimate
from usv_dnn_supervisor.estimation.profile import Profile, save_profile
from usv_dnn_supervisor.report.tables import Table, change, figure
from usv_dnn_supervisor.supervisor.decision import Supervisor
from usv_dnn_supervisor.tools.logs import supervision
from usv_dnn_supervisor.tools.logs.learning import Learned, learn
from usv_dnn_supervisor.tools.logs.logbook import Logbook
from usv_dnn_supervisor.tools.logs.replay import MEMORY_S, Replay
from usv_dnn_supervisor.tools.logs.what_if import WhatIf
from usv_dnn_supervisor.tools.score import score_log

MOST_CRAB = math.radians(5)

Range = tuple[float, float]


@dataclass(frozen=True)
class Gain:
    """What the supervisor would have made of one logged voyage. What is not known is None.

    A gain is the share by which the mean error falls.
    """

    log: str
    mean_error_m: float | None  # as it was sailed
    turns: int
    current_east: float | None
    current_north: float | None
    mission_error_m: float | None = None  # as sailed too, unless the supervisor acted in the log
    retuned: int | None = None
    first_decision: str | None = None  # its reason
    supervised_error_m: float | None = None
    gain: float | None = None
    gain_range: Range | None = None
    trimmed_error_m: float | None = None
    trimmed_gain: float | None = None
    trimmed_gain_range: Range | None = None
    not_known_because: str | None = None

    def sentences(self) -> Iterator[str]:
        """For the operator."""
        if self.mean_error_m is None:
            yield f"{self.log} follows no leg, so its error and the gain are not known."
            return
        yield f"{self.log} has a mean error of {self.mean_error_m:.2f} m."
        if self.not_known_because:
            yield f"No gain can be promised: {self.not_known_because}."
        if self.retuned == 0:
            yield f"The supervisor would retune no turn; for the first, {self.first_decision}."
        for how, error, span in (
            ("With retuning", self.supervised_error_m if self.retuned else None, self.gain_range),
            ("With trim as well", self.trimmed_error_m, self.trimmed_gain_range),
        ):
            if error is not None and span and self.mission_error_m:
                least, most = (change(1 - gain, 1) for gain in span)
                yield (
                    f"{how}, expect {error:.2f} m: {change(error, self.mission_error_m)} against "
                    f"the mission's settings (between {least} and {most})."
                )


@dataclass(frozen=True)
class Calibration:
    """The result."""

    profile: Profile
    boat: BoatEstimate  # with the current of the last log, or NaN
    gains: list[Gain]
    notes: list[str]

    def sentences(self) -> list[str]:
        """How sure it is, the gain on each log, and how to plan for the same water."""
        sure, east, north = self.boat.confidence, self.boat.current_east, self.boat.current_north
        advice = "" if sure >= 0.7 else " A log with more turns would make it surer."
        lines = [f"The estimate of the boat is {sure:.0%} sure.{advice}"]
        lines += [sentence for gain in self.gains for sentence in gain.sentences()]
        if math.hypot(east, north) >= 0.03:
            lines.append(
                f"To plan for the same water, give --current={figure(east)},{figure(north)}"
            )
        return lines

    def table(self) -> Table:
        """The estimate in a sailor's terms."""
        boat = self.boat
        rows = [
            ("length (m)", boat.length),
            ("learned at a speed of (m/s)", boat.learned_speed),
            ("hardest turn (deg/s)", math.degrees(boat.turn_rate)),
            ("yaw rate for a degree of heading error (deg/s)", boat.gain),
            ("lag (s)", boat.lag),
            ("sideslip for each deg/s of turning (deg)", boat.slide),
            ("share of the speed kept in turns", boat.turn_speed),
            ("current east, not saved (m/s)", boat.current_east),
            ("current north, not saved (m/s)", boat.current_north),
        ]
        return Table(
            ["", "estimate"], [[name, figure(value) or "not known"] for name, value in rows]
        )


def calibrate(
    logs: Sequence[tuple[str, Logbook]], length: float, supervisor: Supervisor
) -> Calibration:
    """Raises `InputError` if the logs cannot support a profile."""
    replays = [Replay(log) for _, log in logs]
    learned = learn(replays, length)
    gains, notes = [], []
    for (name, log), replay in zip(logs, replays, strict=True):
        day = learned if len(logs) == 1 else learn([replay], length, learned.profile)
        gains.append(_gain(name, log, day, supervisor))
        own = [*log.notes, *replay.notes, day.no_current_because]
        own += [f"only its last {MEMORY_S / 60:g} minutes count"] * replay.cut
        if not gains[-1].not_known_because:
            own += [obstacles.reason for obstacles in log.obstacles.values()]
        notes += [f"{name}: {note}" for note in own if note]
    if abs(crab := learned.profile.hull.get("crab", 0.0)) > MOST_CRAB:
        off = f"{abs(math.degrees(crab)):.0f} degrees to {'port' if crab > 0 else 'starboard'}"
        notes.append(f"on every course the track is {off} of the heading: check the compass")
    east, north = day.current or (math.nan, math.nan)
    boat = learned.boat._replace(current_east=east, current_north=north)
    return Calibration(learned.profile, boat, gains, notes)


def _gain(name: str, log: Logbook, day: Learned, supervisor: Supervisor) -> Gain:
    _, measures, turns = score_log(log, day.profile.length)
    error = measures.mean_error_m if measures.duration_s else None
    known = Gain(name, error, len(turns), *(day.current or (None, None)))
    if error is None:
        return replace(known, not_known_because="it follows no leg")
    what_if = WhatIf(log, day)
    if supervision.acted(log):
        error = what_if.stock_error.value if what_if.stock_error else None
    known = replace(known, mission_error_m=error)
    obstacles = [obstacles.reason for obstacles in log.obstacles.values()]
    if why := (obstacles[0] if all(obstacles) else what_if.not_known_because):
        return replace(known, not_known_because=why)

    share, retuned, reason = what_if.supervised(supervisor.permitted())
    known = replace(known, retuned=min(retuned, len(turns)), first_decision=reason or None)
    if share and error:
        gain, span = 1 - share.value, (1 - share.high, 1 - share.low)
        known = replace(known, supervised_error_m=error * share.value, gain=gain, gain_range=span)
    else:
        lost = "in the simulator the supervised boat does not finish the route"
        known = replace(known, not_known_because=lost)
    share = what_if.supervised(supervisor.permitted(trim=True)).share if supervisor.trim else None
    if share and error:
        gain, span = 1 - share.value, (1 - share.high, 1 - share.low)
        trimmed = error * share.value
        known = replace(known, trimmed_error_m=trimmed, trimmed_gain=gain, trimmed_gain_range=span)
    return known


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
