"""What we remember of a boat from one voyage to the next. The current is no part of it."""

import json
import math
import os
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation import drift, estimator, steering
from usv_dnn_supervisor.estimation.estimator import EstimatorState
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.storage import write_atomically

FORMAT_VERSION = 2
MAX_BYTES = 1 << 20  # a profile is about 8 kB

# Each remembered number, with the bounds of a sane one.
_REMEMBERED = {
    "length": (0.01, 1000.0),
    "straight_speed": (0.0, 2.0),
    "turn_speed": (0.0, 2.0),
    "turned": (0.01, 100.0),
    "helm_period": (0.0, estimator.GAP_S),
    "fix_period": (0.0, estimator.GAP_S),
    "quick_slide": (-10.0, 10.0),
    "slow_slide": (-10.0, 10.0),
    "quick_slide_variance": (0.0, 2.0),
    "slow_slide_variance": (0.0, 2.0),
    "hard_speed": (0.0, 2.0),
    "hard_rate": (-estimator.MAX_YAW_RATE, estimator.MAX_YAW_RATE),
    "hard_s": (0.0, estimator.HARD_MEMORY_S),
}
_NEW_IN_2 = ("hard_speed", "hard_rate", "hard_s")
# Where those of the drift filter are. The others are fields of the state.
_IN_DRIFT = {
    "quick_slide": drift.SLIDE,
    "slow_slide": drift.SLOW_SLIDE,
    "quick_slide_variance": drift.variance_at(drift.SLIDE),
    "slow_slide_variance": drift.variance_at(drift.SLOW_SLIDE),
}


@dataclass(frozen=True)
class Profile:
    """The part of the estimator's state that belongs to the boat and not to the day."""

    boat: dict[str, float]
    steering_evidence: tuple[float, ...]
    # What `calibrate` has fitted for the simulator. The estimate on board knows nothing of it.
    hull: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, state: EstimatorState, bank: Array) -> "Profile":
        """What is worth keeping of an estimator's state and its steering bank."""
        boat = {
            name: float(state.drift[_IN_DRIFT[name]] if name in _IN_DRIFT else getattr(state, name))
            for name in _REMEMBERED
        }
        return cls(boat, tuple(steering.all_evidence(bank, 0.0).tolist()))

    @property
    def length(self) -> float:
        """The boat's length in metres, as it was given when the profile was made."""
        return self.boat["length"]


def first_estimate(length: float, profile: Profile | None = None) -> tuple[EstimatorState, Array]:
    """The estimator's state and steering bank at the start of a voyage."""
    state, bank = EstimatorState(length), np.zeros(steering.BANK_SIZE)
    if profile:
        for name, value in profile.boat.items():
            if name in _IN_DRIFT:
                state.drift[_IN_DRIFT[name]] = value
            else:
                setattr(state, name, value)
        state.length, bank[steering.INHERITED :] = length, profile.steering_evidence
    return state, bank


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
    if stored["format_version"] not in (1, FORMAT_VERSION):
        raise ValueError(f"its format version is not 1 or {FORMAT_VERSION}")
    known = stored["boat"]
    if stored["format_version"] == 1:
        known = {name: getattr(EstimatorState(1.0), name) for name in _NEW_IN_2} | known
    boat = {name: float(known[name]) for name in _REMEMBERED}
    for name, (low, high) in _REMEMBERED.items():
        if not low <= boat[name] <= high:
            raise ValueError(f"{name} is {boat[name]:g}, not from {low:g} to {high:g}")
    evidence = tuple(map(float, stored["steering_evidence"]))
    sums_of_squares = evidence[: -steering.CANDIDATES]
    whole = len(evidence) == steering.EVIDENCE_SIZE and min(sums_of_squares) >= 0
    if not (whole and all(math.fabs(value) < 1e6 for value in evidence)):
        raise ValueError("its steering evidence is damaged")
    hull = {name: float(value) for name, value in dict(stored.get("hull", {})).items()}
    if not all(math.fabs(value) < 1e3 for value in hull.values()):
        raise ValueError("its hull is damaged")
    return Profile(boat, evidence, hull)


def _set_aside(path: Path) -> Path:
    try:
        handle, name = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.", suffix=".damaged")
        os.close(handle)
        return path.replace(name)
    except OSError as error:
        message = f"the boat profile {path} is unusable and cannot be set aside: {error.strerror}"
        raise InputError(message) from error
