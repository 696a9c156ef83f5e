"""The supervisor beside a boat's own MOOSDB, in shadow mode unless told otherwise."""

from launch import LaunchContext, LaunchDescription
from launch.actions import OpaqueFunction

from usv_dnn_supervisor.runtime import launch_actions


def _start(context: LaunchContext) -> list:
    namespace = context.launch_configurations["namespace"]
    return launch_actions.supervisor(context, launch_actions.chosen(context, namespace), namespace)


def generate_launch_description() -> LaunchDescription:
    """Every parameter is a launch argument."""
    return LaunchDescription([*launch_actions.launch_arguments(), OpaqueFunction(function=_start)])
