"""The best constant settings for a route, for those who want no network on board."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.guidance.envelope import Permissions, least_capture, most_capture
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.sim.batch.fleet import Fleet, legs_of
from usv_dnn_supervisor.sim.batch.stock import Stock
from usv_dnn_supervisor.sim.batch.tuning import RUDDER_ALLOWANCE
from usv_dnn_supervisor.sim.scenarios.boat import Boat, EstimatedHull
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario
from usv_dnn_supervisor.tools.planning.sample import sample_of

WORTH_IT = 0.95  # of the mission's error
SLACK = 0.1  # m; the limits on a pass and a cut differ by as much between two runs
_LEADS = (1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 24.0)
_DAMPERS = (0.1, 0.5, 1.0, 2.0, 5.0)
_OBJECTIONS = (
    "",
    "would not finish the route",
    "would pass a waypoint further off",
    "would cut a corner deeper than the corridor",
    f"would steer more than {RUDDER_ALLOWANCE:g} times as much",
    "would stray further at their worst",
    "would track worse if the boat answered a little later than we think",
)


class Constant(NamedTuple):
    """Settings for the whole route, or why there are none."""

    settings: Settings | None
    share: float = 1.0  # of the error on the mission's settings
    none_because: str = ""


def _later(boat: Boat) -> Boat:
    """A search finds where the model of the boat is wrong, so this one must agree."""
    if not isinstance(hull := boat.hull, EstimatedHull):
        return boat
    lags = {"yaw_lag": 1.2 * hull.yaw_lag, "rudder_lag": 1.2 * hull.rudder_lag + 0.1}
    return replace(boat, hull=replace(hull, **lags))


class _Trial:
    """One voyage twice: as it is, and with a boat that answers later and other timings."""

    def __init__(self, voyage: Scenario, permissions: Permissions) -> None:
        self._fleet = Fleet(
            [voyage, replace(voyage, boat=_later(voyage.boat), seed=voyage.seed + 1)]
        )
        self._fleet.equip(permissions)
        self._stock = Stock(self._fleet)

    def judge(self, tried: Sequence[Settings]) -> tuple[Array, list[str]]:
        """For each, its error as a share of the mission's, and the first objection to it."""
        both, edges = np.tile([0, 1], len(tried)), self._fleet.edges
        fleet, legs = self._fleet.part(both, edges[both], edges[both + 1] - 1)
        fleet.first_states = self._fleet.first_states.take(both)
        fleet.first_states["leg"] = fleet.edges[:-1]
        fleet.first_states["settings"] = [settings for settings in tried for _ in range(2)]
        fleet.sail_alone()
        ours, own = fleet.states.reshape(-1, 2), self._stock.states
        wider, deeper = (
            np.fmax.reduceat(np.where(fleet.legs["final"], 0.0, excess), fleet.edges[:-1]).reshape(
                -1, 2
            )
            for excess in self._stock.excess(fleet, legs)
        )
        errors = [(s["error_sum"] + 1e-3) / (s["scored_s"] + 1e-3) for s in (ours, own)]
        shares = errors[0] / errors[1]
        against = [
            np.zeros_like(ours["finished"]),
            ~ours["finished"],
            wider > SLACK,
            deeper > SLACK,
            ours["rudder_travel"] > RUDDER_ALLOWANCE * own["rudder_travel"] + 1,
            ours["max_error"] > 1.05 * own["max_error"] + SLACK,
            shares > 1,
        ]
        return shares[:, 0], [_OBJECTIONS[at] for at in np.any(against, axis=2).argmax(axis=0)]


def best_constant(voyage: Scenario, permissions: Permissions) -> Constant:
    """Searches on a sample of the route, and checks on all of it what it finds."""
    own, sample = voyage.behaviour.settings, sample_of(voyage)
    legs = legs_of(sample)
    bends = [leg for leg in legs if not (leg.last or leg.final)] or legs
    least, most = max(map(least_capture, bends)), min(map(most_capture, bends))
    captures = np.linspace(max(least, own.capture_radius / 2), most, 6).round(1).tolist()
    trial, judged = _Trial(sample, permissions), {own: (1.0, "")}

    def best() -> Settings:
        return min((s for s in judged if not judged[s][1]), key=lambda s: judged[s][0])

    def attempt(tried: Sequence[Settings]) -> None:
        if new := [settings for settings in dict.fromkeys(tried) if settings not in judged]:
            shares, objections = trial.judge(new)
            judged.update(zip(new, zip(shares.tolist(), objections, strict=True), strict=True))

    attempt([own._replace(lead=lead, damper=d) for lead in _LEADS for d in (own.damper, 0.1)])
    for _ in range(2):
        attempt([best()._replace(capture_radius=capture) for capture in captures])
        attempt([best()._replace(lead=lead) for lead in _LEADS])
        attempt([best()._replace(damper=damper) for damper in _DAMPERS])

    found = best()
    if judged[found][0] < WORTH_IT and sample is not voyage:
        tried = [found, found._replace(capture_radius=own.capture_radius)]
        shares, objections = _Trial(voyage, permissions).judge(tried)
        judged = {
            own: (1.0, ""),
            **dict(zip(tried, zip(shares.tolist(), objections, strict=True), strict=True)),
        }
        found = best()
    if judged[found][0] < WORTH_IT:
        return Constant(found, judged[found][0])
    if better := Counter(objection for share, objection in judged.values() if share < WORTH_IT):
        return Constant(None, none_because=f"those that track better {better.most_common(1)[0][0]}")
    return Constant(None, none_because=f"none lowers the error by {1 - WORTH_IT:.0%}")
