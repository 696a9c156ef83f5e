"""One operating-system process of nodes, from its start to its orderly end."""

import gc
import importlib
import sys
import traceback
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NoReturn

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.runtime import node_table
from usv_dnn_supervisor.runtime.requirements import how_to_install
from usv_dnn_supervisor.runtime.signals import catch_stop_signals, end_with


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
            node = getattr(
                importlib.import_module(f"{__package__}.{name}"), node_table.NODES[name]
            )()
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
        spin(node_table.PROCESSES.get(name, (name,)), arguments)
    except Exception as error:  # noqa: BLE001
        advice = how_to_install(error) if isinstance(error, ImportError) else ""
        if advice or isinstance(error, InputError):
            sys.exit(f"Error: {advice or error}")
        traceback.print_exc()
        sys.exit(node_table.CRASHED)
    sys.exit(0)


if __name__ == "__main__":  # as the launcher starts it
    end_with(int(sys.argv[1]))
    main(sys.argv[2:])
