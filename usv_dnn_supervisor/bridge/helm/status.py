"""Which leg the boat is on, and what keeps us from following it or from acting on it."""

from dataclasses import replace
from typing import NamedTuple

from usv_dnn_supervisor.bridge.helm.state import HelmState
from usv_dnn_supervisor.bridge.ledger.accounts import Ledger
from usv_dnn_supervisor.guidance.behaviour import Behaviour, Leg
from usv_dnn_supervisor.moos.text import excerpt

_SOON = 12  # ticks, within which a boat under way has reported


class HelmStatus(NamedTuple):
    """With no leg we neither learn nor decide; with any reason we do not act."""

    reason: str = ""
    name: str = ""  # of the waypoint behaviour that steers
    behaviour: Behaviour | None = None  # with the mission's settings
    step: int = 0
    leg: Leg | None = None
    routine: bool = False  # the reason is a normal part of a voyage, and wants no attention
    reroutes: int = 0  # how often a route, or the place on it, has been set anew
    may_retune: bool = True  # where we may do nothing, we show what retuning would do
    may_trim: bool = False


def status_of(helm: HelmState, ledger: Ledger) -> HelmStatus:
    """Where a driving helm stands, whether or not we can act on its behaviour."""
    steering = helm.steering
    if not steering:
        return HelmStatus("no behaviour is steering", routine=True)
    if len(steering) > 1:
        reason = f"several behaviours steer: {excerpt(', '.join(steering))}"
        if not helm.kinds.keys() >= set(steering):
            reason += f"; if one of them leaves the course alone, {_too_late(helm)}"
        return HelmStatus(reason, routine=True)
    [name] = steering
    behaviour = helm.behaviour(name)
    if behaviour is None:
        return _unknown(helm, name)
    if name in ledger.accounts:
        behaviour = replace(behaviour, settings=ledger.accounts[name].mission)
    if helm.active != (name,) and helm.ordered_speed > 0:  # another has a say in the speed
        behaviour = replace(behaviour, speed=helm.ordered_speed)
    progress = helm.progress.get(name)
    place = progress.leg(behaviour) if progress else None
    if progress is None:
        return HelmStatus(_no_status(helm, name), name, behaviour, routine=helm.ticks < _SOON)
    if place is None:
        return HelmStatus(f"waiting for {excerpt(name)} to report", name, behaviour, routine=True)
    if progress.astray:
        reason = f"{excerpt(name)} makes for a point that is not on the route that we know"
        return HelmStatus(reason, name, behaviour)
    if behaviour.speed <= 0:
        return HelmStatus(f"{excerpt(name)} has no speed", name, behaviour, routine=True)
    return HelmStatus("", name, behaviour, *place, reroutes=helm.reroutes)


def why_not(helm: HelmState, name: str) -> str:
    """What the user must change before we can retune a known behaviour; empty if nothing."""
    if reason := helm.obstacles(name).reason:
        return reason
    if not helm.variable(name):
        return (
            f"{excerpt(name)} cannot be retuned until it has `updates = WPT_UPDATE`; "
            f"if it has an update variable, {_too_late(helm)}"
        )
    return ""


def _too_late(helm: HelmState) -> str:
    """The cure for our not having heard what the helm said when it first drove."""
    cure = "start the supervisor before the mission is deployed"
    return cure if helm.file else f"{cure}, or give the behaviour file (--bhv)"


def _unknown(helm: HelmState, name: str) -> HelmStatus:
    if name in helm.progress:
        reason = f"the settings of {excerpt(name)} have not been heard; in active mode we ask for"
        return HelmStatus(
            f"{reason} them if it has an update variable, or else {_too_late(helm)}", name
        )
    if name in helm.kinds:
        return HelmStatus(f"{excerpt(name)} steers, a {excerpt(helm.kinds[name])}", routine=True)
    other = f"{excerpt(name)} steers, and is not known as a waypoint behaviour"
    return HelmStatus(f"{other}; if it is one, {_too_late(helm)}", routine=True)


def _no_status(helm: HelmState, name: str) -> str:
    if silent := helm.obstacles(name).to_follow:
        return silent
    known = helm.described.get(name) or helm.blocks[name]
    reason = f"{excerpt(name)} has not reported on {excerpt(known.status_variable)}"
    advice = "; if `post_mapping` renames that, give the behaviour file (--bhv)"
    return reason if helm.file else reason + advice
