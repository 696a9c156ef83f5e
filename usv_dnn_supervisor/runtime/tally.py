"""What the supervisor has done since it started, for the few lines with which it ends."""

from collections import Counter

from usv_dnn_supervisor.bridge.core import BridgeReport
from usv_dnn_supervisor.moos.voyage_record import OutcomeRecord

GAP_S = 10.0  # of MOOS time; a longer step between two reports is a jump of the clock
REASONS_KEPT, REASONS_TOLD = 50, 3


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


class Tally:
    """Counts only what the helm has confirmed. Times are MOOS time."""

    def __init__(self) -> None:
        """With nothing done."""
        self._last: BridgeReport | None = None
        self._under_way_s = self._retuned_s = self._trimmed_s = 0.0
        self._idle_ms: Counter[str] = Counter()  # by the reason
        self._decided = self._retuned = self._scored = 0
        self._error = self._expected = 0.0

    def hear(self, report: BridgeReport) -> None:
        """Takes each report of the bridge."""
        last, self._last = self._last, report
        for receipt in report.receipts:
            self._decided += 1
            self._retuned += receipt.retuned
        if not (last and last.under_way and 0 < (seconds := report.time - last.time) < GAP_S):
            return
        self._under_way_s += seconds
        self._retuned_s += seconds * last.retuned
        self._trimmed_s += seconds * last.trimmed
        reason = last.status.reason
        if reason and (reason in self._idle_ms or len(self._idle_ms) < REASONS_KEPT):
            self._idle_ms[reason] += round(1000 * seconds)

    def hear_outcome(self, outcome: OutcomeRecord) -> None:
        """Takes how a turn went."""
        self._scored += 1
        self._error += outcome.error
        self._expected += outcome.expected_error

    def lines(self) -> list[str]:
        """The summary."""
        if not (total := self._under_way_s):
            return ["the boat was not under way"]
        retuned, trimmed = self._retuned_s / total, self._trimmed_s / total
        lines = [
            f"under way for {_duration(total)}: {retuned:.0%} retuned, {trimmed:.0%} trimmed",
            f"decisions: {self._decided}, of which the helm took {self._retuned} as new settings",
        ]
        if count := self._scored:
            lines.append(
                f"turns sailed: {count}, with a mean error of {self._error / count:.2f} m; "
                f"{self._expected / count:.2f} m was expected"
            )
        longest = self._idle_ms.most_common(REASONS_TOLD)
        return lines + [
            f"did not act for {_duration(ms / 1000)}: {why}" for why, ms in longest if ms >= 1000
        ]
