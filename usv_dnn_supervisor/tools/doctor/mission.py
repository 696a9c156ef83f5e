"""Checks the MOOSDB, its navigation and the waypoint behaviours. Nothing is posted."""

import os
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from usv_dnn_supervisor.bridge import navigation
from usv_dnn_supervisor.bridge.clock import MoosClock
from usv_dnn_supervisor.bridge.helm.state import HelmState
from usv_dnn_supervisor.bridge.helm.status import lack
from usv_dnn_supervisor.moos.files.bhv import read_bhv
from usv_dnn_supervisor.moos.protocol import helm_strings, wire
from usv_dnn_supervisor.moos.protocol.client import client_type
from usv_dnn_supervisor.runtime.parameters import Parameters
from usv_dnn_supervisor.tools.doctor.finding import Finding, navigation_finding

LISTEN_S = 2.5
_VARIABLES = ("DB_TIME", "IVPHELM_STATE", "IVPHELM_UPDATEVARS", "BHV_SETTINGS")


def moos(config: Parameters) -> Iterator[Finding]:
    """Listens for a moment. The behaviour file, if there is one, is checked even with no MOOSDB."""
    helm = HelmState(read_bhv(Path(config.bhv).expanduser()).waypoints if config.bhv else ())
    clock = MoosClock(config.time_warp, time.time() - time.monotonic())
    heard = navigation.Navigation()
    place = f"{config.moos_host}:{config.moos_port}"
    try:
        vehicle = _listen(config, helm, clock, heard)
    except OSError as error:
        yield Finding("moosdb", "fail", f"no MOOSDB answers on {place}: {error.strerror or error}")
    else:
        if fault := clock.fault(time.monotonic()):
            yield Finding("moosdb", "fail", fault)
        else:
            yield Finding("moosdb", "ok", f"{vehicle!r} on {place}, at time warp {clock.warp:g}")
        if config.navigation == "moos":
            yield _navigation(heard)
        if helm.present(time.monotonic(), min(clock.warp, 1.0)):
            yield Finding("helm", "ok", f"its state is {helm.state}")
        else:
            yield Finding("helm", "fail", "no helm is posting IVPHELM_STATE")
    yield from _behaviours(helm)


def _listen(
    config: Parameters, helm: HelmState, clock: MoosClock, heard: navigation.Navigation
) -> str:
    connect = client_type(config.moos_client)
    with closing(
        connect(config.moos_host, config.moos_port, f"usv_doctor_{os.getpid()}")
    ) as client:
        client.send([wire.subscription(name) for name in (*_VARIABLES, *navigation.VARIABLES)])
        end, stated = time.monotonic() + LISTEN_S, False
        while time.monotonic() < end:
            for message in client.receive(0.1):
                if message.key == "DB_TIME":
                    clock.hear(message.time, time.monotonic())
                elif message.key == "IVPHELM_STATE":
                    if stated:  # the first may be all that is left of a helm that has died
                        helm.hear_state(message.text, time.monotonic())
                    stated = True
                elif message.key == "IVPHELM_UPDATEVARS":
                    helm.hear_variables(helm_strings.parse_update_variables(message.text))
                elif message.key in navigation.VARIABLES:
                    heard.hear(message)
                elif shown := helm_strings.parse_settings(message.text):
                    helm.hear_settings(shown)
        return client.community


def _navigation(heard: navigation.Navigation) -> Finding:
    if fault := heard.fault():
        return Finding("navigation", "fail", fault)
    # The first fix is whatever the MOOSDB last had, however old.
    return navigation_finding(heard.fixes[1:], "NAV_X, NAV_Y and NAV_HEADING", LISTEN_S)


def _behaviours(helm: HelmState) -> Iterator[Finding]:
    known = filter(None, map(helm.behaviour, sorted({*helm.blocks, *helm.described})))
    lacks = {behaviour.name: lack(helm, behaviour) for behaviour in known}
    if not lacks:
        text = "no waypoint behaviour is known: the helm shows one only once it drives; give --bhv"
        yield Finding("behaviour", "warn", text)
    # The helm shows a late listener only its last behaviour, so the others may be fine.
    hopeless = helm.blocks and all(lacks.values())
    for name, missing in lacks.items():
        if missing:
            yield Finding("behaviour", "fail" if hopeless else "warn", missing)
        else:
            yield Finding("behaviour", "ok", f"{name!r} can be retuned on {helm.variable(name)}")
