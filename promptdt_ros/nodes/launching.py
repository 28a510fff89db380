"""A graph as a launch description. Only the files in `launch/` import this."""

import difflib
from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from promptdt_ros.nodes.graph import GRAPHS, describe


def launch_description(name: str) -> LaunchDescription:
    kind, defaults = GRAPHS[name]
    declared = [
        DeclareLaunchArgument(
            argument,
            default_value=str(defaults.get(argument, field.default)),
            description=field.description,
        )
        for argument, field in kind.model_fields.items()
    ]

    def nodes(context: LaunchContext) -> list[Any]:
        # A launch file that includes this one shares its own arguments with it, so only a name
        # close to one of ours is taken for a misspelling.
        given = {
            argument: value
            for argument, value in context.launch_configurations.items()
            if difflib.get_close_matches(argument, list(kind.model_fields), cutoff=0.75)
        }
        graph = describe(name, given)
        return [
            Node(
                package="promptdt_ros",
                executable=node.name,
                namespace=graph.namespace,
                ros_arguments=node.ros_arguments,
                additional_env=graph.environment,
                output="screen",
                on_exit=_end_graph if node.essential else None,
            )
            for node in graph.nodes
        ]

    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])


def _end_graph(event: Any, context: LaunchContext) -> Shutdown | None:
    return None if context.is_shutdown else Shutdown(reason=f"{event.process_name} ended")
