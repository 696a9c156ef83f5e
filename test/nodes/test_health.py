from diagnostic_msgs.msg import DiagnosticStatus

from usv_dnn_supervisor.nodes.health import SILENCE_S, WATCHED, Watchdog

NAMES = WATCHED


def test_the_watchdog_wants_every_node_alive_and_without_error():
    now = 0.0
    watchdog = Watchdog(lambda: now)
    for name in NAMES:
        assert watchdog.fault() == f"waiting for {name} to start"
        watchdog.hear(DiagnosticStatus(name=name, level=DiagnosticStatus.WARN, message="disk full"))
    assert watchdog.fault() == ""

    watchdog.hear(DiagnosticStatus(name=NAMES[0], level=DiagnosticStatus.ERROR, message="stale"))
    assert watchdog.fault() == "stale"

    now += SILENCE_S + 0.1
    for name in NAMES[:-1]:
        watchdog.hear(DiagnosticStatus(name=name))
    assert watchdog.fault() == f"{NAMES[-1]} has gone silent"
