"""Plans each behaviour of a mission, with whatever help the supervisor could give it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from usv_dnn_supervisor.moos.can_act import Observed, helm_obstacle, obstacles, trim_obstacle
from usv_dnn_supervisor.moos.files.areas import Area, areas_in
from usv_dnn_supervisor.moos.files.bhv import WaypointBlock
from usv_dnn_supervisor.moos.files.trim_block import TrimBlock, find_trim
from usv_dnn_supervisor.sim.batch import sailing
from usv_dnn_supervisor.supervisor.decision import Supervisor
from usv_dnn_supervisor.tools.planning import checks
from usv_dnn_supervisor.tools.planning.constants import Constant, best_constant
from usv_dnn_supervisor.tools.planning.outlook import Help, Outlook, foresee, track_of
from usv_dnn_supervisor.tools.planning.ready import USUAL_LEAD, lacking_lines, with_lines
from usv_dnn_supervisor.tools.planning.voyages import USUAL, Setting

RETUNED, TRIMMED = "supervised", "trimmed"
SAILING_S = 20_000.0  # for each range, in all behaviours together
MOST_SEARCHES = 12  # for constant settings, in one file


@dataclass(frozen=True)
class PlannedBehaviour:
    """One behaviour, planned."""

    block: WaypointBlock
    lacks: Sequence[str]  # lines without which it cannot be retuned
    obstacle: str  # to retuning it, even with those
    outlook: Outlook | None = None
    not_planned_because: str = ""
    constant: Constant = Constant(None)  # noqa: RUF009

    @property
    def error(self) -> float:
        """The mean error on the mission's settings; NaN if it is not known."""
        return self.outlook.error if self.outlook else math.nan

    def helped(self, kind: str) -> float:
        """The same with this kind of help."""
        return self.outlook.helped.get(kind, math.nan) if self.outlook else math.nan

    def as_json(self) -> dict[str, Any]:
        """For `--json`."""
        behaviour, outlook, (settings, share, why) = (
            self.block.behaviour,
            self.outlook,
            self.constant,
        )
        return {
            "name": behaviour.name,
            "points": behaviour.points,
            "speed_m_s": outlook and outlook.voyage.behaviour.speed,
            "finished": outlook and outlook.stock.finished,
            "mean_error_m": self.error,
            "mean_error_range_m": outlook.error_range if outlook and self.error >= 0 else None,
            "supervised_error_m": self.helped(RETUNED),
            "trimmed_error_m": self.helped(TRIMMED),
            "best_constant": settings
            and {**settings._asdict(), "mean_error_m": share * self.error},
            "no_constant_because": why or None,
            "lacks": self.lacks,
            "cannot_act_because": self.obstacle or None,
            "not_planned_because": self.not_planned_because or None,
            "turns": [turn.as_json() for turn in outlook.turns] if outlook else [],
        }


class Planner:
    """Plans the behaviours of one mission."""

    def __init__(self, setting: Setting, supervisor: Supervisor) -> None:
        """If the supervisor has leave to trim, it is as if the mission had the trim block."""
        self.setting, self._supervisor, files = setting, supervisor, setting.files
        self.areas: list[Area] = list(areas_in(files.behaviours, files.mission))
        self.trim: TrimBlock | None = find_trim(files.behaviours)
        self._helm_obstacle = helm_obstacle(files.mission) if files.mission else ""

    def plan(self, blocks: Sequence[WaypointBlock]) -> Iterator[PlannedBehaviour]:
        """Each of these behaviours."""
        files, searches = self.setting.files, 0
        texts = "".join(files.texts.values()) + files.mission_text
        lacking = lacking_lines([block.behaviour for block in blocks], texts)
        for block, lacks, voyage in zip(blocks, lacking, self.setting.voyages(blocks), strict=True):
            ready = obstacles(with_lines(block, lacks))
            planned = PlannedBehaviour(block, lacks, self._helm_obstacle or ready.reason)
            if isinstance(voyage, str):
                yield replace(planned, not_planned_because=voyage)
                continue
            outlook = foresee(
                voyage,
                self.setting.usual(voyage.behaviour.speed),
                self.setting.wishes.profile,
                self._helps(planned, follows=not (self._helm_obstacle or ready.to_follow)),
                SAILING_S / len(blocks),
                boat_known=self.setting.kind != USUAL,
            )
            searches += outlook.error > 0
            yield replace(planned, outlook=outlook, constant=self._constant(outlook, searches))

    def _helps(self, planned: PlannedBehaviour, *, follows: bool) -> dict[str, Help]:
        block, retunes = planned.block, not planned.obstacle
        lead = USUAL_LEAD if retunes and block.behaviour.settings.lead <= 0 else None
        helps = {RETUNED: Help(self._supervisor.permitted(), lead)} if retunes else {}
        asked = self._supervisor.permissions.trim  # as if it had the block, and a sound one
        obstacle = trim_obstacle(
            block, None if asked else self.trim, Observed(takes_trim=asked or None)
        )
        consent = asked or (self.trim and self.trim.runs_with(block))
        if follows and self._supervisor.trim and consent and not obstacle:
            helps[TRIMMED] = Help(self._supervisor.permitted(retune=retunes, trim=True), lead)
        return helps

    def _constant(self, outlook: Outlook, searches: int) -> Constant:
        if not outlook.error > 0:
            return Constant(None)
        if self.setting.kind == USUAL:
            return Constant(None, none_because="they depend on the boat, and it has no profile")
        if searches > MOST_SEARCHES:
            return Constant(None, none_because="the file has too many routes; give --behaviour")
        found = best_constant(outlook.voyage, self._supervisor.permissions)
        if found.settings and self.areas:
            behaviour = replace(outlook.voyage.behaviour, settings=found.settings)
            [result] = sailing.sail([replace(outlook.voyage, behaviour=behaviour)], record=True)
            for area in self.areas:
                own, ours = (
                    checks.trespass(area, *track_of(sailed)[1:3], outlook.voyage.boat.length)
                    for sailed in (outlook.stock, result)
                )
                if ours and not own:
                    return Constant(None, none_because=f"on the best of them the track {ours}")
        return found


def overall(planned: Sequence[PlannedBehaviour], errors: Sequence[float]) -> float:
    """The mean of an error for each behaviour, by the time that each takes.

    It is NaN if any that has a leg to track has no such error.
    """
    seconds = np.array(
        [one.outlook.stock.measures.duration_s if one.outlook else 0 for one in planned]
    )
    tracked = seconds > 0
    return (
        float(np.average(np.array(errors)[tracked], weights=seconds[tracked]))
        if tracked.any()
        else math.nan
    )
