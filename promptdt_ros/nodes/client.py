"""A blocking client of a running graph, through its public names alone."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped, TwistStamped, Vector3
from rcl_interfaces.srv import ListParameters
from rclpy.action import ActionClient
from std_msgs.msg import Bool, Float64, String

from promptdt_ros.action import ChoosePrompt, RunPolicy
from promptdt_ros.errors import GraphError
from promptdt_ros.msg import GuardState
from promptdt_ros.nodes.caller import Caller
from promptdt_ros.nodes.common import LATCHED_EVENTS, estop_publisher
from promptdt_ros.robot.transforms import frame_of
from promptdt_ros.srv import ListDemos, StartRecording


class Client(Caller):
    def __init__(
        self, namespace: str = "/promptdt", check: Callable[[], None] = lambda: None
    ) -> None:
        super().__init__(namespace, check)
        self.guard, self.pose, self.pressed = GuardState(), PoseStamped(), ""
        listen = self.node.create_subscription
        listen(GuardState, "guard/state", lambda m: setattr(self, "guard", m), LATCHED_EVENTS)
        listen(PoseStamped, "tool_pose", lambda m: setattr(self, "pose", m), 10)
        listen(
            String, "keypad/pressed", lambda m: setattr(self, "pressed", self.pressed + m.data), 100
        )
        self._twists = self.node.create_publisher(TwistStamped, "teleop/twist", 10)
        self._runs = ActionClient(self.node, RunPolicy, "policy/run")
        self._choices = ActionClient(self.node, ChoosePrompt, "prompt_manager/choose")

    @property
    def tool(self) -> np.ndarray:
        """The fingertip's position (3,) in m."""
        at = self.pose.pose.position
        return np.array([at.x, at.y, at.z])

    @property
    def rotation(self) -> np.ndarray:
        """The tool's (3, 3)."""
        turn = self.pose.pose.orientation
        return frame_of(np.array([0, 0, 0, turn.x, turn.y, turn.z, turn.w]))[:3, :3]

    def wait_ready(self, timeout: float = 60.0, bridge: bool = False) -> None:
        """With `bridge`, also until a simulation has found this client, and so tells it of keys."""
        self.wait(
            lambda: self.guard.state and self._twists.get_subscription_count(), "the guard", timeout
        )
        self.wait(lambda: self.pose.header.frame_id, "joint states", timeout)
        self.wait(self._runs.server_is_ready, "the policy", timeout)
        self._greet(ListDemos, "prompt_manager/list", timeout)
        if bridge:
            self._greet(ListParameters, "mujoco_bridge/list_parameters", timeout)

    def demos(self) -> list[str]:
        return list(self.call(ListDemos, "prompt_manager/list").names)

    def start_recording(self, name: str) -> None:
        self.call(StartRecording, "prompt_manager/start_recording", name=name)

    def go_to_start(self) -> None:
        """Return slowly to the start pose of the demo in use. Ctrl-C stops the arm."""
        estop = estop_publisher(self.node)
        self.wait(estop.get_subscription_count, "the guard")
        try:
            self.trigger("guard/go_to_start", np.inf)
        except KeyboardInterrupt:
            estop.publish(Bool(data=True))
            self.wait(lambda: self.guard.state != GuardState.RETURNING, "the arm to stop", 2.0)
            raise
        finally:
            self.node.destroy_publisher(estop)

    def jog(self, twist: Sequence[float] | np.ndarray, stamp: Time | None = None) -> None:
        """Send one twist (6,), in m/s and rad/s. It lapses after 0.1 s."""
        vx, vy, vz, wx, wy, wz = map(float, twist)
        message = TwistStamped()
        message.header.stamp = stamp or Time()
        message.twist.linear = Vector3(x=vx, y=vy, z=vz)
        message.twist.angular = Vector3(x=wx, y=wy, z=wz)
        self._twists.publish(message)

    @cached_property
    def gripper(self) -> Any:
        """The publisher of Float64 commands: from 0, open, to 1, closed."""
        return self.node.create_publisher(Float64, "teleop/gripper", 10)

    def start(self, prompt: str, timeout: float = 0.0, on_feedback: Callable | None = None) -> Any:
        """Begin a run, and return its goal handle."""
        self.wait(self._runs.server_is_ready, "policy/run")
        goal = RunPolicy.Goal(prompt=prompt, timeout=float(timeout))
        sent = self._runs.send_goal_async(goal, on_feedback)
        self.wait(sent.done, "policy/run to take the goal")
        return sent.result()

    def finish(self, goal: Any, action: ActionClient | None = None) -> Any:
        """Wait for a run's result. Ctrl-C cancels the run."""
        result, action = goal.get_result_async(), action or self._runs
        try:
            self.wait(lambda: result.done() or not action.server_is_ready(), "the run", np.inf)
        except KeyboardInterrupt:
            goal.cancel_goal_async()
            self.wait(result.done, "the run to be cancelled", 2.0)
            raise
        if not result.done():
            raise GraphError("the policy node or the prompt manager ended during the run")
        return result.result().result

    def run(self, prompt: str, timeout: float = 0.0) -> RunPolicy.Result:
        return self.finish(self.start(prompt, timeout))

    def choose(
        self, names: Sequence[str], rollouts: int = 0, timeout: float = 0.0, reset: str = ""
    ) -> ChoosePrompt.Result:
        """Have the prompt manager try demos on the arm. Ctrl-C cancels that."""
        self.wait(self._choices.server_is_ready, "prompt_manager/choose")
        goal = ChoosePrompt.Goal(
            names=names, rollouts=rollouts, timeout=float(timeout), reset=reset
        )
        self.wait((sent := self._choices.send_goal_async(goal)).done, "the goal to be taken")
        return self.finish(sent.result(), self._choices)
