"""Which leg the boat is on, and what keeps us from following it or from acting on it."""

from dataclasses import replace
from typing import NamedTuple

from usv_dnn_supervisor.bridge.helm.state import HelmState
from usv_dnn_supervisor.bridge.ledger.accounts import Ledger
from usv_dnn_supervisor.guidance.behaviour import Behaviour, Leg
from usv_dnn_supervisor.moos.protocol import updates
from usv_dnn_supervisor.moos.text import excerpt

_SOON = 12  # ticks, within which a boat under way has reported
_LATE = "start the supervisor before the mission is deployed, or give the behaviour file (--bhv)"


class HelmStatus(NamedTuple):
    """With no leg we neither learn nor decide; with any reason we do not act."""

    reason: str = ""
    name: str = ""  # of the waypoint behaviour that steers
    behaviour: Behaviour | None = None  # with the mission's settings
    step: int = 0
    leg: Leg | None = None
    routine: bool = False  # the reason is a normal part of a voyage, and wants no attention


def status_of(helm: HelmState, ledger: Ledger) -> HelmStatus:
    """Where a driving helm stands."""
    if not helm.active:
        return HelmStatus("no behaviour is steering", routine=True)
    sailing = [name for name in helm.active if name in helm.progress or helm.behaviour(name)]
    if len(helm.active) > 1:
        return HelmStatus(
            f"several behaviours steer: {excerpt(', '.join(helm.active))}", routine=True
        )
    if not sailing:
        other = f"{excerpt(helm.active[0])} steers, and is not known as a waypoint behaviour"
        return HelmStatus(f"{other}; if it is one, {_LATE}", routine=True)

    name = sailing[0]
    behaviour = helm.behaviour(name)
    if behaviour is None:
        reason = f"the settings of {excerpt(name)} have not been heard; in active mode we ask for"
        return HelmStatus(f"{reason} them if it has an update variable, or else {_LATE}", name)
    if name in ledger.accounts:
        behaviour = replace(behaviour, settings=ledger.accounts[name].mission)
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
    return HelmStatus(lack(helm, behaviour), name, behaviour, *place)


def _no_status(helm: HelmState, name: str) -> str:
    known = helm.described.get(name) or helm.blocks[name]
    if not known.status_variable:
        return f"{excerpt(name)} keeps its status silent; give it the line `wpt_status = WPT_STAT`"
    return (
        f"{excerpt(name)} has not reported on {excerpt(known.status_variable)}; if `post_mapping` "
        "renames that, give the behaviour file (--bhv)"
    )


def lack(helm: HelmState, behaviour: Behaviour) -> str:
    """What must be changed in a behaviour's block before we can retune it; empty if nothing."""
    name = excerpt(behaviour.name)
    lines = ["`updates = WPT_UPDATE`"] * (not helm.variable(behaviour.name))
    lines += ["`lead = 8`"] * (behaviour.settings.lead <= 0)
    if lines:
        unheard = helm.variables is None and behaviour.name not in helm.blocks
        unless = f"; if it has an update variable, {_LATE}" if unheard else ""
        return f"{name} cannot be retuned until it has {' and '.join(lines)}{unless}"
    return unaddressable(helm, behaviour.name)


def unaddressable(helm: HelmState, name: str) -> str:
    """Why no update may carry this behaviour's name; empty if one may."""
    if not updates.can_name(name):
        return f"no update can name {excerpt(name)}; take the # out of its name"
    if name in helm.blocks and helm.blocks[name].value("templating", "disallowed") != "disallowed":
        return f"{excerpt(name)} is a template, so an update could spawn a copy of it"
    return ""
