"""Faults made in the middle of a real run, for the tests and for `promptdt bench stops`."""

import math
import signal
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from std_msgs.msg import Bool, Float64MultiArray

from promptdt_ros.msg import Command
from promptdt_ros.nodes.arm import Arm
from promptdt_ros.nodes.client import Client
from promptdt_ros.nodes.processes import Processes
from promptdt_ros.robot.profile import Profile

DEMO = "key_1"
UNDER_WAY = 25  # commands, by which the arm is at speed


class Stop(NamedTuple):
    delay: float  # s from the fault until a listener hears the guard's zero command
    reason: str


class Drills:
    """On a Dial graph with velocity commands. Killing the policy has to come last."""

    def __init__(self, processes: Processes, client: Client) -> None:
        self._client, self._policy = client, processes.by_name["policy"]
        self._commands: list[tuple[float, bool]] = []  # when heard, and whether it moves the arm
        client.listen(Float64MultiArray, "commands", self._on_command)
        estop, rogue = client.publisher(Bool, "estop"), client.publisher(Command, "policy/command")

        def bridge(name: str, value: object) -> Callable[[], None]:
            return lambda: client.set_parameter("mujoco_bridge", name, value)

        self._repairs = [bridge("silent", ""), bridge("frozen", False)]
        self.faults: dict[str, Callable[[], None]] = {
            "estop": lambda: estop.publish(Bool(data=True)),
            "nan_command": lambda: rogue.publish(Command(values=[math.nan] * 6)),
            "silent_joint_states": bridge("silent", "all"),
            "one_silent_joint": bridge("silent", "j2n6s300_joint_4"),
            "frozen_arm": bridge("frozen", True),
            "policy_sigstop": lambda: self._policy.send_signal(signal.SIGSTOP),
            "policy_kill": lambda: processes.kill("policy"),
        }

    def run(self, fault: str, phase: float = 0.0) -> Stop:
        """Start a run, and make `fault` happen `phase` s after the arm is under way."""
        client = self._client
        client.trigger("sim/reset")
        client.trigger("guard/reset")
        client.wait(lambda: client.guard.state == "idle", "the guard's reset")
        client.spin(0.1)
        self._commands.clear()
        goal = client.start(DEMO)
        client.wait(lambda: sum(moves for _, moves in self._commands) > UNDER_WAY, "motion")
        client.spin(phase)
        began, first = time.monotonic(), len(self._commands)
        self.faults[fault]()
        client.wait(lambda: client.guard.state == "stopped", "the guard to stop")
        client.wait(lambda: not self._commands[-1][1], "a zero command")
        stopped = next(heard for heard, moves in self._commands[first:] if not moves)
        stop = Stop(stopped - began, client.guard.reason)
        for repair in self._repairs:
            repair()
        if fault != "policy_kill":
            self._policy.send_signal(signal.SIGCONT)
            client.finish(goal)
        return stop

    def _on_command(self, message: Float64MultiArray) -> None:
        self._commands.append((time.monotonic(), any(message.data)))


def travel_after_killing_the_guard(processes: Processes, client: Client, profile: Profile) -> float:
    """The most that any joint moves, in rad, once the guard is killed at full speed."""
    readings: list[np.ndarray] = []
    arm: Arm = Arm(client.node, profile, False, lambda: readings.append(arm.joints.position))
    client.wait(lambda: readings, "joint states")
    while np.abs(readings[-1] - readings[0]).max() < 0.25:
        client.jog([0, 1, 0, 0, 0, 2])
        client.spin(0.02)
    before = readings[-1]
    processes.kill("guard")
    client.spin(1.0)
    return float(np.abs(readings[-1] - before).max())
