"""The policy's and the guard's hops with no work in them: what `bench loop` compares with.

Run as `python -m promptdt_ros.nodes.relay policy|guard default|events EVERY --ros-args ...`.
"""

import sys
from itertools import cycle

from rclpy.executors import SingleThreadedExecutor
from rclpy.experimental import EventsExecutor
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from promptdt_ros.msg import Command
from promptdt_ros.nodes import middleware
from promptdt_ros.nodes.common import ANY_PUBLISHER

EXECUTORS = {"default": SingleThreadedExecutor, "events": EventsExecutor}


def relay_states(node: Node, every: int) -> None:
    commands, turns = node.create_publisher(Command, "policy/command", 10), cycle(range(every))

    def answer(state: JointState) -> None:
        if not next(turns):
            commands.publish(Command(header=state.header, values=[0.0] * len(state.position)))

    node.create_subscription(JointState, "joint_states", answer, ANY_PUBLISHER)


def relay_commands(node: Node, _every: int) -> None:
    commands = node.create_publisher(Float64MultiArray, "commands", 10)
    applied = node.create_publisher(Command, "applied_command", 100)

    def send(command: Command) -> None:
        commands.publish(Float64MultiArray(data=command.values))
        applied.publish(command)  # afterwards, and only to say which state that answered

    node.create_subscription(Command, "policy/command", send, 10)


def main(hop: str, executor: str, every: str) -> None:
    middleware.init()
    node = Node(f"bare_{hop}")
    {"policy": relay_states, "guard": relay_commands}[hop](node, int(every))
    spinner = EXECUTORS[executor]()
    spinner.add_node(node)
    while True:
        spinner.spin_once(0.1)


if __name__ == "__main__":
    main(*sys.argv[1:4])
