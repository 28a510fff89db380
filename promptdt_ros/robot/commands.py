"""From actions to joint velocities, and from those to what each kind of controller takes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from promptdt_ros.robot.grip import grip_actions
from promptdt_ros.robot.limits import peak
from promptdt_ros.robot.profile import Profile
from promptdt_ros.robot.transforms import way_between

MAX_LEAD = 0.04  # rad: the most that a position target is ahead of the measured position
TRAJECTORY_TIME = 0.05  # s to reach a trajectory's one point
POSITION_TYPES = ("position", "trajectory")


class Drive(NamedTuple):
    """One command, in the profile's joint order, zeros and signs."""

    velocity: np.ndarray  # (joints,)
    target: np.ndarray  # (joints,)


def action_to_velocity(profile: Profile, q: np.ndarray, action: np.ndarray) -> np.ndarray:
    """A tool velocity keeps the tool's orientation."""
    if not profile.cartesian:
        return action[: profile.motion_size]
    twist = np.zeros(6)
    twist[: profile.motion_size] = action[: profile.motion_size]
    return profile.chain.pose(q).joint_velocity(twist)


def velocity_to_action(
    profile: Profile, q: np.ndarray, velocity: np.ndarray, grip: float = 0.0
) -> np.ndarray:
    """`grip` is 1 to close, -1 to open and 0 to leave the gripper as it is."""
    if profile.cartesian:
        velocity = profile.chain.pose(q).jacobian[: profile.motion_size] @ velocity
    return np.append(velocity, grip) if profile.grips else velocity


def grip_of(profile: Profile, action: Sequence[float] | np.ndarray) -> int:
    """What an action asks of the gripper: 1, -1 or 0."""
    return int(np.sign(action[-1])) if profile.grips and abs(action[-1]) > 0.5 else 0


def motion_actions(
    profile: Profile, joint_pos: np.ndarray, gripper_pos: np.ndarray | None = None
) -> np.ndarray:
    """The actions (steps, size) that lead from each step to the next. The last has no motion."""
    if profile.cartesian:
        tools = profile.chain.frames(joint_pos)[:, -1]
        moves = way_between(tools, np.concatenate([tools[1:], tools[-1:]]))
    else:
        moves = np.diff(joint_pos, axis=0, append=joint_pos[-1:])
    actions = np.zeros((len(joint_pos), profile.action_size))
    actions[:, : profile.motion_size] = moves[:, : profile.motion_size] * profile.rate_hz
    if profile.grips and gripper_pos is not None:
        actions[:, -1] = grip_actions(profile, gripper_pos)
    return actions


def shortest_way(profile: Profile, q: np.ndarray, goal: np.ndarray) -> np.ndarray:
    """`goal - q`, the short way round for continuous joints."""
    return np.where(profile.continuous, (goal - q + np.pi) % (2 * np.pi) - np.pi, goal - q)


def advance_target(target: np.ndarray, q: np.ndarray, step: np.ndarray) -> np.ndarray:
    """Move a position target by `step`, without running away from an arm that lags at `q`."""
    lead = target + step - q
    # Just inside the limit, so that rounding never takes it over.
    return q + lead / max(1.0, peak(lead) / (MAX_LEAD - 1e-9))
