"""A person's verdict as the reward, which is all the reward that most real arms have."""

from rclpy.node import Node
from std_srvs.srv import Trigger

from promptdt_ros.msg import Reward
from promptdt_ros.nodes.arm import Arm
from promptdt_ros.nodes.common import serve


class Marks:
    def __init__(self, node: Node, arm: Arm) -> None:
        self._arm, self._rewards = arm, node.create_publisher(Reward, "reward", 1000)
        serve(node, Trigger, "mark/success", lambda _: self.mark(True))
        serve(node, Trigger, "mark/failure", lambda _: self.mark(False))

    def mark(self, success: bool) -> str:
        reward = Reward(value=float(success), done=True, success=success)
        reward.header.stamp = self._arm.stamp_now()
        self._rewards.publish(reward)
        return f"marked as a {'success' if success else 'failure'}"
