"""The node table and the parameters as `launch` actions, for both launch files."""

import atexit
import os
import shutil
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_prefix
from launch.actions import DeclareLaunchArgument
from launch_ros.actions import Node

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.runtime import live_values, node_table
from usv_dnn_supervisor.runtime.debts import pay_debts, pay_debts_at_exit
from usv_dnn_supervisor.runtime.failed_starts import FailedStarts
from usv_dnn_supervisor.runtime.launcher import ros_arguments
from usv_dnn_supervisor.runtime.parameters import SPECS
from usv_dnn_supervisor.runtime.params_file import read_params_file
from usv_dnn_supervisor.runtime.pulses import PulseWatch

PACKAGE = "usv_dnn_supervisor"


def launch_arguments(fixed: tuple[str, ...] = ()) -> list[Any]:
    """One for each parameter that is not `fixed`. Left empty, it leaves the file's value alone."""
    described = {
        "namespace": "The ROS namespace: one for each boat.",
        "params_file": "A ROS parameter file. Launch arguments override it.",
        **{name: spec.description for name, spec in SPECS.items() if name not in fixed},
    }
    return [
        DeclareLaunchArgument("log_level", default_value="info"),
        *(
            DeclareLaunchArgument(name, default_value="", description=description)
            for name, description in described.items()
        ),
    ]


def chosen(context: Any, namespace: str) -> dict[str, Any]:
    """The parameters that the user has set, in the file and then as launch arguments."""
    given = context.launch_configurations
    file = given["params_file"]
    from_file = read_params_file(Path(file).expanduser(), namespace) if file else {}
    return from_file | {
        name: spec.parse(given[name]) for name, spec in SPECS.items() if given.get(name)
    }


def executable(name: str) -> str:
    """The path of one of our executables, where colcon or else pip has put it."""
    prefix = Path(get_package_prefix(PACKAGE))
    folders = os.pathsep.join([str(prefix / "lib" / PACKAGE), str(prefix / "bin")])
    return shutil.which(name, path=folders) or name


def supervisor(context: Any, parameters: Mapping[str, Any], namespace: str) -> list[Any]:
    """The processes. One that dies is started again; one that cannot start ends them all."""
    arguments = ros_arguments(parameters, namespace, context.launch_configurations["log_level"])
    store, environment = live_values.new_store()
    atexit.register(store.close)
    watch = PulseWatch()
    failed = FailedStarts(watch, arguments)
    return [
        Node(
            executable=executable(name),
            exec_name=name,
            arguments=arguments,
            additional_env=environment | watch.environment,
            output="screen",
            respawn=True,
            respawn_delay=node_table.RESPAWN_DELAY_S,
            on_exit=partial(_end_if_hopeless, parameters, failed, name),
        )
        for name in node_table.PROCESSES
    ]


def on_a_vessel(context: Any) -> list[Any]:
    """The processes beside a real boat. Whatever is wrong, what its helm is owed is paid first."""
    given = context.launch_configurations
    try:
        return supervisor(context, chosen(context, given["namespace"]), given["namespace"])
    except Exception:
        pay_debts(given)
        raise


def _end_if_hopeless(
    parameters: Mapping[str, Any], failed: FailedStarts, name: str, exited: Any, context: Any
) -> None:
    if context.is_shutdown:
        return
    if exited.returncode == node_table.REFUSED or failed.ends_the_launch(name, exited.returncode):
        pay_debts_at_exit(parameters)  # by then the bridge has ended
        raise InputError(f"{exited.process_name} cannot start, for the reason above")
