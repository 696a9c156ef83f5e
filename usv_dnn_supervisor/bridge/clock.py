"""MOOS time, kept from the stamps on the mail and never from this computer's calendar."""

import math

JUMP_S = 3.0  # of MOOS time; a MOOSDB posts its own every 2 s
JUMP_REAL_S = 1.0  # a high warp makes much of a small delay
MAX_WARP = 1000.0
STEADY_REAL_S = 3.0  # so long without a jump, and the clock is trusted again


def warp_of(stamp: float, unix_time: float) -> float | None:
    """MOOS time is Unix time times the warp; None if one of the two calendars must be wrong."""
    ratio = stamp / max(unix_time, 1.0)
    nearest = round(ratio, 1)
    return nearest if 0 < nearest <= MAX_WARP and abs(ratio - nearest) < 1e-4 * nearest else None


class MoosClock:
    """Turns the steady clock into MOOS time, and notices when the two part."""

    def __init__(self, warp: float, unix_offset: float) -> None:
        """A warp of NaN is learned. Unix time is the steady clock plus `unix_offset`."""
        self._given_warp, self._unix_offset = warp, unix_offset
        self.warp = self._presumed_warp = 1.0 if math.isnan(warp) else warp
        self._stamp = self._stamped_at = math.nan
        self._fresh = False
        self._jumped_at = -math.inf

    def forget(self) -> None:
        """The next stamp is from a MOOSDB that may keep another time."""
        self._stamp = self._stamped_at = math.nan

    def hear(self, stamp: float, now: float, *, fresh: bool = True) -> None:
        """Takes a message's stamp; one that is not `fresh` may be old, and proves no jump."""
        if not math.isfinite(stamp):
            return
        allowed = max(JUMP_S, JUMP_REAL_S * self.warp)
        if math.isnan(self._stamp):
            self.warp = warp_of(stamp, now + self._unix_offset) or self._presumed_warp
        elif fresh and self._fresh and abs(stamp - self.time(now)) > allowed:
            self._jumped_at = now
        self._stamp, self._stamped_at, self._fresh = stamp, now, fresh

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
        if now - self._jumped_at < STEADY_REAL_S:
            return (
                "MOOS time is unsteady: a clock has jumped, mail comes in bursts, or not every "
                f"program runs at a time warp of {self.warp:g}"
            )
        return ""
