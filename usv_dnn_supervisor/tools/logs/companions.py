"""When another behaviour steered beside the waypoint behaviour."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from usv_dnn_supervisor.guidance.behaviour import Behaviour, helm_course
from usv_dnn_supervisor.guidance.geometry import Array, wrap
from usv_dnn_supervisor.moos.can_act import leaves_course_alone
from usv_dnn_supervisor.moos.compass import yaw_of
from usv_dnn_supervisor.moos.files import trim_block
from usv_dnn_supervisor.moos.files.alog import Posts, Wanted, read_alog
from usv_dnn_supervisor.moos.files.bhv import BehaviourFile
from usv_dnn_supervisor.moos.protocol.helm_strings import parse_names
from usv_dnn_supervisor.moos.text import fields
from usv_dnn_supervisor.tools.logs.scoring import Fixes, Indices, Passage

# A behaviour of unknown type left the course alone if, over so long, nearly all of a sample of the
# helm's orders are the waypoint behaviour's own.
LONG_ENOUGH_S, NEARLY_ALL, SAMPLE = 30.0, 0.9, 200
SAME_COURSE = math.radians(4)


def shared_seconds(
    path: Path,
    posts: dict[str, Posts],
    file: BehaviourFile | None,
    fixes: Fixes,
    passages: Sequence[Passage],
    settings: Sequence[tuple[float, Behaviour]],
) -> Array:
    """For each fix, the seconds of it in which another behaviour had a say in the course."""
    kinds = _kinds(posts, file)
    active = posts["IVPHELM_BHV_ACTIVE"]
    harmless = {trim_block.NAME, *(n for n, kind in kinds.items() if leaves_course_alone(kind))}
    voters = [set(parse_names(text)) - harmless for text in active.texts]
    latest = np.r_[-1, active.value][np.searchsorted(active.time, fixes.time)].astype(int)
    several = np.array([False, *(len(names) > 1 for names in voters)])[latest + 1]
    seconds: Array = several * fixes.weight * (fixes.passage >= 0)

    known = {*kinds, *(passage.behaviour.name for passage in passages)}
    lasted = np.bincount(latest + 1, seconds, len(voters) + 1)[1:]
    doubtful = [
        at
        for at, names in enumerate(voters)
        if lasted[at] >= LONG_ENOUGH_S and len(known & names) == 1
    ]
    if doubtful:
        orders = read_alog(path, [Wanted("DESIRED_HEADING", 0.05, True)])["DESIRED_HEADING"]
        for at in doubtful:
            spell = np.flatnonzero((latest == at) & (seconds > 0))
            if _own_orders(spell, orders, fixes, passages, settings):
                seconds[spell] = 0.0
    return seconds


def _kinds(posts: dict[str, Posts], file: BehaviourFile | None) -> dict[str, str]:
    """The type of each behaviour that the file or the log tells of, by its name."""
    kinds = {block.value("name"): block.kind for block in (file.others if file else ())}
    for text in posts["IVPHELM_LIFE_EVENT"].texts:
        values = fields(text.partition("seed=")[0])
        kinds[values.get("bname", "")] = values.get("btype", "")
    for text in posts["BHV_SETTINGS"].texts:
        values = fields(",".join(text.split(",", 2)[:2]))
        kinds[values.get("name", "")] = values.get("type", "")
    return kinds


def _own_orders(
    spell: Indices,
    orders: Posts,
    fixes: Fixes,
    passages: Sequence[Passage],
    settings: Sequence[tuple[float, Behaviour]],
) -> bool:
    sample = spell[:: len(spell) // SAMPLE + 1]
    following = np.searchsorted(orders.time, fixes.time[sample])
    same = 0
    for at, order in zip(sample, following[following < len(orders.time)], strict=False):
        behaviour, _, leg, *_ = passages[fixes.passage[at]]
        posted = settings[: bisect_right(settings, fixes.time[at], key=lambda post: post[0])]
        now = next((b for _, b in reversed(posted) if b.name == behaviour.name), behaviour)
        own = helm_course(leg, fixes.x[at], fixes.y[at], now.settings.lead, now.settings.damper)
        same += abs(wrap(yaw_of(orders.value[order]) - own)) <= SAME_COURSE
    return same >= NEARLY_ALL * len(sample)
