"""Forward and inverse kinematics of a serial arm."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from promptdt_ros.robot.links import Link, Mimic, Origin
from promptdt_ros.robot.remembered import Remembered
from promptdt_ros.robot.transforms import skew, way_between

REACH = 0.4  # m per rad, to compare a tool's motion with a joint's
DAMPING = 0.01  # bounds joint speeds near a singularity
_DAMPED = DAMPING**2 * np.eye(6)
CARELESS = 0.01  # m a rad: the tool's position counts, and its rotation only settles the rest
STRIDE = 0.15  # rad: the most that a joint moves in one step of inverse kinematics


class Pose(NamedTuple):
    """The arm in the base frame, at one configuration or, with leading axes, at many."""

    frames: np.ndarray  # (joints + 1, 4, 4): each joint's frame, then the tool's
    jacobian: np.ndarray  # (6, joints): the tool's linear, then angular, velocity

    @property
    def tool(self) -> np.ndarray:
        return self.frames[..., -1, :3, 3]

    @property
    def rotation(self) -> np.ndarray:
        return self.frames[..., -1, :3, :3]

    def joint_velocity(self, twist: np.ndarray) -> np.ndarray:
        """Damped least squares: the joint velocities for a tool twist (6,) in m/s and rad/s."""
        transposed = self.jacobian.swapaxes(-1, -2)
        square = self.jacobian @ transposed + _DAMPED
        solved = np.linalg.solve(square, twist[..., None])
        # One refinement removes the damping's sideways drift, except near a singularity.
        return (transposed @ (solved + np.linalg.solve(square, DAMPING**2 * solved)))[..., 0]

    def way_to(self, frames: np.ndarray) -> np.ndarray:
        return way_between(self.frames[..., -1, :, :], frames)


class Chain:
    """Forward kinematics and limits of `links`, ending in `tool`."""

    def __init__(self, links: tuple[Link, ...], tool: Origin) -> None:
        axes = np.array([link.axis for link in links])
        self._axes = axes / np.linalg.norm(axes, axis=1, keepdims=True)
        self._sliding = np.array([link.type == "prismatic" for link in links])
        places = [place for place, link in enumerate(links) if not link.mimic]
        driven = [links[place] for place in places]
        self.axes = self._axes[places]
        self.lower, self.upper = np.array([link.range or (-np.inf, np.inf) for link in driven]).T
        self.speed = np.array([link.speed for link in driven])
        self.effort = np.array([link.effort or np.inf for link in driven])
        # Every link's position is coupling @ q + offsets. Only the driven joints' frames are shown.
        self._shown = [*places, -1] if len(driven) < len(links) else slice(None)
        mimics = [link.mimic or Mimic(joint=places.index(n)) for n, link in enumerate(links)]
        self.coupling = np.array([m.multiplier * np.eye(len(driven))[m.joint] for m in mimics])
        self.offsets = np.array([mimic.offset for mimic in mimics])
        self._every_frame, self._pose = Remembered(self._forward), Remembered(self._with_jacobian)
        # Rodrigues' formula: a joint's transform is origin (I + K² + sin q K - cos q K²), with q
        # for sin q if it slides. So one product of those terms and `_basis` gives every link's.
        count, each = len(links), np.arange(len(links))
        motion = np.zeros((count, 4, 4))
        motion[~self._sliding, :3, :3] = skew(self._axes[~self._sliding])
        motion[self._sliding, :3, 3] = self._axes[self._sliding]
        origin, basis = (
            np.array([link.matrix() for link in links]),
            np.zeros((2, count, count + 1, 4, 4)),
        )
        basis[0, each, each], basis[1, each, each] = origin @ motion, -origin @ motion @ motion
        self._basis = basis.reshape(2 * count, -1)
        self._fixed = np.append(origin - basis[1, each, each], tool.matrix())
        self._spread = np.tile(self.coupling.T, 2)
        self._phases = np.append(self.offsets, self.offsets + np.pi / 2)
        self._slides = np.flatnonzero(self._sliding).tolist()

    def frames(self, q: np.ndarray) -> np.ndarray:
        """Joint positions (..., joints) to frames (..., joints + 1, 4, 4), which callers share."""
        return self._every_frame(q)[..., self._shown, :, :]

    def _forward(self, q: np.ndarray) -> np.ndarray:
        """At a robot's size, the time goes by the number of numpy calls."""
        terms = np.sin(angles := q @ self._spread + self._phases)
        if self._slides:
            terms[..., self._slides] = angles[..., self._slides]
        local = (terms @ self._basis + self._fixed).reshape(
            *q.shape[:-1], len(self._axes) + 1, 4, 4
        )
        frames = np.array([*accumulate(local.swapaxes(0, -3), np.matmul)]).swapaxes(0, -3)
        frames.setflags(write=False)
        return frames

    def tool(self, q: np.ndarray) -> np.ndarray:
        """Joint positions (..., joints) to the tool's position (..., 3)."""
        return self.frames(q)[..., -1, :3, 3].copy()

    def pose(self, q: np.ndarray) -> Pose:
        """Callers share the result, and must not change it."""
        return self._pose(q)

    def _with_jacobian(self, q: np.ndarray) -> Pose:
        frames = self._every_frame(q)
        axes = frames[..., :-1, :3, :3] @ self._axes[:, :, None]
        linear = skew(frames[..., :-1, :3, 3] - frames[..., -1:, :3, 3]) @ axes
        jacobian = np.concatenate([linear, axes], axis=-2)[..., 0].swapaxes(-1, -2)
        if self._slides:
            jacobian[..., :3, self._sliding] = jacobian[..., 3:, self._sliding]
            jacobian[..., 3:, self._sliding] = 0.0
        return Pose(frames[..., self._shown, :, :], jacobian @ self.coupling)

    def reach(
        self, q: np.ndarray, frames: np.ndarray, steps: int = 12, care: float = 1.0
    ) -> np.ndarray:
        """From `q` (..., joints), as near as the tool gets to `frames` (..., 4, 4) in `steps`.

        `care` is how many m of error a rad is worth, where the arm cannot meet both.
        """
        weights = np.repeat([1.0, care], 3)
        for _ in range(steps):
            pose = self.pose(q)
            weighted = Pose(pose.frames, weights[:, None] * pose.jacobian)
            move = weighted.joint_velocity(weights * pose.way_to(frames))
            q = q + move / (np.abs(move).max(axis=-1, keepdims=True) / STRIDE).clip(1)
        return q

    def distance(self, other: "Chain") -> float:
        """How far apart the two tools can be at the same joint positions, in m."""
        probes = np.random.default_rng(0).uniform(-3, 3, (16, len(self.axes)))
        return float(np.linalg.norm(self.tool(probes) - other.tool(probes), axis=1).max())
