"""The critic: what the rest of a trimmed voyage will cost. It knows what the boat cannot.

It is used in training alone. Whatever it foresees is no longer noise to the trim network.
"""

from typing import Any, NamedTuple

import numpy as np

from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.learning.dataset import Floats
from usv_dnn_supervisor.learning.default.trim_costs import Steps, prices_of
from usv_dnn_supervisor.learning.export import Tensor
from usv_dnn_supervisor.learning.layers import Layers, new_layers, silu, through
from usv_dnn_supervisor.sim.batch.fleet import Fleet
from usv_dnn_supervisor.sim.batch.stock import Stock

WIDTHS = (160, 128, 64)
USUAL_VALUE = 25.0  # it gives the `asinh` of a share of this


class Signed(NamedTuple):
    """The secrets that are mirrored with the turn. All are of about unit size."""

    offset: Array  # this and the next two are priced, and across the leg
    cross_speed: Array
    fix_offset: Array
    sway: Array
    yaw_rate: Array
    rudder: Array
    desired_rudder: Array
    wave: Array
    wave_rate: Array
    set_: Array


class Plain(NamedTuple):
    """The others."""

    error: Array
    on_line: Array
    pace: Array
    to_tick: Array
    cut_room: Array  # in the present turn, and then in the coming one
    allowed_cut: Array
    pass_excess: Array  # at the waypoint behind, and then at the coming one
    allowed_pass: Array
    peak_room: Array
    stock_error: Array
    error_price: Array
    line_price: Array
    rudder_price: Array
    line_rudder_price: Array


def new_critic(features: int, random: np.random.Generator) -> Layers:
    """Untrained, beside a trim network that reads so many features."""
    inputs = features + len(Signed._fields) + len(Plain._fields)
    return new_layers(random, (inputs, *WIDTHS, 1), last=0.1)


def value(do: Any, critic: Layers, features: Tensor, secrets: Tensor) -> Tensor:
    """What it expects for each step."""
    return through(do, critic, do.join([features, secrets]), silu)[:, 0] + 1.0


def secrets_of(fleet: Fleet, stock: Stock, steps: Steps, sides: Array) -> Floats:
    """The true state, the limits and the prices, with one row for each step."""
    states, legs = steps.states, fleet.legs.take(steps.states["leg"])
    prices = {name: each[steps.voyages] for name, each in prices_of(fleet, stock).items()}
    leg, price = states["leg"], prices["error_sum"]
    turn = leg - ~states["past_middle"]
    course = np.arctan2(legs["end_y"] - legs["start_y"], legs["end_x"] - legs["start_x"])
    sea, heading = fleet.setups["sea"].take(steps.voyages), states["yaw"] - course
    cos, sin = np.cos(course), np.sin(course)

    def across(east: Array, north: Array) -> Array:
        return np.asarray(north * cos - east * sin)

    set_ = across(sea["current_east"], sea["current_north"])
    sliding = states["surge"] * np.sin(heading) + states["sway"] * np.cos(heading)
    signed = Signed(
        offset=price * across(states["x"] - legs["start_x"], states["y"] - legs["start_y"]),
        cross_speed=price * (sliding + set_),
        fix_offset=price * across(states["fix_x"] - states["x"], states["fix_y"] - states["y"]),
        sway=3 * states["sway"],
        yaw_rate=5 * states["yaw_rate"],
        rudder=states["rudder"] / 20,
        desired_rudder=states["desired_rudder"] / 20,
        wave=30 * states["wave"],
        wave_rate=30 * states["wave_rate"],
        set_=4 * set_,
    )
    plain = Plain(
        error=price * states["error"],
        on_line=states["on_line"],
        pace=states["surge"] / legs["speed"],
        to_tick=2 * (states["next_helm"] - states["time"]),
        cut_room=stock.allowed_cut[turn] - states["cut"],
        allowed_cut=stock.allowed_cut[leg],
        pass_excess=states["closest_behind"] - stock.allowed_pass[leg - 1],
        allowed_pass=stock.allowed_pass[leg],
        peak_room=stock.results["peak"][turn] - states["error"],
        stock_error=price * stock.results["mean_error"][leg],
        error_price=np.log(price),
        line_price=np.log(prices["line_error"]),
        rudder_price=np.log(prices["rudder_travel"]),
        line_rudder_price=np.log(prices["line_rudder"]),
    )
    rows = np.stack([*(sides * column for column in signed), *plain], axis=-1, dtype=np.float32)
    return np.asarray(np.arcsinh(np.nan_to_num(rows)))
