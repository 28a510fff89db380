"""The bridge's side of the profile's controllers: the same topics, types and rejections."""

from collections.abc import Callable
from typing import Any

from rclpy.action import ActionServer
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray

from promptdt_ros.nodes.commander import COMMAND_TYPES, GRIPPER_ACTIONS, SERVO_SWITCH
from promptdt_ros.nodes.common import optional_type, seconds
from promptdt_ros.sim import controllers
from promptdt_ros.sim.robot import SimulatedRobot


class BridgeControllers:
    def __init__(
        self, node: Node, robot: SimulatedRobot, now: Callable[[], float], after: Callable[[], None]
    ) -> None:
        """`now` gives the time of the bridge's stamps. `after` is called after each arm command."""
        self._node, self._robot, self._now, self._after = node, robot, now, after
        profile = self._profile = robot.env.profile
        command, gripper = profile.command, profile.gripper
        node.create_subscription(COMMAND_TYPES[command.type], command.topic, self._on_command, 10)
        self._switched = not command.switch_service
        if command.switch_service:
            node.create_service(optional_type(SERVO_SWITCH), command.switch_service, self._switch)
        if gripper and gripper.type == "topic":
            node.create_subscription(Float64MultiArray, gripper.topic, self._on_gripper, 10)
        elif gripper:
            self._action = optional_type(GRIPPER_ACTIONS[gripper.type])
            ActionServer(node, self._action, gripper.topic, self._on_gripper_goal)

    def _on_command(self, message: Any) -> None:
        try:
            self._robot.command(self._plan(message))
        except controllers.Rejected as error:
            self._node.get_logger().error(f"command rejected: {error}", throttle_duration_sec=1)
        self._after()

    def _plan(self, message: Any) -> controllers.Plan:
        kind = self._profile.command.type
        if kind in ("velocity", "position"):
            return controllers.forward(self._profile, message.data)
        stamp = seconds(message.header.stamp)
        if kind == "trajectory":
            points = [
                (seconds(p.time_from_start), p.positions, p.velocities) for p in message.points
            ]
            start = stamp and stamp - self._now()
            return controllers.trajectory(self._profile, message.joint_names, points, start)
        if not self._switched:
            raise controllers.Rejected("switch_command_type has not been called")
        move, turn = message.twist.linear, message.twist.angular
        twist = [move.x, move.y, move.z, turn.x, turn.y, turn.z]
        return controllers.servo(self._profile, twist, message.header.frame_id, self._now() - stamp)

    def _switch(self, request: Any, response: Any) -> Any:
        self._switched, response.success = request.command_type == request.TWIST, True
        return response

    def _on_gripper(self, message: Float64MultiArray) -> None:
        self._grip(message.data)

    def _on_gripper_goal(self, goal: Any) -> Any:
        position = goal.request.command.position
        if self._grip([position] if isinstance(position, float) else position):
            goal.succeed()
        else:
            goal.abort()
        return self._action.Result()

    def _grip(self, positions: Any) -> bool:
        if valid := len(positions) == 1 and abs(positions[0]) < float("inf"):
            self._robot.env.grip(positions[0])
        else:
            self._node.get_logger().error("gripper command rejected: it takes one position")
        return valid
