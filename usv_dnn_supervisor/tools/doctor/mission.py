"""Checks the MOOSDB, its navigation and the waypoint behaviours. Nothing is posted.

A bridge in shadow mode does the listening, so that `doctor` finds what the supervisor would.
"""

import os
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from usv_dnn_supervisor.bridge import navigation
from usv_dnn_supervisor.bridge.clock import MoosClock
from usv_dnn_supervisor.bridge.connection import ECHO
from usv_dnn_supervisor.bridge.core import Bridge
from usv_dnn_supervisor.bridge.helm.state import HelmState
from usv_dnn_supervisor.bridge.helm.status import why_not
from usv_dnn_supervisor.bridge.outbox import CLIENT_NAME
from usv_dnn_supervisor.moos.can_act import NO_TRIM_BLOCK
from usv_dnn_supervisor.moos.files import trim_block
from usv_dnn_supervisor.moos.files.bhv import read_bhv
from usv_dnn_supervisor.moos.protocol import wire
from usv_dnn_supervisor.moos.protocol.client import Client, client_type
from usv_dnn_supervisor.runtime.parameters import Parameters
from usv_dnn_supervisor.tools.doctor.finding import Finding, navigation_finding

LISTEN_S = 2.5
HISTORY_S = 0.2  # by then the MOOSDB has sent each variable's last value
SUPERVISOR = "supervisor"  # the subject of the finding that one is connected


class _Listener:
    """Passes mail to a bridge, and of what that would send, only its subscriptions."""

    def __init__(self, bridge: Bridge) -> None:
        self.bridge = bridge
        self.navigation = navigation.Navigation()
        self.clients: list[str] = []

    def listen(self, client: Client) -> None:
        start, echoes = time.monotonic(), []
        self.bridge.connect(client.community)
        client.send([wire.subscription("DB_CLIENTS")])
        while (now := time.monotonic()) < start + LISTEN_S:
            posts = self.bridge.step(now).posts
            client.send([post for post in posts if post.kind != wire.NOTIFY])
            echoes += [post for post in posts if post.kind == wire.NOTIFY and post.key == ECHO]
            mail = client.receive(0.05)
            if now > start + HISTORY_S:
                mail, echoes = mail + echoes, []
            self.bridge.hear(mail, time.monotonic())
            for message in mail:
                if message.key == "DB_CLIENTS":
                    self.clients = message.text.split(",")
                elif message.key in navigation.VARIABLES:
                    self.navigation.hear(message)


def moos(config: Parameters) -> Iterator[Finding]:
    """Listens for a moment. The behaviour file, if there is one, is checked even with no MOOSDB."""
    blocks = read_bhv(Path(config.bhv).expanduser()).blocks if config.bhv else ()
    clock = MoosClock(config.time_warp, time.time() - time.monotonic())
    place, name = f"{config.moos_host}:{config.moos_port}", f"usv_doctor_{os.getpid()}"
    with TemporaryDirectory() as nowhere:
        heard = _Listener(bridge := Bridge(clock, Path(nowhere), config.moos_port, blocks))
        try:
            connect = client_type(config.moos_client)
            with closing(connect(config.moos_host, config.moos_port, name)) as client:
                heard.listen(client)
                findings = list(_vehicle(heard, place, from_moos=config.navigation == "moos"))
        except OSError as error:
            text = f"no MOOSDB answers on {place}: {error.strerror or error}"
            findings = [Finding("moosdb", "fail", text)]
    yield from findings
    yield from _behaviours(bridge.helm, config)
    if config.trim:
        yield from _trim(bridge.helm)


def _vehicle(heard: _Listener, place: str, *, from_moos: bool) -> Iterator[Finding]:
    bridge, now = heard.bridge, time.monotonic()
    if fault := bridge.clock.fault(now):
        yield Finding("moosdb", "fail", fault)
    else:
        text = f"{bridge.vehicle!r} on {place}, at time warp {bridge.clock.warp:g}"
        yield Finding("moosdb", "ok", text)
    if CLIENT_NAME in heard.clients:
        yield Finding(SUPERVISOR, "ok", "one is connected to this MOOSDB")
    if from_moos:
        yield _navigation(heard.navigation)
    yield _helm(bridge.helm, now, min(bridge.clock.warp, 1.0))


def _helm(helm: HelmState, now: float, warp: float) -> Finding:
    if not helm.present(now, warp):
        return Finding("helm", "fail", "no helm is posting IVPHELM_STATE")
    if obstacle := helm.obstacle():
        return Finding("helm", "fail", obstacle)
    return Finding("helm", "ok", f"its state is {helm.state}")


def _navigation(heard: navigation.Navigation) -> Finding:
    if fault := heard.fault():
        return Finding("navigation", "fail", fault)
    # The first fix is whatever the MOOSDB last had, however old.
    return navigation_finding(heard.fixes[1:], "NAV_X, NAV_Y and NAV_HEADING", LISTEN_S)


def _names(helm: HelmState) -> list[str]:
    return sorted({*helm.blocks, *helm.described})


def _behaviours(helm: HelmState, config: Parameters) -> Iterator[Finding]:
    unwanted = "" if config.retune else "the parameter retune is false"
    lacks = {name: unwanted or why_not(helm, name) for name in _names(helm)}
    trimmed = {
        name
        for name in lacks
        if config.trim and not (helm.obstacles(name).to_follow or helm.trim_obstacle(name))
    }
    if not lacks:
        text = "no waypoint behaviour is known: the helm shows one only once it drives"
        yield Finding("behaviour", "warn", text + "; give --bhv" * (not helm.file))
    # The helm shows a late listener only its last behaviour, so the others may be fine.
    hopeless = helm.blocks and all(lacks.values()) and not trimmed
    for name, missing in lacks.items():
        if missing and name in trimmed:
            text = f"{name!r} will only be trimmed: {missing}"
            yield Finding("behaviour", "warn" if config.retune else "ok", text)
        elif missing:
            yield Finding("behaviour", "fail" if hopeless else "warn", missing)
        else:
            yield Finding("behaviour", "ok", f"{name!r} can be retuned on {helm.variable(name)}")


def _trim(helm: HelmState) -> Iterator[Finding]:
    obstacles = {name: helm.trim_obstacle(name) for name in _names(helm)}
    if set(obstacles.values()) == {NO_TRIM_BLOCK}:
        lines = tuple(trim_block.trim_lines(list(helm.blocks.values())))
        if helm.trim_block:
            yield Finding("trim", "warn", "the file has the block, but the running helm has not")
        else:
            yield Finding("trim", "ok", NO_TRIM_BLOCK, lines)
        return
    for obstacle in sorted(set(obstacles.values()) - {""}):
        yield Finding("trim", "warn" if "" in obstacles.values() else "fail", obstacle)
    for name in (name for name, obstacle in obstacles.items() if not obstacle):
        if not (helm.trim_block and name in helm.blocks):
            text = f"the helm has {trim_block.NAME}; give --bhv to have its lines checked"
            yield Finding("trim", "warn", text)
        elif not helm.trim_block.runs_with(helm.blocks[name]):
            text = f"{trim_block.NAME} has a condition that {name!r} has not, and may then be idle"
            yield Finding("trim", "warn", text)
        else:
            yield Finding("trim", "ok", f"{name!r} can be trimmed")
