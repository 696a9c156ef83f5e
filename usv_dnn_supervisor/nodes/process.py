"""One operating-system process of nodes, from its start to its orderly end."""

import gc
import importlib
import os
import sys
import time
import traceback
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from typing import NoReturn

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.runtime import node_table, pulses
from usv_dnn_supervisor.runtime.requirements import how_to_install
from usv_dnn_supervisor.runtime.signals import catch_stop_signals, end_with

RETRY_S = 30.0  # for networks that refuse their input while the helm sails by our navigation


def spin(process: str, arguments: Sequence[str], stop: list[int]) -> None:
    """Runs a process's nodes until `stop` or an exception; either way each is closed."""
    pulses.write(process, pulses.Pulse(os.getpid()))
    # Messages import this package, which loads ROS's whole code generator if it can: 8 MB.
    sys.modules["rosidl_generator_py.generate_py_impl"] = None  # type: ignore[assignment]

    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    from usv_dnn_supervisor.nodes.executor import LeanExecutor

    try:
        # rclpy's own handlers would shut ROS down before the nodes could close.
        rclpy.init(args=list(arguments), signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS cannot start: {' '.join(str(error).split())}") from error
    with ExitStack() as stack:
        stack.callback(rclpy.shutdown)
        executor = SingleThreadedExecutor() if process == node_table.BRIDGE else LeanExecutor()
        nodes = []
        for name in node_table.PROCESSES.get(process, (process,)):
            node = getattr(
                importlib.import_module(f"{__package__}.{name}"), node_table.NODES[name]
            )()
            stack.callback(node.destroy_node)
            stack.callback(node.close)
            executor.add_node(node)
            nodes.append(node)
            node.beat()
        gc.freeze()  # a full collection over all that is loaded would hold up a decision
        stack.callback(pulses.write, process, pulses.Pulse())
        beats = 0
        while not stop:
            executor.spin_once()  # a heartbeat ends each wait within a second
            if beats != (beats := int(time.monotonic() / pulses.PULSE_S) + 1):
                deaf, mute = any(n.deaf for n in nodes), any(n.mute for n in nodes)
                pulses.write(process, pulses.Pulse(os.getpid(), beats, deaf, mute))


def _given(arguments: Sequence[str]) -> dict[str, str]:
    """The parameters on a ROS command line, for when ROS cannot be asked."""
    pairs = (argument.partition(":=") for argument in arguments)
    file = dict(pairwise(arguments)).get("--params-file", "")
    return {name: value.strip('"') for name, _, value in pairs} | {"params_file": file}


def main(arguments: Sequence[str] = sys.argv) -> NoReturn:
    """Runs the node or the process that the executable is named after."""
    name, stop = Path(arguments[0]).name, catch_stop_signals()
    try:
        spin(name, arguments, stop)
        sys.exit(0)
    except Exception as error:  # noqa: BLE001
        advice = how_to_install(error) if isinstance(error, ImportError) else ""
        refused = bool(advice) or isinstance(error, InputError)
        if refused:
            print(f"Error: {advice or error}", file=sys.stderr)
        else:
            traceback.print_exc()
    given = _given(arguments)
    if name == node_table.BRIDGE:
        from usv_dnn_supervisor.runtime.debts import pay_debts

        pay_debts(given)
    elif refused and given.get("post_navigation") == "true":
        # A refusal would end the launch, and with it the helm's navigation.
        print(f"The bridge goes on alone; {name} tries again in {RETRY_S:g} s", file=sys.stderr)
        refused, end = False, time.monotonic() + RETRY_S
        while not stop and time.monotonic() < end:
            time.sleep(0.2)
    sys.exit(node_table.REFUSED if refused else node_table.CRASHED)


if __name__ == "__main__":  # as the launcher starts it
    end_with(int(sys.argv[1]))
    main(sys.argv[2:])
