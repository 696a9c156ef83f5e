"""Whose values a helm holds: the mission's, or ours, for which a restore is owed.

The ledger believes only the helm's own answers. What it cannot know from those, after a restart
or a gap in the mail, it works out from the settings that the helm next shows.
"""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from usv_dnn_supervisor.guidance.settings import UNSET, Settings

FORMAT_VERSION = 2  # version 1 does not say which run of the helm is owed
SAME_START_S = 10.0  # a helm's start as its answers give it is late by less than this
SHOWN_WITHIN = 0.0501  # m; the helm shows its settings to one decimal


def shows_as(value: float, shown: float) -> bool:
    """Whether the helm would show this value so."""
    return abs(value - shown) <= SHOWN_WITHIN


def _plain(settings: Settings) -> Settings:
    """An unset damper can only be given back as a tiny one, so the two count as the same."""
    return settings._replace(damper=UNSET) if shows_as(settings.damper, 0.0) else settings


@dataclass
class Account:
    """One behaviour's settings."""

    mission: Settings  # as its file and other writers have set them
    held: Settings  # as the helm last confirmed them
    variable: str = ""  # on which we have updated it
    # For each field that we have changed or are about to, the values that may be there by our hand.
    ours: dict[str, list[float]] = field(default_factory=dict)
    verified: bool = False  # no answer of the helm has been missed since it showed its settings

    @property
    def owed(self) -> bool:
        """Whether a restore is owed."""
        return bool(self.ours)

    @property
    def is_back(self) -> bool:
        """Whether the helm is known to hold the mission's settings."""
        return self.verified and self.held == self.mission

    @property
    def touched(self) -> list[str]:
        """The fields that a restore must name."""
        return [name for name in Settings._fields if name in self.ours]

    def is_mission(self, values: Mapping[str, float]) -> bool:
        """Whether these are all the mission's own values."""
        return _plain(self.mission._replace(**values)) == self.mission

    def covers(self, values: Mapping[str, float]) -> bool:
        """Whether the next run would know each of these values for ours or for the mission's."""
        return self.is_mission({n: v for n, v in values.items() if v not in self.ours.get(n, ())})

    def promise(self, coming: Iterable[Mapping[str, float]]) -> None:
        """Notes values that the helm may get from us; they must be saved before it does."""
        self.ours = {name: [getattr(self.held, name)] for name in self.ours}
        for values in coming:
            for name, value in values.items():
                if name in self.ours or value != getattr(self.mission, name):
                    self._own(name, value)

    def forget(self, names: Iterable[str], but: Sequence[Mapping[str, float]]) -> None:
        """These fields have been set anew, so none of our values is there `but` those to come."""
        for name in self.ours.keys() & names:
            self.ours[name] = sorted({values[name] for values in but if name in values})

    def settle(self) -> None:
        """Nothing is owed any more."""
        self.ours = {}

    def take_ours(self, values: Mapping[str, float]) -> None:
        """The helm has taken these values from us."""
        self.held = _plain(self.held._replace(**values))
        for name in values:
            if getattr(self.held, name) != getattr(self.mission, name):
                self._own(name, getattr(self.held, name))

    def take_theirs(self, values: Mapping[str, float]) -> None:
        """The helm has taken these values from another writer, so they are the mission's now."""
        self.mission = _plain(self.mission._replace(**values))
        self.held = _plain(self.held._replace(**values))

    def take_shown(self, shown: Settings) -> None:
        """The helm shows these settings. A value that cannot be ours is the mission's."""
        for name, value in _plain(shown)._asdict().items():
            known = (getattr(self.held, name), getattr(self.mission, name))
            exact = [v for v in (*known, *self.ours.get(name, ())) if shows_as(v, value)]
            if exact:
                self.held = self.held._replace(**{name: exact[0]})
            else:
                self.take_theirs({name: value})
        self.verified = True

    def _own(self, name: str, value: float) -> None:
        self.ours[name] = sorted({value, *self.ours.get(name, ())})


class Ledger:
    """An account for each behaviour, by its name, with one run of one helm."""

    def __init__(self) -> None:
        """With no account."""
        self.accounts: dict[str, Account] = {}
        self.helm_started: float | None = None  # MOOS time, which tells that run from any other

    @property
    def owed(self) -> dict[str, Account]:
        """The accounts on which a restore is owed."""
        return {name: account for name, account in self.accounts.items() if account.owed}

    def take_shown(self, behaviour: str, shown: Settings) -> None:
        """The helm shows a behaviour's settings; the first that it shows are the mission's."""
        self.accounts.setdefault(behaviour, Account(_plain(shown), _plain(shown))).take_shown(shown)

    def meet(self, started: float, copied_at: float) -> None:
        """The MOOSDB saw the helm start at this time; accounts with any other run are void.

        Where the run is not noted, it is this one only if the MOOSDB got its copy of the ledger
        since: that goes out before any update does.
        """
        if not (
            copied_at >= started if self.helm_started is None else started == self.helm_started
        ):
            self.accounts = {}
        self.helm_started = started

    def meet_roughly(self, started: float) -> None:
        """The helm is older than the MOOSDB, and by its own account started at about this time."""
        if self.helm_started is None:
            self.helm_started = started
        elif started > self.helm_started + SAME_START_S:
            self.accounts, self.helm_started = {}, started

    def doubt(self) -> None:
        """Answers of the helm may have been missed."""
        for account in self.accounts.values():
            account.verified = False

    def dump(self) -> str:
        """What is owed, as one line of JSON."""
        owed = {
            name: {"variable": a.variable, "mission": a.mission._asdict(), "ours": a.ours}
            for name, a in self.owed.items()
        }
        run = self.helm_started if owed else None
        stored = {"format_version": FORMAT_VERSION, "helm_started": run, "owed": owed}
        return json.dumps(stored, separators=(",", ":"))

    def load(self, text: str) -> None:
        """Takes over what another run owed; raises `ValueError`, unchanged, if it is unusable."""
        try:
            stored = json.loads(text)
            if stored["format_version"] not in (1, FORMAT_VERSION):
                raise ValueError(f"its format version is neither 1 nor {FORMAT_VERSION}")
            accounts = {name: _account(name, entry) for name, entry in stored["owed"].items()}
            started = stored.get("helm_started")
            if started is not None and not math.isfinite(started):
                raise ValueError("it is not a ledger")
            self.accounts, self.helm_started = accounts, started
        except (LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            raise ValueError("it is not a ledger") from error


def _account(behaviour: str, entry: Any) -> Account:
    mission = Settings(**{name: _length(value) for name, value in entry["mission"].items()})
    ours = {name: [_length(value) for value in values] for name, values in entry["ours"].items()}
    named = all(re.fullmatch(r"[^#\s]+", text) for text in (behaviour, entry["variable"]))
    if not (named and ours.keys() <= set(Settings._fields)):
        raise ValueError("it is not a ledger")
    return Account(mission, mission, entry["variable"], ours)


def _length(value: Any) -> float:
    if not (math.isfinite(value) and value >= UNSET):
        raise ValueError(f"{value} is no length")
    return float(value)
