"""A serial arm's geometry, as numbers."""

from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import PositiveFloat, model_validator

from promptdt_ros.settings import Settings

Vector = tuple[float, float, float]
DAMPING = 0.01  # bounds joint speeds near a singularity


class Origin(Settings):
    """A fixed transform as a URDF writes it: m, then roll, pitch and yaw in rad."""

    xyz: Vector = (0.0, 0.0, 0.0)
    rpy: Vector = (0.0, 0.0, 0.0)

    def matrix(self) -> np.ndarray:
        (cr, cp, cy), (sr, sp, sy) = np.cos(self.rpy), np.sin(self.rpy)
        x, y, z = self.xyz
        return np.array(
            [
                [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr, x],
                [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr, y],
                [-sp, cp * sr, cp * cr, z],
                [0.0, 0.0, 0.0, 1.0],
            ]
        )


class Link(Origin):
    """One joint: its origin in the previous joint's frame, its axis and its limits."""

    axis: Vector = (0.0, 0.0, 1.0)
    type: Literal["revolute", "continuous", "prismatic"] = "revolute"
    range: tuple[float, float] | None = None  # rad or m
    speed: PositiveFloat  # rad/s or m/s
    effort: PositiveFloat | None = None  # N m or N

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.range is None) != (self.type == "continuous"):
            raise ValueError("a continuous joint has no range, and every other joint needs one")
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError("range must be [lower, upper]")
        if not any(self.axis):
            raise ValueError("axis must not be zero")
        return self


class Pose(NamedTuple):
    """The arm at one configuration, in the base frame."""

    frames: np.ndarray  # (joints + 1, 4, 4): each joint's frame, then the tool's
    jacobian: np.ndarray  # (6, joints): the tool's linear, then angular, velocity

    @property
    def tool(self) -> np.ndarray:
        return self.frames[-1, :3, 3]

    def joint_velocity(self, twist: np.ndarray) -> np.ndarray:
        """Damped least squares: the joint velocities for a tool twist (6,) in m/s and rad/s."""
        square = self.jacobian @ self.jacobian.T
        square.flat[::7] += DAMPING**2
        solved = np.linalg.solve(square, twist)
        # One refinement removes the damping's sideways drift, except near a singularity.
        return self.jacobian.T @ (solved + np.linalg.solve(square, DAMPING**2 * solved))


def skew(vectors: np.ndarray) -> np.ndarray:
    """(..., 3) to (..., 3, 3), so that `skew(a) @ b` is the cross product."""
    return vectors[..., _SKEW_INDEX] * _SKEW_SIGN


_SKEW_INDEX = np.array([[0, 2, 1], [2, 0, 0], [1, 0, 0]])
_SKEW_SIGN = np.array([[0.0, -1.0, 1.0], [1.0, 0.0, -1.0], [-1.0, 1.0, 0.0]])


class Chain:
    """Forward kinematics and limits of `links`, ending in `tool`."""

    def __init__(self, links: tuple[Link, ...], tool: Origin) -> None:
        axes = np.array([link.axis for link in links])
        self.axes = axes / np.linalg.norm(axes, axis=1, keepdims=True)
        self.sliding = np.array([link.type == "prismatic" for link in links])
        self.lower, self.upper = np.array([link.range or (-np.inf, np.inf) for link in links]).T
        self.speed = np.array([link.speed for link in links])
        self.effort = np.array([link.effort or np.inf for link in links])
        self._tool = tool.matrix()
        # Rodrigues' formula: a joint's transform is origin (I + sin q K + (1 - cos q) K²).
        motion = np.zeros((len(links), 4, 4))
        motion[~self.sliding, :3, :3] = skew(self.axes[~self.sliding])
        motion[self.sliding, :3, 3] = self.axes[self.sliding]
        self._origin = np.array([link.matrix() for link in links])
        self._first, self._second = self._origin @ motion, self._origin @ motion @ motion

    def frames(self, q: np.ndarray) -> np.ndarray:
        """Joint positions (..., joints) to frames (..., joints + 1, 4, 4)."""
        first = np.where(self.sliding, q, np.sin(q))[..., None, None]
        second = (1 - np.cos(q))[..., None, None]
        local = self._origin + first * self._first + second * self._second
        frames = np.empty((*q.shape[:-1], q.shape[-1] + 1, 4, 4))
        frames[..., 0, :, :] = frame = local[..., 0, :, :]
        for joint in range(1, q.shape[-1]):
            frames[..., joint, :, :] = frame = frame @ local[..., joint, :, :]
        frames[..., -1, :, :] = frame @ self._tool
        return frames

    def tool(self, q: np.ndarray) -> np.ndarray:
        """Joint positions (..., joints) to the tool's position (..., 3)."""
        return self.frames(q)[..., -1, :3, 3]

    def pose(self, q: np.ndarray) -> Pose:
        frames = self.frames(q)
        axes = frames[:-1, :3, :3] @ self.axes[:, :, None]
        linear = skew(frames[:-1, :3, 3] - frames[-1, :3, 3]) @ axes
        jacobian = np.concatenate([linear, axes], axis=1)[:, :, 0].T
        if self.sliding.any():
            jacobian[:3, self.sliding] = jacobian[3:, self.sliding]
            jacobian[3:, self.sliding] = 0.0
        return Pose(frames, jacobian)

    def distance(self, other: "Chain") -> float:
        """How far apart the two tools can be at the same joint positions, in m."""
        probes = np.random.default_rng(0).uniform(-3, 3, (16, len(self.axes)))
        return float(np.linalg.norm(self.tool(probes) - other.tool(probes), axis=1).max())


def quaternion(rotation: np.ndarray) -> np.ndarray:
    """A rotation matrix (3, 3) as (x, y, z, w)."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotation.tolist()
    # Each row is the quaternion times one of its components. The largest is the best conditioned.
    products = np.array(
        [
            [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
        ]
    )
    best = products[products.diagonal().argmax()]
    return best / np.linalg.norm(best)
