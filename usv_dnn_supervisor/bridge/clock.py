"""MOOS time, kept from the stamps on the mail and never from this computer's calendar."""

import math

JUMP_S = 3.0  # of MOOS time; a MOOSDB posts its own every 2 s
JUMP_REAL_S = 1.0  # a high warp makes much of a small delay
LATE_S, LATE_REAL_S = 2.0, 0.4  # mail that is older than both is too old to act on
MAX_WARP = 1000.0
STEADY_REAL_S = 3.0  # so long without a jump or late mail, and the clock is trusted again


def warp_of(stamp: float, unix_time: float) -> float | None:
    """MOOS time is Unix time times the warp; None if one of the two calendars must be wrong."""
    ratio = stamp / max(unix_time, 1.0)
    nearest = round(ratio, 1)
    return nearest if 0 < nearest <= MAX_WARP and abs(ratio - nearest) < 1e-4 * nearest else None


class MoosClock:
    """Turns the steady clock into MOOS time, and knows how old the mail is.

    The mail that came soonest sets the clock, and any other is late by its `lag`. A clock that runs
    slow or was set back looks the same; only the echo of a post of ours can tell the two apart.
    """

    def __init__(self, warp: float, unix_offset: float) -> None:
        """A warp of NaN is learned. Unix time is the steady clock plus `unix_offset`."""
        self._given_warp, self._unix_offset = warp, unix_offset
        self.warp = self._presumed_warp = 1.0 if math.isnan(warp) else warp
        self._jumped_at = self._late_at = -math.inf
        self.forget()

    @property
    def lag_limit(self) -> float:
        """Real seconds."""
        return max(LATE_S / self.warp, LATE_REAL_S)

    @property
    def wants_echo(self) -> bool:
        """Whether we may be falling behind."""
        return self._slow_echo or self.lag > self.lag_limit / 2

    def forget(self) -> None:
        """The next stamp is from a MOOSDB that may keep another time."""
        self._stamp = self._stamped_at = self._newest = math.nan
        self._fresh = self._slow_echo = False
        self.lag = 0.0  # real seconds, of the last stamp

    def hear(self, stamp: float, now: float, *, fresh: bool = True) -> None:
        """Takes a message's stamp; one that is not `fresh` may be old, and proves nothing."""
        if not math.isfinite(stamp):
            return
        first, ahead = math.isnan(self._stamp), stamp - self.time(now)
        if first:
            self.warp = warp_of(stamp, now + self._unix_offset) or self._presumed_warp
        elif fresh and self._fresh and ahead > self._jump:
            self._jumped_at = now
        self._newest, self.lag = stamp, 0.0 if first else max(-ahead / self.warp, 0.0)
        if not self.lag:
            self._stamp, self._stamped_at, self._fresh = stamp, now, fresh
        elif fresh and (self._slow_echo or self.lag > self.lag_limit):
            self._late_at = now

    def compare(self, stamp: float, now: float) -> None:
        """Takes the stamp of another program, which should be much the same as the last one."""
        if abs(stamp - self._newest) > 2 * self._jump:
            self._jumped_at = now

    def hear_echo(self, asked_at: float, now: float) -> None:
        """A post of ours has come back, so no mail is older than its round trip."""
        self._slow_echo = now - asked_at > self.lag_limit
        if self._slow_echo:
            self._late_at = now
        excess = max(self.lag - (now - asked_at), 0.0)
        if excess * self.warp > self._jump and now - self._late_at < STEADY_REAL_S:
            self._jumped_at = now
        self._stamp, self.lag = self._stamp - excess * self.warp, self.lag - excess

    def time(self, now: float) -> float:
        """MOOS time."""
        if math.isnan(self._stamp):
            return (now + self._unix_offset) * self.warp
        return self._stamp + (now - self._stamped_at) * self.warp

    def fault(self, now: float) -> str:
        """Why MOOS time cannot be trusted; empty if it can."""
        if abs(self.warp - self._given_warp) > 0.01 * self.warp:
            return (
                f"the MOOSDB runs at a time warp of {self.warp:g}, but time_warp is "
                f"{self._given_warp:g}; leave time_warp unset, or make the two agree"
            )
        if now - self._late_at < STEADY_REAL_S and self._late_at > self._jumped_at:
            return (
                f"the bridge is behind: MOOS mail reaches it more than {self.lag_limit:g} s late; "
                "is the computer or the network overloaded?"
            )
        if now - self._jumped_at < STEADY_REAL_S:
            return (
                "MOOS time is unsteady: a clock has jumped, or not every "
                f"program runs at a time warp of {self.warp:g}"
            )
        return ""

    @property
    def _jump(self) -> float:
        return max(JUMP_S, JUMP_REAL_S * self.warp)
