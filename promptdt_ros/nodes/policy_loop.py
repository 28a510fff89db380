"""The policy's control loop: each reading that falls on a tick is answered with a command."""

import time

from rclpy.node import Node

from promptdt_ros.msg import Command, Reward
from promptdt_ros.nodes.arm import Arm, subscribe_reward
from promptdt_ros.nodes.diagnostics import Diagnostics
from promptdt_ros.nodes.senses import Senses
from promptdt_ros.policy.policy import Policy
from promptdt_ros.policy.run import STOPPED, Run
from promptdt_ros.robot.profile import Profile

STALL = 1.0  # s without a reading, after which a run does not pick up again
LOCKSTEP_STALL = 10.0
STREAMING = 0.5  # s within which the last reward still describes the present


class PolicyLoop:
    def __init__(
        self,
        node: Node,
        profile: Profile,
        policy: Policy,
        diagnostics: Diagnostics,
        lockstep: bool,
        wait_for_reward: bool,
    ) -> None:
        self.profile, self.policy = profile, policy
        self.run: Run | None = None
        self._node, self._diagnostics, self._wait_for_reward = node, diagnostics, wait_for_reward
        self._stall = LOCKSTEP_STALL if lockstep else max(STALL, 3 / profile.rate_hz)
        self._reward, self._reward_at, self._acted_at = Reward(), 0.0, 0.0
        self._command = Command()  # made once, since making a message takes longer than filling it
        self._commands = node.create_publisher(Command, "policy/command", 10)
        self.arm = Arm(node, profile, lockstep, self._on_reading)
        self.senses = Senses(node, profile, self.arm.joints, self._on_pose, feeds=True)
        self._lockstep = lockstep
        self._subscriptions = [
            *self.senses.subscriptions,
            self.arm.states.subscription,
            *subscribe_reward(node, profile, self._on_reward),
        ]

    @property
    def connected(self) -> bool:
        return self._commands.get_subscription_count() > 0 and not self.arm.stale()

    def begin(self, timeout: float) -> Run:
        """The policy must have its prompt. The first action answers the next reading."""
        self._acted_at = time.monotonic()
        won = self._reward.success and not self._reward.done
        won = won and self._acted_at - self._reward_at < STREAMING
        self.arm.joints.rebase()
        self.run = Run(self.policy, self.profile.rate_hz, timeout, won)
        return self.run

    def end(self, outcome: str, reason: str) -> bool:
        """End the run and hand the arm back. False if there was no run."""
        if not (run := self.run):
            return False
        run.end(outcome, reason)
        self.run = None
        self._send([0.0] * self.profile.action_size)
        return True

    def check_stall(self) -> None:
        if self.run and (waited := time.monotonic() - self._acted_at) > self._stall:
            self.end(STOPPED, self.arm.stale() or f"the policy could not act for {waited:.1f} s")

    def destroy(self) -> None:
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)
        self._node.destroy_publisher(self._commands)

    def _on_reward(self, message: Reward) -> None:
        self._reward, self._reward_at = message, time.monotonic()
        if run := self.run:
            run.reward(message.value, message.done, message.success)
        if self._wait_for_reward:
            self._on_reading()

    def _on_pose(self) -> None:
        if self.run and self.profile.anchored:
            self.run.anchor_seen(self.senses.steady_pose())
        if self._lockstep and (self.senses.feeds or not self.profile.anchored):
            self._on_reading()

    def _on_reading(self) -> None:
        began = time.monotonic()
        self.check_stall()
        if not (run := self.run):
            return
        # One from before the run does not count, or the first action would depend on timing.
        if self._wait_for_reward and not (
            run.policy.rewarded and self._reward.header.stamp == self.arm.stamp
        ):
            return
        if self._lockstep and not self.senses.are_at(self.arm.stamp):
            return
        if lost := self.senses.lost():
            self.end(STOPPED, lost)
            return
        missed = run.ticker.missed
        action = run.act(self.arm.joints.position, self.arm.now(), self.senses.now())
        if action is not None:
            self._send(action.tolist())
            self._acted_at = began
            self._diagnostics.tick(began)
            self._diagnostics.missed_ticks += run.ticker.missed - missed
        elif run.outcome:
            self.end(run.outcome, run.reason)

    def _send(self, values: list[float]) -> None:
        self._command.values, self._command.header.stamp = values, self.arm.stamp
        self._commands.publish(self._command)
