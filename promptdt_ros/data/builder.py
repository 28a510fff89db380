"""Turning a stream of readings, commands and rewards into an episode at the profile's rate."""

import math

import numpy as np

from promptdt_ros.data.episode import Episode
from promptdt_ros.robot.commands import motion_actions
from promptdt_ros.robot.joint_states import JointMerger
from promptdt_ros.robot.profile import Profile
from promptdt_ros.robot.ticks import Ticker

COVERED = 0.8  # of the motion must have had a command for the commands to count as the actions


class EpisodeBuilder:
    def __init__(self, profile: Profile) -> None:
        self._profile, self._ticker = profile, Ticker(profile.rate_hz)
        self._readings: list[np.ndarray] = []  # joint positions, then the gripper's
        self._commands: list[list] = []
        self._rewards: list[float] = []
        self._latest: np.ndarray | None = None
        self._latest_at, self._early_reward, self._rewarded = 0.0, 0.0, False
        self.success: bool | None = None
        self.longest_gap = 0.0  # s between two readings

    def __len__(self) -> int:
        return len(self._readings)

    def add_reading(self, joints: JointMerger, now: float) -> None:
        reading = np.append(joints.position, joints.gripper)
        if self._latest is not None:
            self.longest_gap = max(self.longest_gap, now - self._latest_at)
        for later in reversed(range(self._ticker.due(now))):
            # A tick that passed with no reading gets the one before it, never a later one.
            self._readings.append(self._latest if later and self._latest is not None else reading)
            self._commands.append([])
            self._rewards.append(0.0)
        self._latest, self._latest_at = reading, now

    def add_command(self, values: np.ndarray) -> None:
        if self._commands and len(values) == self._profile.action_size:
            self._commands[-1].append(values)

    def add_reward(self, value: float, success: bool) -> None:
        if not math.isfinite(value):
            return
        self._rewarded, self.success = True, bool(self.success or success)
        if self._rewards:
            self._rewards[-1] += value
        else:
            self._early_reward += value

    def build(self) -> Episode:
        """Actions are the commands sent or, for an arm that was guided by hand, its motion."""
        readings = np.array(self._readings).reshape(len(self), len(self._profile.joints) + 1)
        obs = {"joint_pos": readings[:, :-1]}
        if (heard := np.isfinite(readings[:, -1])).any():
            obs["gripper_pos"] = np.where(heard, readings[:, -1], readings[heard][0, -1])[:, None]
        actions = motion_actions(self._profile, obs["joint_pos"])
        speeds = np.linalg.norm(actions, axis=1)
        if speeds[[bool(sent) for sent in self._commands]].sum() > COVERED * speeds.sum():
            rest = [np.zeros(self._profile.action_size)]
            actions = np.array([np.mean(sent or rest, axis=0) for sent in self._commands])
        rewards = np.array(self._rewards)
        rewards[:1] += self._early_reward
        return Episode(obs, actions, rewards if self._rewarded else None, success=self.success)
