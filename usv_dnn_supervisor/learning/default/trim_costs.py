"""What each second of a trimmed voyage costs, against the same voyage on the stock settings."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.sim.batch.fleet import Fleet, Indices
from usv_dnn_supervisor.sim.batch.stock import Stock
from usv_dnn_supervisor.sim.physics.records import Records

# What is kept of the simulator's state at each step.
RECORDED = (
    *("time", "leg", "past_middle", "error", "error_sum", "line_error", "on_line"),
    *("rudder_travel", "line_rudder", "cut", "peak", "closest_behind"),
    *("x", "y", "yaw", "surge", "sway", "yaw_rate", "rudder", "desired_rudder"),
    *("wave", "wave_rate", "fix_x", "fix_y", "next_helm"),
)
# A second costs 1 where the error is the voyage's own mean, so that a tenth less is worth the same
# on every boat. That mean counts as at most these shares of the stock voyage's, so that large
# errors count in full.
ERROR_SHARE, ERROR_SHARE_ALONE = 0.5, 0.75
LINE_SHARE = 0.35  # on a line, so much of the stock voyage's line error costs about 1 more
# For a second's rudder travel as on the stock voyage. It is dearer where a voyage spends more.
RUDDER_PRICE, LINE_RUDDER_PRICE = 0.27, 0.02
USUAL_RUDDER = 1.1  # of the stock voyage's, with the noise of training
TIME_PRICE = 0.1
# For each metre beyond what is allowed, less a margin, up to so many metres.
FINES = {"pass": (40.0, 0.1, 1.0), "cut": (40.0, 0.15, 1.0), "peak": (4.0, -0.5, 20.0)}
STUCK_FINE = 100.0
MOST_A_STEP = 150.0


class Steps(NamedTuple):
    """A fleet's steps, by voyage and then by time."""

    voyages: Indices
    states: Records  # with the fields of `RECORDED`

    @property
    def last(self) -> NDArray[np.bool_]:
        """Whether each is the last of its voyage."""
        return np.append(self.voyages[1:] != self.voyages[:-1], True)


def prices_of(fleet: Fleet, stock: Stock) -> dict[str, Array]:
    """For each voyage, by the total of the state that each is paid on."""
    theirs = stock.states

    def rate(total: str, seconds: str, least: float) -> Array:
        return np.asarray(theirs[total] / (theirs[seconds] + 1) + least)

    alone = fleet.first_supervisions["watch"]["may_retune"] == 0
    most = np.where(alone, ERROR_SHARE_ALONE, ERROR_SHARE) * rate("error_sum", "scored_s", 0.1)
    error = np.minimum(fleet.states["error_sum"] / (fleet.states["scored_s"] + 1) + 0.03, most)
    spent = (fleet.states["rudder_travel"] + 10) / (theirs["rudder_travel"] + 10)
    return {
        "error_sum": 1 / error,
        "line_error": 1 / (LINE_SHARE * rate("line_error", "line_s", 0.1) + 0.3 * error),
        "rudder_travel": RUDDER_PRICE
        * (spent / USUAL_RUDDER).clip(0.7, 1.8) ** 3
        / rate("rudder_travel", "scored_s", 0.3),
        "line_rudder": LINE_RUDDER_PRICE / rate("line_rudder", "line_s", 0.3),
        "time": np.full(len(fleet), TIME_PRICE),
    }


def _fined(fleet: Fleet, steps: Steps, name: str, excess: Array, judged: Indices) -> Array:
    """The fines for each step, where `judged` counts the legs whose excess has come about."""
    price, margin, most = FINES[name]
    owed = np.r_[0, np.cumsum(price * np.nan_to_num(excess + margin).clip(0, most))]
    judged = np.maximum.accumulate(judged.clip(fleet.edges[steps.voyages]))
    after = np.where(steps.last, fleet.edges[steps.voyages + 1], np.roll(judged, -1))
    return np.asarray(owed[after] - owed[judged])


def costs(fleet: Fleet, stock: Stock, steps: Steps) -> Array:
    """From each step to the next, or to the end of its voyage."""
    states, results, last = steps.states, fleet.results, steps.last
    total = STUCK_FINE * (last & ~fleet.states["finished"][steps.voyages])
    for name, price in prices_of(fleet, stock).items():
        after = np.where(last, fleet.states[name][steps.voyages], np.roll(states[name], -1))
        total += price[steps.voyages] * (after - states[name])

    further, deeper = stock.excess(fleet)
    further[fleet.legs["final"]] = np.nan  # the helm ends a voyage on its capture radius
    theirs = stock.results["peak"]
    wider = results["peak"] - np.fmax(theirs, np.fmax(np.roll(theirs, 1), np.roll(theirs, -1)))
    leg = states["leg"]
    turn, closing = (
        leg - ~states["past_middle"],
        states["closest_behind"] > results["closest"][leg - 1],
    )
    total += _fined(fleet, steps, "pass", further, leg - closing)
    for name, excess in (("cut", deeper), ("peak", wider)):
        total += _fined(fleet, steps, name, excess, turn + (states[name] >= results[name][turn]))
    return np.asarray(np.minimum(total, MOST_A_STEP))
