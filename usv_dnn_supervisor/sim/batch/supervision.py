"""The supervisor's timing around the compiled step, as the nodes and the bridge keep it."""

from usv_dnn_supervisor.guidance.settings import scheduled
from usv_dnn_supervisor.sim.physics import step
from usv_dnn_supervisor.sim.physics.compiled import inner
from usv_dnn_supervisor.sim.physics.records import Record, Records
from usv_dnn_supervisor.supervisor import timing


@inner
def _post(state: Record, lead: float, damper: float, capture_radius: float) -> None:
    posted = state.posted
    if (lead, damper, capture_radius) != (posted.lead, posted.damper, posted.capture_radius):
        step.assign(posted, lead, damper, capture_radius)
        state.updates += 1


@inner
def adopt(state: Record, leg: Record, plan: Record) -> None:
    """Takes the plan for this leg's turn."""
    now, then = (
        scheduled(plan, leg.capture_radius, False),
        scheduled(plan, leg.capture_radius, True),
    )
    _post(state, now.lead, now.damper, now.capture_radius)
    step.assign(state.in_turn, then.lead, then.damper, then.capture_radius)
    state.decided = True


@inner
def advance(setup: Record, state: Record, legs: Records, until: float) -> int:
    """`step.advance`, with what we post reaching the helm at its next tick."""
    if state.time >= timing.LISTEN_S:
        posted = state.posted
        step.assign(state.settings, posted.lead, posted.damper, posted.capture_radius)
    event = step.advance(setup, state, legs, until)
    if event == step.MOVED_ON:
        _post(state, state.in_turn.lead, state.in_turn.damper, state.in_turn.capture_radius)
        state.decided, state.aligned_s = False, 0.0
    return event


@inner
def decision_due(setup: Record, state: Record, leg: Record) -> bool:
    """To be asked at every fix."""
    if state.decided:
        return False
    if timing.aligned(leg, state.fix_yaw):
        state.aligned_s += setup.step_period * setup.steps_per_fix
    return timing.decision_due(leg, state.fix_x, state.fix_y, state.aligned_s)
