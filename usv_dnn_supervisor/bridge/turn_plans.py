"""Which settings the helm should have now, from the decisions on its turns."""

from usv_dnn_supervisor.bridge.helm.status import HelmStatus
from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.envelope import violation
from usv_dnn_supervisor.guidance.settings import Plan, Settings, scheduled

UPDATES_A_LEG = 2  # restores do not count


class Allowance:
    """How many more updates may be sent on the helm's present leg."""

    def __init__(self) -> None:
        """A whole one."""
        self.left = UPDATES_A_LEG
        self._leg: object = None

    def follow(self, leg: object) -> None:
        """Takes whatever tells this leg from others; a new one brings a new allowance."""
        if leg != self._leg:
            self._leg, self.left = leg, UPDATES_A_LEG


class TurnPlans:
    """Holds a plan from its decision, through its turn, until the next decision."""

    def __init__(self, epoch: int) -> None:
        """Counts epochs from this one. A decision that was asked for in an earlier one is void."""
        self.epoch = epoch
        self.fault = ""  # why the last decision was not taken
        self._status = HelmStatus()
        self._basis: object = None
        self._plan: Plan | None = None
        self._planned_step = 0

    def follow(self, status: HelmStatus, *, acting: bool) -> None:
        """Takes where the helm stands; any change but moving on by one leg begins an epoch."""
        before, self._status = self._status, status
        basis = (status.behaviour, acting) if status.leg else None
        moved_on = status.step == before.step + 1
        if basis != self._basis or not (moved_on or status.leg == before.leg):
            self.epoch, self._plan = self.epoch + 1, None
        elif not 0 <= status.step - self._planned_step <= 1:
            self._plan = None
        self._basis = basis

    def decide(self, epoch: int, step: int, plan: Plan) -> bool:
        """Takes a decision, and says whether it is for the coming turn and inside the envelope."""
        leg = self._status.leg
        if leg is None or (epoch, step) != (self.epoch, self._status.step):
            return False
        outside = next(filter(None, (violation(leg, half) for half in _halves(plan, leg))), "")
        self.fault = outside and f"a decision was outside the envelope and is ignored: {outside}"
        self._plan, self._planned_step = None if outside else plan, step
        return not outside

    def schedule(self) -> list[Settings]:
        """What the helm should have now and then next; nothing where that is the mission's own."""
        plan, leg = self._plan, self._status.leg
        if plan is None or leg is None:
            return []
        return _halves(plan, leg)[self._status.step - self._planned_step :]


def _halves(plan: Plan, leg: Leg) -> list[Settings]:
    return [scheduled(plan, leg.capture_radius, moved_on) for moved_on in (False, True)]
