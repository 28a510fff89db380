"""A program that knows only the public names, and none of this package's code but its types."""

import time

import numpy as np
import pytest
import rclpy
from geometry_msgs.msg import PoseStamped, TwistStamped
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import String
from std_srvs.srv import Trigger

from promptdt_ros.action import RunPolicy
from promptdt_ros.srv import StartRecording

KEYS = {"9": (0.55, -0.035), "0": (0.48, -0.105)}


class Outsider:
    def __init__(self, context):
        self.node = rclpy.create_node("outsider", context=context)
        self.executor = SingleThreadedExecutor(context=context)
        self.executor.add_node(self.node)
        self.poses, self.keys = [], []
        self.node.create_subscription(PoseStamped, "/promptdt/tool_pose", self.poses.append, 10)
        self.node.create_subscription(String, "/promptdt/keypad/pressed", self.keys.append, 10)
        self.twists = self.node.create_publisher(TwistStamped, "/promptdt/teleop/twist", 10)
        self.runs = ActionClient(self.node, RunPolicy, "/promptdt/policy/run")

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            self.executor.spin_once(0.01)

    def result(self, future):
        self.until(future.done)
        return future.result()

    def call(self, kind, name, /, **request):
        client = self.node.create_client(kind, f"/promptdt/{name}")
        self.until(client.service_is_ready)
        response = self.result(client.call_async(kind.Request(**request)))
        assert response.success, response.message

    def steer(self, target, done):
        """Full speed on every axis that is still off, with no ramp: unlike our own operator."""

        def step():
            at = self.poses[-1].pose.position
            error = np.array(target) - [at.x, at.y, at.z]
            message = TwistStamped()
            linear = message.twist.linear
            linear.x, linear.y, linear.z = np.clip(6 * error, -0.12, 0.12).tolist()
            self.twists.publish(message)
            return done(error)

        self.until(step)

    def run(self, name):
        self.keys.clear()
        goal = self.result(self.runs.send_goal_async(RunPolicy.Goal(prompt=name)))
        outcome = self.result(goal.get_result_async()).result.outcome
        return outcome, [key.data for key in self.keys]


@pytest.fixture
def outsider(start_graph):
    start_graph(namespace="promptdt")
    rclpy.init(context=(context := rclpy.Context()))
    made = Outsider(context)
    made.until(lambda: made.poses and made.runs.server_is_ready())
    yield made
    made.runs.destroy()
    made.node.destroy_node()
    context.shutdown()


def test_an_outside_client_teaches_two_keys_and_switches_between_them(outsider):
    for key, (x, y) in KEYS.items():
        outsider.call(Trigger, "sim/reset")
        outsider.call(StartRecording, "prompt_manager/start_recording", name=f"my {key}")
        outsider.keys.clear()
        outsider.steer([x, y, 0.15], lambda error: np.abs(error).max() < 0.003)
        outsider.steer([x, y, 0.07], lambda _: outsider.keys)
        if key == "9":  # the other demo ends with its finger still on the key
            outsider.steer([x, y, 0.2], lambda error: error[2] < 0.01)
        outsider.call(Trigger, "prompt_manager/stop_recording")
        assert [pressed.data for pressed in outsider.keys] == [key]
    assert outsider.run("my 9") == ("finished", ["9"])  # from where the last demo ended
    outsider.call(Trigger, "sim/reset")
    assert outsider.run("my 0") == ("finished", ["0"])
