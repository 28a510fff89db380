"""From actions to joint velocities, and from those to what each kind of controller takes."""

from typing import NamedTuple

import numpy as np

from promptdt_ros.robot.profile import Profile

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
        return action
    return profile.chain.pose(q).joint_velocity(np.concatenate([action, np.zeros(3)]))


def velocity_to_action(profile: Profile, q: np.ndarray, velocity: np.ndarray) -> np.ndarray:
    return profile.chain.pose(q).jacobian[:3] @ velocity if profile.cartesian else velocity


def motion_actions(profile: Profile, joint_pos: np.ndarray) -> np.ndarray:
    """The actions (steps, size) that lead from each of `joint_pos` to the next. The last is 0."""
    path = profile.chain.tool(joint_pos) if profile.cartesian else joint_pos
    return np.diff(path, axis=0, append=path[-1:]) * profile.rate_hz


def shortest_way(profile: Profile, q: np.ndarray, goal: np.ndarray) -> np.ndarray:
    """`goal - q`, the short way round for continuous joints."""
    return np.where(profile.continuous, (goal - q + np.pi) % (2 * np.pi) - np.pi, goal - q)


def advance_target(target: np.ndarray, q: np.ndarray, step: np.ndarray) -> np.ndarray:
    """Move a position target by `step`, without running away from an arm that lags at `q`."""
    lead = target + step - q
    # Just inside the limit, so that rounding never takes it over.
    return q + lead / max(1.0, float(np.abs(lead).max()) / (MAX_LEAD - 1e-9))
