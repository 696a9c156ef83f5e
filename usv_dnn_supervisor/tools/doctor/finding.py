"""What one check has found."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.moos.compass import heading_of


class Finding(NamedTuple):
    """With `fail`, the supervisor could not do its job; with `warn`, that may be so."""

    subject: str
    verdict: Literal["ok", "warn", "fail"]
    text: str
    paste: tuple[str, ...] = ()  # lines to add to the behaviour file


def navigation_finding(fixes: Sequence[Fix], source: str, seconds: float) -> Finding:
    """How many fixes came in so many seconds, and the last, to be held against the chart."""
    if not fixes:
        return Finding("navigation", "fail", f"nothing came from {source} in {seconds:g} s")
    _, x, y, yaw, speed = fixes[-1]
    if not all(math.isfinite(sum(fix)) for fix in fixes):
        return Finding("navigation", "fail", f"what comes from {source} is not a number")
    last = f"x {x:.1f} m, y {y:.1f} m, heading {heading_of(yaw):.0f}, {speed:.1f} m/s"
    return Finding("navigation", "ok", f"{len(fixes)} fixes from {source} in {seconds:g} s: {last}")
