"""Loads and saves one vehicle's profile. No trouble with the disk stops the voyage."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation.profile import Profile, load_profile, save_profile


class Conditions(Protocol):
    """Where the operator is told how each subject stands."""

    def ok(self, subject: str, text: str) -> None:
        """All is well with this subject."""

    def warn(self, subject: str, text: str) -> None:
        """The operator should know, but we can go on."""

    def error(self, subject: str, text: str) -> None:
        """We must not act until this is over."""


class ProfileKeeper:
    """Writes from a thread of its own, because a slow card would hold up the heartbeats."""

    def __init__(self, path: Path, health: Conditions) -> None:
        """Loads `saved`, which is None for a boat that we have not met."""
        self._path, self._health = path, health
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        self._may_write = True
        try:
            self.saved, trouble = load_profile(path)
        except InputError as error:
            self.saved, trouble = None, f"{error}; nothing will be saved over it"
            self._may_write = False
        if trouble:
            health.warn("profile", trouble)
        elif self.saved:
            health.ok("profile", f"starting from the boat profile {path}")
        else:
            health.ok("profile", f"there is no boat profile yet; it will be {path}")

    def keep(self, profile: Profile) -> None:
        """Starts to save the profile, unless the last save is still under way."""
        self.report()
        if self._may_write and self._writing is None and profile != self.saved:
            self._writing = self._writer.submit(self._write, profile)

    def report(self) -> None:
        """Tells how the last save went, once it has ended."""
        if self._writing is None or not self._writing.done():
            return
        writing, self._writing = self._writing, None
        try:
            writing.result()
        except OSError as error:
            self._health.warn("profile", f"cannot save {self._path}: {error.strerror}")
        else:
            self._health.ok("profile", f"the boat profile is saved in {self._path}")

    def close(self, profile: Profile | None) -> None:
        """Saves a last time, and waits for it."""
        if profile and self._may_write:
            self._writing = self._writer.submit(self._write, profile)
        self._writer.shutdown()
        self.report()

    def _write(self, profile: Profile) -> None:
        save_profile(profile, self._path)
        self.saved = profile
