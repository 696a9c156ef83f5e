"""A contest as plain data: geometric means of ratios, their intervals and the worst cases."""

from typing import Any

import numpy as np

from usv_dnn_supervisor.benchmark.contest import (
    BEST_RULE,
    CEILING,
    CLASSICAL_TRIM,
    CONSTANT,
    OURS,
    Contest,
    numbered,
)
from usv_dnn_supervisor.benchmark.scores import Scores
from usv_dnn_supervisor.guidance.geometry import Array

RESAMPLES = 4000
_RIVALS = (CONSTANT, BEST_RULE, CLASSICAL_TRIM)


def _ratio(contest: Contest, logarithms: Array) -> dict[str, float]:
    """The 95% interval comes from drawing whole boats anew, as a boat's voyages are much alike."""
    counted = contest.baseline.counted & np.isfinite(logarithms)
    boats = np.unique(numbered(contest.cases, "boat")[counted], return_inverse=True)[1]
    totals, counts = np.bincount(boats, logarithms[counted]), np.bincount(boats)
    drawn = np.random.default_rng(0).integers(len(totals), size=(RESAMPLES, len(totals)))
    low, high = np.quantile(totals[drawn].sum(axis=1) / counts[drawn].sum(axis=1), (0.025, 0.975))
    figures = {
        "ratio": totals.sum() / counts.sum(),
        "low": low,
        "high": high,
        "worst_boat": (totals / counts).max(),
        "worst_voyage": logarithms[counted].max(),
    }
    return {name: float(np.exp(value)) for name, value in figures.items()}


def _misses(metres: Array) -> dict[str, float]:
    return {
        "of": len(metres),
        "count": int((metres > 0).sum()),
        "over_half_a_metre": int((metres > 0.5).sum()),
        "worst_m": float(metres.max(initial=0)),
    }


def _contender(contest: Contest, scores: Scores) -> dict[str, Any]:
    baseline = contest.baseline
    error = baseline.log_ratio(scores, "mean_error")

    def error_by(key: str) -> dict[str, float]:
        kinds = np.array([getattr(case, key) for case in contest.cases])
        return {
            kind: float(np.exp(error[baseline.counted & (kinds == kind)].mean()))
            for kind in dict.fromkeys(kinds[baseline.counted].tolist())
        }

    waypoints = baseline.counted[baseline.voyage_of_leg]
    return {
        **{name: _ratio(contest, baseline.log_ratio(scores, name)) for name in scores.measures},
        "updates_a_leg": float(scores.updates[baseline.counted].sum() / waypoints.sum()),
        "unfinished": int((baseline.counted & ~scores.finished).sum()),
        "further_than_on_stock": _misses(scores.further[waypoints]),
        "deeper_than_allowed": _misses(scores.deeper[waypoints]),
        "error_by": {key: error_by(key) for key in ("boat", "route", "sea", "stock")},
    }


def summarise(contest: Contest) -> dict[str, Any]:
    """Every ratio is to the same voyage on the stock settings, but for those under `against`."""
    baseline, scores = contest.baseline, contest.scores

    def against(name: str, rival: str) -> dict[str, float]:
        ours, theirs = (baseline.log_ratio(scores[n], "mean_error") for n in (name, rival))
        return _ratio(contest, ours - theirs)

    stock = baseline.scores.measures["mean_error"][baseline.counted]
    return {
        "voyages": len(contest.cases),
        "unfinished_on_stock": int((~baseline.counted).sum()),
        "stock_mean_error_m": float(np.exp(np.log(stock).mean())),
        "contenders": {name: _contender(contest, each) for name, each in scores.items()},
        "against": {
            name: {rival: against(name, rival) for rival in _RIVALS if rival in scores}
            for name in (*OURS, CEILING)
            if name in scores
        },
        "without": {name: _contender(contest, each) for name, each in contest.ablated.items()},
        "turns_acted_on": contest.acted,
        "dnn1": {name: each._asdict() for name, each in contest.forecasts.items()},
    }
