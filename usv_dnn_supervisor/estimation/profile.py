"""What we remember of a boat from one voyage to the next. The current is no part of it."""

import json
import math
import os
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation import drift, estimator, steering
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.storage import write_atomically

FORMAT_VERSION = 1
MAX_BYTES = 1 << 20  # a profile is about 8 kB

# Each remembered number: where it is in the estimator's state, and the bounds of a sane one.
_REMEMBERED = {
    "length": (estimator.LENGTH, 0.01, 1000.0),
    "straight_speed": (estimator.STRAIGHT_SPEED, 0.0, 2.0),
    "turn_speed": (estimator.TURN_SPEED, 0.0, 2.0),
    "turned": (estimator.TURNED, 0.01, 100.0),
    "helm_period": (estimator.HELM_PERIOD, 0.0, estimator.GAP_S),
    "fix_period": (estimator.FIX_PERIOD, 0.0, estimator.GAP_S),
    "quick_slide": (estimator.DRIFT + drift.SLIDE, -10.0, 10.0),
    "slow_slide": (estimator.DRIFT + drift.SLOW_SLIDE, -10.0, 10.0),
    "quick_slide_variance": (estimator.DRIFT + drift.variance_at(drift.SLIDE), 0.0, 2.0),
    "slow_slide_variance": (estimator.DRIFT + drift.variance_at(drift.SLOW_SLIDE), 0.0, 2.0),
}


@dataclass(frozen=True)
class Profile:
    """The part of the estimator's state that belongs to the boat and not to the day."""

    boat: dict[str, float]
    steering_evidence: tuple[float, ...]

    @classmethod
    def of(cls, state: Array) -> "Profile":
        """What is worth keeping of an estimator's state."""
        boat = {name: float(state[at]) for name, (at, _, _) in _REMEMBERED.items()}
        return cls(boat, tuple(state[estimator.EVIDENCE :].tolist()))

    @property
    def length(self) -> float:
        """The boat's length in metres, as it was given when the profile was made."""
        return self.boat["length"]

    def state(self, length: float) -> Array:
        """The estimator's state at the start of a new voyage."""
        state = estimator.new_state(length)
        for name, (at, _, _) in _REMEMBERED.items():
            state[at] = self.boat[name]
        state[estimator.LENGTH] = length
        state[estimator.EVIDENCE :] = self.steering_evidence
        return state


def profile_path(state_dir: Path, vehicle: str) -> Path:
    """Where a vehicle's profile is kept; no name can lead out of the directory."""
    return state_dir / f"{quote(vehicle.lower(), safe='')}.profile.json"


def save_profile(profile: Profile, path: Path) -> None:
    """Saves the profile; raises `OSError` and keeps the old one if it cannot."""
    write_atomically(path, json.dumps({"format_version": FORMAT_VERSION, **asdict(profile)}))


class DamagedProfileError(InputError):
    """The file is there, but is no profile that we can use."""


def read_profile(path: Path) -> Profile:
    """The profile in a file, which is left as it is whatever it holds."""
    try:
        with path.open("rb") as file:
            return _parse(json.loads(file.read(MAX_BYTES)))
    except OSError as error:
        raise InputError(f"cannot read the boat profile {path}: {error.strerror}") from error
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise DamagedProfileError(f"the boat profile {path} is unusable ({cause})") from error


def load_profile(path: Path) -> tuple[Profile | None, str]:
    """The saved profile if there is one, and a message for the user if it had to be set aside."""
    try:
        return (read_profile(path) if os.path.lexists(path) else None), ""
    except DamagedProfileError as error:
        return None, f"{error}; it is kept as {_set_aside(path).name}"


def _parse(stored: Any) -> Profile:
    if stored["format_version"] != FORMAT_VERSION:
        raise ValueError(f"its format version is not {FORMAT_VERSION}")
    boat = {name: float(stored["boat"][name]) for name in _REMEMBERED}
    for name, (_, low, high) in _REMEMBERED.items():
        if not low <= boat[name] <= high:
            raise ValueError(f"{name} is {boat[name]:g}, not from {low:g} to {high:g}")
    evidence = tuple(map(float, stored["steering_evidence"]))
    sums_of_squares = evidence[: -steering.CANDIDATES]
    whole = len(evidence) == steering.EVIDENCE_SIZE and min(sums_of_squares) >= 0
    if not (whole and all(math.fabs(value) < 1e6 for value in evidence)):
        raise ValueError("its steering evidence is damaged")
    return Profile(boat, evidence)


def _set_aside(path: Path) -> Path:
    try:
        handle, name = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.", suffix=".damaged")
        os.close(handle)
        return path.replace(name)
    except OSError as error:
        message = f"the boat profile {path} is unusable and cannot be set aside: {error.strerror}"
        raise InputError(message) from error
