"""One operating-system process of nodes, from its start to its orderly end."""

import ctypes
import gc
import importlib
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NoReturn

from usv_dnn_supervisor.guidance.errors import InputError
from usv_dnn_supervisor.nodes import table
from usv_dnn_supervisor.nodes.requirements import how_to_install

_PR_SET_PDEATHSIG = 1


def end_with(parent: int) -> None:
    """Has this process sent SIGTERM when its parent ends, even by `kill -9`."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
    if os.getppid() != parent:  # it has ended already
        signal.raise_signal(signal.SIGTERM)


def catch_stop_signals() -> list[int]:
    """A list that is empty until we are told to stop; no signal can interrupt a restore."""
    caught: list[int] = []
    numbers = [signal.SIGINT, signal.SIGTERM]
    numbers += [signal.SIGHUP] * (signal.getsignal(signal.SIGHUP) != signal.SIG_IGN)  # nohup

    def catch(number: int, _: object) -> None:
        caught.append(number)
        for each in numbers:  # Ctrl-C comes twice: from the terminal, and from the launcher
            signal.signal(each, signal.SIG_IGN)

    for number in numbers:
        signal.signal(number, catch)
    return caught


def spin(names: Sequence[str], arguments: Sequence[str]) -> None:
    """Runs these nodes until a signal or an exception; either way each is closed."""
    stop = catch_stop_signals()

    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    try:
        # rclpy's own handlers would shut ROS down before the nodes could close.
        rclpy.init(args=list(arguments), signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS cannot start: {' '.join(str(error).split())}") from error
    with ExitStack() as stack:
        stack.callback(rclpy.shutdown)
        executor = SingleThreadedExecutor()
        for name in names:
            node = getattr(importlib.import_module(f"{__package__}.{name}"), table.NODES[name])()
            stack.callback(node.destroy_node)
            stack.callback(node.close)
            executor.add_node(node)
            node.beat()
        gc.freeze()  # a full collection over all that is loaded would hold up a decision
        while not stop:
            executor.spin_once()  # a heartbeat ends each wait within a second


def main(arguments: Sequence[str] = sys.argv) -> NoReturn:
    """Runs the node or the process that the executable is named after."""
    name = Path(arguments[0]).name
    try:
        spin(table.PROCESSES.get(name, (name,)), arguments)
    except Exception as error:  # noqa: BLE001
        advice = how_to_install(error) if isinstance(error, ImportError) else ""
        if advice or isinstance(error, InputError):
            sys.exit(f"Error: {advice or error}")
        traceback.print_exc()
        sys.exit(table.CRASHED)
    sys.exit(0)


if __name__ == "__main__":  # as the launcher starts it
    end_with(int(sys.argv[1]))
    main(sys.argv[2:])
