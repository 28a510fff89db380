"""A scripted expert: it knows the goals, and is a smooth function of what a policy can see."""

import numpy as np

from promptdt_ros.robot.commands import velocity_to_action
from promptdt_ros.robot.observation import PressCounter
from promptdt_ros.robot.profile import Profile
from promptdt_ros.sim.base import Goal

GAIN, TURN_GAIN = 3.5, 2.5  # 1/s
SPEED, TURN_SPEED = 0.2, 0.7  # m/s, rad/s
HOVER, DEPTH = 0.03, 0.016  # m above and below a key's top to aim for
ARRIVED = 0.008  # m
DOWN = np.array([0.0, 0.0, -1.0])


def ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)


class Expert:
    def __init__(self, profile: Profile, goals: list[Goal]) -> None:
        self._profile, self._goals = profile, goals
        self._presses = profile.observation.presses and PressCounter(profile.observation.presses)
        self.finished = False

    def __call__(self, joint_pos: np.ndarray) -> np.ndarray:
        """The action at `joint_pos`. Zero once `finished`."""
        pose = self._profile.chain.pose(joint_pos)
        if self._presses:
            self._presses.update(self._presses.heights(pose.frames[-1:])[0])
        way = self._press(pose.tool) if self._goals[0].press else self._reach(pose.tool)
        if self.finished:
            return np.zeros(self._profile.action_size)
        # Point the tool down, and leave its spin about that axis alone.
        turn = np.zeros(3) if self._profile.cartesian else np.cross(pose.frames[-1, :3, 2], DOWN)
        twist = np.concatenate([_capped(GAIN * way, SPEED), _capped(TURN_GAIN * turn, TURN_SPEED)])
        velocity = pose.joint_velocity(twist)
        velocity /= max(1.0, np.max(np.abs(velocity) / self._profile.chain.speed))
        return velocity_to_action(self._profile, joint_pos, velocity)

    def _reach(self, tool: np.ndarray) -> np.ndarray:
        way = self._goals[0].point - tool
        self.finished |= bool(np.linalg.norm(way) < ARRIVED)
        if self._presses and self._presses.bottomed:
            return np.array([0, 0, HOVER])
        return way

    def _press(self, tool: np.ndarray) -> np.ndarray:
        presses = self._presses
        assert presses
        goal = self._goals[min(presses.count, len(self._goals) - 1)].point
        height = tool[2] - goal[2]
        if presses.bottomed or presses.count >= len(self._goals):
            self.finished |= not presses.bottomed and height > 0.8 * HOVER
            return np.array([0, 0, 1.4 * HOVER - height])
        across = goal[:2] - tool[:2]
        off = float(np.linalg.norm(across))
        # A funnel: the closer above the key, the lower the aim.
        aim = -DEPTH if presses.touching else -DEPTH + (DEPTH + HOVER) * ramp(off, 0.004, 0.02)
        # Rise clear of the keys before crossing them.
        clear = max(ramp(height, 0.006, 0.018), 1 - ramp(off, 0.01, 0.02))
        return np.array([*across * clear, aim - height])


def _capped(vector: np.ndarray, length: float) -> np.ndarray:
    return vector / max(1.0, float(np.linalg.norm(vector)) / length)
