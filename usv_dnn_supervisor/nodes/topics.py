"""The topics between our nodes. Names are relative, so a namespace is all a second boat needs."""

from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.qos import DurabilityPolicy, QoSProfile
from usv_msgs import msg


class Topic(NamedTuple):
    """A topic, as both its ends must see it."""

    name: str
    message: Any
    qos: QoSProfile


_STREAM = QoSProfile(depth=100)
# A node that is discovered a moment late, or a tool that is started later, still gets the last one.
_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)

HELM = Topic("helm", msg.HelmReport, _STREAM)
ROUTE = Topic("route", msg.Route, _LATCHED)
ORDERS = Topic("orders", msg.Order, _STREAM)
NAVIGATION = Topic("navigation", msg.Fix, QoSProfile(depth=1))
BOAT = Topic("boat", msg.Boat, _LATCHED)
APPROACH = Topic("approach", msg.Approach, _LATCHED)
ASSESSMENT = Topic("assessment", msg.Assessment, _LATCHED)
PROPOSAL = Topic("proposal", msg.Proposal, _LATCHED)
DECISION = Topic("decision", msg.Decision, _LATCHED)
TRIM_SITUATION = Topic("trim_situation", msg.TrimSituation, QoSProfile(depth=1))
TRIM = Topic("trim", msg.Trim, QoSProfile(depth=1))
RECEIPT = Topic("receipt", msg.Receipt, _STREAM)
OUTCOME = Topic("outcome", msg.Outcome, _STREAM)
TURN_RESULT = Topic("turn_result", msg.TurnResult, _STREAM)
# Each node latches its last word, and a listener has room for those of all.
HEALTH = Topic("health", DiagnosticStatus, QoSProfile(depth=100, durability=_LATCHED.durability))
HEARTBEAT = HEALTH._replace(qos=_LATCHED)
DIAGNOSTICS = Topic("/diagnostics", DiagnosticArray, _STREAM)
