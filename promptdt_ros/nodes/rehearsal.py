"""A private simulated graph, in which the scripted operator teaches and the policy repeats."""

import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Float64

from promptdt_ros.errors import GraphError
from promptdt_ros.nodes.client import Client
from promptdt_ros.nodes.common import pose_message, seconds
from promptdt_ros.nodes.graph import describe_private
from promptdt_ros.nodes.processes import Processes
from promptdt_ros.robot.profile import Profile
from promptdt_ros.sim.operator import Operator


@contextmanager
def private_graph(
    name: str, without: Collection[str] = (), home: Path | None = None, /, **arguments: Any
) -> Iterator[tuple[Processes, Client]]:
    """In a namespace of its own, with its demos in `home` or a new folder, and not the user's.

    It is ready for use, unless the caller takes the place of the nodes in `without`.
    """
    graph = describe_private(name, arguments, without)
    os.environ.update(graph.environment)  # the client stays on this machine too
    with (
        tempfile.TemporaryDirectory() as scratch,
        Processes(graph, {"PROMPTDT_HOME": str(home or scratch)}) as processes,
        Client(graph.namespace, check=processes.check) as client,
    ):
        if not without:
            client.wait_ready(bridge=True)
        yield processes, client


def reset(client: Client) -> None:
    """A new start pose. Returns once the guard has seen it."""
    client.wait(lambda: client.guard.state != client.guard.TELEOP, "teleop to lapse")
    client.trigger("sim/reset")
    client.spin(0.1)
    client.pressed = ""


def start_afresh(client: Client) -> None:
    """The same, after clearing any stop that the last run left."""
    client.trigger("guard/reset")
    reset(client)


def place_object(client: Client, profile: Profile, pose: np.ndarray) -> None:
    """Move the simulated object to `pose` (7,). Returns once the other nodes have seen it there."""
    assert profile.kinematics
    placer = client.publisher(PoseStamped, "sim/object_pose")
    placer.publish(pose_message(pose, Time(), profile.kinematics.base))
    client.spin(0.3)
    client.node.destroy_publisher(placer)


def teach(client: Client, name: str, operator: Operator, rate_hz: float, lockstep: bool) -> str:
    """Record the operator's twists, sent on `teleop/twist`, as the demo `name`."""
    client.start_recording(name)
    while (twist := operator(client.tool, client.rotation)) is not None:
        if client.guard.state == "stopped":
            break
        if operator.grip:
            client.gripper.publish(Float64(data=float(operator.grip > 0)))
        if lockstep:
            _answer(client, twist)
        else:
            client.jog(twist)
            client.spin(1 / rate_hz)
    client.jog([0] * 6)
    client.wait(lambda: client.guard.state != client.guard.TELEOP, "teleop to lapse")
    if twist is not None:
        client.trigger("prompt_manager/discard")
        raise GraphError(f"the guard stopped the demo: {client.guard.reason}")
    return client.trigger("prompt_manager/stop_recording")


def _answer(client: Client, twist: Any) -> None:
    stamp = client.pose.header.stamp
    client.jog(twist, stamp)
    client.wait(lambda: seconds(client.pose.header.stamp) > seconds(stamp), "the next state")
