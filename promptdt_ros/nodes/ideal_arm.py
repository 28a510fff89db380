"""An arm with no physics that times its commands, so that a loop's latency is the nodes' own."""

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from promptdt_ros.msg import Command
from promptdt_ros.nodes.caller import MATCHING
from promptdt_ros.nodes.client import Client
from promptdt_ros.nodes.common import seconds, steady_timer
from promptdt_ros.nodes.stopwatch import waiting
from promptdt_ros.robot.profile import Profile

DEPTH = 100_000  # messages


class IdealArm:
    """Publishes joint states while `client` spins, and moves exactly as `commands` says."""

    def __init__(self, client: Client, profile: Profile, rate_hz: float) -> None:
        self.position = np.zeros(len(profile.joints))
        self._client, self._period, self._velocity = client, 1 / rate_hz, 0 * self.position
        self._state = JointState(name=profile.joints)
        self._states = client.node.create_publisher(JointState, "joint_states", 100)
        # This node never spins, so that no callback takes CPU from the loop that is timed.
        self._node = Node(
            "ideal_arm", namespace=client.node.get_namespace(), context=client.node.context
        )
        self._commands, self._applied = (
            self._node.create_subscription(kind, topic, lambda _: None, DEPTH)
            for kind, topic in ((Float64MultiArray, "commands"), (Command, "applied_command"))
        )
        self._arrivals: list[float] = []
        for queue in (self._commands, self._applied):
            client.wait(queue.get_publisher_count, queue.topic_name, 60)
        client.wait(self._states.get_subscription_count, "a subscriber to joint states", 60)
        client.spin(MATCHING)
        steady_timer(client.node, self._period, self._step)

    def delays(self) -> list[float]:
        """For each state answered since the last call: the s from its stamp until the command came.

        The arm must be at rest. Commands have no stamp, so they are paired with `applied_command`.
        """
        self._client.spin(MATCHING)
        stamps = [seconds(message.header.stamp) for message, _ in waiting(self._applied)]
        first: dict[float, float] = {}
        for stamp, arrival in zip(stamps, self._arrivals):
            first.setdefault(stamp, arrival - stamp)
        del self._arrivals[: len(stamps)]
        return list(first.values())

    def _step(self) -> None:
        for message, info in waiting(self._commands):
            self._velocity = np.array(message.data)
            self._arrivals.append(info["received_timestamp"] * 1e-9)
        self.position = self.position + self._velocity * self._period
        self._state.position = self.position.tolist()
        self._state.header.stamp = self._client.node.get_clock().now().to_msg()
        self._states.publish(self._state)
