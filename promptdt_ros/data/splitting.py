"""Where a stretch of steps with no markers holds more than one episode."""

from itertools import pairwise

import numpy as np

from promptdt_ros.data.builder import BLOCK
from promptdt_ros.data.episode import Episode
from promptdt_ros.data.keyframes import path_of, travelled
from promptdt_ros.robot.profile import Profile

JUMP = 0.1  # rad
JUMP_SPEED = 2.0  # rad/s, where readings are too far apart for JUMP alone
MARGIN = 0.25  # s of a rest that stay with the motion on each side


def between_jumps(joint_pos: np.ndarray, times: np.ndarray) -> list[slice]:
    """Cut at each reset: a move between two readings far beyond the moves on both sides of it."""
    fresh = np.flatnonzero(np.diff(times, prepend=-np.inf) > 0)
    spans = np.diff(times[fresh])
    moves = np.abs(np.diff(joint_pos[fresh], axis=0)).max(axis=1, initial=0)
    speeds = np.pad(moves / spans, 1)
    expected = 2 * np.maximum(speeds[:-2], speeds[2:]) * spans
    jumps = fresh[1:][moves - expected > np.maximum(JUMP, JUMP_SPEED * spans)]
    return [slice(*ends) for ends in pairwise([0, *jumps.tolist(), len(times)])]


def between_rests(
    joint_pos: np.ndarray, steps: slice, profile: Profile, rest: float
) -> list[slice]:
    """The parts of `steps` that are left when rests of `rest` s or longer are taken out."""
    blocks = np.array_split(joint_pos[steps], (steps.stop - steps.start) // BLOCK + 1)
    path = np.concatenate([path_of(Episode({"joint_pos": b}, b), profile) for b in blocks])
    moving = np.flatnonzero(np.diff(travelled(path), prepend=0))
    runs = np.split(moving, np.flatnonzero(np.diff(moving) > rest * profile.rate_hz) + 1)
    margin = int(min(MARGIN, rest / 2) * profile.rate_hz)
    return [
        slice(
            steps.start + max(run[0] - margin, 0),
            min(steps.start + run[-1] + margin + 1, steps.stop),
        )
        for run in runs
        if len(run)
    ]
