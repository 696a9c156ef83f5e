"""Whether the supervisor can act on a waypoint behaviour and, if not, what the user must change.

The bridge, `doctor` and the tools all ask here. Each passes what it knows: the behaviour's block in
the `.bhv` file, what the running helm shows of it, or both.
"""

from typing import NamedTuple

from usv_dnn_supervisor.moos.files import trim_block
from usv_dnn_supervisor.moos.files.bhv import WaypointBlock
from usv_dnn_supervisor.moos.files.mission import Mission
from usv_dnn_supervisor.moos.files.trim_block import TrimBlock
from usv_dnn_supervisor.moos.protocol import updates
from usv_dnn_supervisor.moos.protocol.helm_strings import BehaviourSettings
from usv_dnn_supervisor.moos.text import excerpt

OLD_HELM = (
    "the helm does not post BHV_SETTINGS, from which the supervisor reads a behaviour's settings; "
    "that needs MOOS-IvP 22.8 or later"
)
PREFIXED_HELM = (
    "the helm does not post its orders as DESIRED_HEADING and DESIRED_SPEED; remove `helm_prefix` "
    "from the pHelmIvP block of the mission file"
)
NO_TRIM_BLOCK = f"the mission has no {trim_block.NAME} behaviour, so the heading is not trimmed"

# The behaviours of MOOS-IvP 24.8 that have no say in the course: some vote on depth or speed alone,
# and the rest never vote.
_NO_COURSE = frozenset(
    f"bhv_{kind.lower()}"
    for kind in (
        *("ConstantDepth", "GoToDepth", "MaxDepth", "MinAltitudeX", "PeriodicSurface"),
        *("ConstantSpeed", "MaxSpeed", "PeriodicSpeed"),
        *("BearingLine", "HSLine", "OpRegion", "PModelView", "RangePulse", "TimeOut", "Timer"),
    )
)


def leaves_course_alone(kind: str) -> bool:
    """Whether a behaviour of this type, such as `BHV_ConstantDepth`, can never change the course.

    An unknown type may. One that leaves the course alone can still change the speed.
    """
    return kind.lower() in _NO_COURSE


class Observed(NamedTuple):
    """What a running helm shows of one waypoint behaviour. The defaults mean that it is unknown."""

    settings: BehaviourSettings | None = None  # from BHV_SETTINGS
    variable: str | None = None  # from IVPHELM_UPDATEVARS; empty if the behaviour takes no updates
    spawned: bool = False  # from IVPHELM_LIFE_EVENT: it was made from a template
    ignores_lead: bool = False  # its orders point straight at the waypoint, though it has a lead
    takes_trim: bool | None = None  # from IVPHELM_UPDATEVARS: the helm has the trim behaviour
    trim_share: float = 0.0  # from IVPHELM_SUMMARY: the weight of that, as a share of this one's


class Obstacles(NamedTuple):
    """What stands in our way, in words that say what to change. Each is empty if nothing does."""

    to_follow: str = ""  # we cannot tell which leg the boat is on, so we can give no help at all
    to_retune: str = ""  # we cannot change the behaviour's settings

    @property
    def reason(self) -> str:
        """Why the behaviour will not be retuned; empty if it can be."""
        return self.to_follow or self.to_retune


def obstacles(block: WaypointBlock | None, observed: Observed | None = None) -> Obstacles:
    """What stands in our way with one behaviour. Where helm and file differ, the helm counts."""
    observed = observed or Observed()
    known = observed.settings or block
    if known is None:
        return Obstacles()
    name = excerpt(known.behaviour.name)
    to_follow = ""
    if not known.status_variable or (block and _silences(block, known.status_variable)):
        to_follow = f"{name} keeps its status silent; give it the line `wpt_status = WPT_STAT`"

    variable = observed.variable
    if variable is None and block:
        variable = block.behaviour.update_variable
    lines = ["`updates = WPT_UPDATE`"] * (variable == "")
    lines += ["`lead = 8`"] * (known.behaviour.settings.lead <= 0)
    changes = [f"it has {' and '.join(lines)}"] * bool(lines)
    if not updates.can_name(known.behaviour.name):
        changes.append("you take the # out of its name, which an update cannot carry")
    changes += _changes_to(block, observed)
    to_retune = f"{name} cannot be retuned until {', and '.join(changes)}" if changes else ""
    return Obstacles(to_follow, to_retune)


def trim_obstacle(
    block: WaypointBlock | None, trim: TrimBlock | None, observed: Observed | None = None
) -> str:
    """Why a behaviour that we can follow will not be trimmed; empty if it can be.

    `trim` is the trim block of the file. With no file, only its weight can be checked.
    """
    observed = observed or Observed()
    if not (trim if observed.takes_trim is None else observed.takes_trim):
        return trim.flaws[0] if trim and trim.flaws else NO_TRIM_BLOCK
    if trim and (flaw := trim.obstacle(block) if block else next(iter(trim.flaws), "")):
        return flaw
    if observed.trim_share > trim_block.WEIGHT * 1.001:
        return (
            f"the `pwt` of {trim_block.NAME} must be a tenth of the waypoint behaviour's, "
            "or the helm would not bound our heading"
        )
    if _lead_may_be_off(block, observed):
        return "under a `lead_condition` the helm's own course is not known, so it is not trimmed"
    return ""


def helm_obstacle(mission: Mission) -> str:
    """What in the mission file's helm block keeps us from helping any behaviour; else empty."""
    helms = (config for _, config in mission.programs("pHelmIvP"))
    return PREFIXED_HELM if any(config.every("helm_prefix") for config in helms) else ""


def _changes_to(block: WaypointBlock | None, observed: Observed) -> list[str]:
    changes = []
    if observed.spawned or (block and block.value("templating") == "spawn"):
        changes.append("it is an ordinary behaviour, not one spawned from a template")
    if _lead_may_be_off(block, observed):
        changes.append("you remove its `lead_condition`, which can turn the lead off")
    if block and _mapping(block, "BHV_SETTINGS"):
        changes.append("you remove its `post_mapping` of BHV_SETTINGS")
    return changes


def _lead_may_be_off(block: WaypointBlock | None, observed: Observed) -> bool:
    return observed.ignores_lead or bool(block and block.line("lead_condition"))


def _mapping(block: WaypointBlock, variable: str) -> str:
    """The name that `post_mapping` gives a variable; empty if it gives none."""
    pairs = (line.value.partition(",") for line in block.lines if line.key == "post_mapping")
    return {old.strip(): new.strip() for old, _, new in pairs}.get(variable, "")


def _silences(block: WaypointBlock, variable: str) -> bool:
    return _mapping(block, variable).lower() == "silent"
