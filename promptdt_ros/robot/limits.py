"""Speed, acceleration, joint range, workspace and self-collision limits on a joint velocity.

Every limit scales the whole velocity, so it slows a motion and never bends it.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from promptdt_ros.robot.profile import Profile
from promptdt_ros.robot.remembered import Remembered

BRAKING_TIME = 0.25  # s: a limit is approached no faster than the distance to it over this time
PROBE = 1e-6  # rad
CREEP = 1e-9  # m/s or rad/s towards a limit, which is rounding error
NONE = 1e-30  # m or rad of room, so that it can be divided by
ROUNDING = 1e-3  # a motion this close to parallel with a wall does not count as approaching it


class Surroundings(NamedTuple):
    """The limits as they stand at one pose."""

    allowed: np.ndarray  # (limits,): the speed at which each may be approached
    closing: np.ndarray  # (limits, joints): the speed at which a joint velocity does so
    tool: np.ndarray  # (3, joints): the tool's velocity


class Limiter:
    def __init__(self, profile: Profile) -> None:
        self._chain, self._limits = profile.chain, profile.limits
        joints = len(profile.joints)
        self.speed = np.minimum(self._chain.speed, self._limits.joint_speed or np.inf)
        self.velocity = np.zeros(joints)
        self.reason = ""  # the clearance that holds the motion back, if one does
        self._elbow = (joints - 1) // 2
        self._pairs = _sphere_pairs(self._chain.frames(np.zeros(joints)), self._limits.link_radius)
        self._names = [f"{end} limit of {j}" for end in ("lower", "upper") for j in profile.joints]
        if self._limits.workspace:
            points = ["elbow", *["wrist"] * (joints - self._elbow - 1), "tool"]
            self._names += [
                f"workspace: {point} at {end} {axis}"
                for end in ("min", "max")
                for point in points
                for axis in "xyz"
            ]
        self._names += ["self-collision"] * len(self._pairs)
        self._rounding = ROUNDING * (np.arange(len(self._names)) >= 2 * joints)
        self._probes = PROBE * np.eye(joints + 1, joints, -1)
        # Most of the work of a `step`, which can be done before the wish is known.
        self.look = Remembered(self._survey)

    def clearances(self, q: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For poses (n, joints): the room left before each limit (n, limits), and the tools."""
        points = self._chain.frames(q)[:, :, :3, 3]
        parts = [q - self._chain.lower, self._chain.upper - q]
        if box := self._limits.workspace:
            guarded = points[:, self._elbow :]
            parts += [
                (guarded - box.min).reshape(len(q), -1),
                (box.max - guarded).reshape(len(q), -1),
            ]
        apart = np.sqrt(np.square(self._pairs @ points) @ np.ones(3))
        parts.append(apart - 2 * self._limits.link_radius)
        return np.minimum(np.concatenate(parts, axis=1), 1e3), points[:, -1]

    def step(self, q: np.ndarray, wanted: np.ndarray, dt: float, scale: float = 1.0) -> np.ndarray:
        """The velocity (joints,) to send for the next `dt` s, with the arm at `q`."""
        around, wanted = self.look(q), wanted / max(1.0, peak(wanted / self.speed))
        share, self.reason = self._allowed(around, wanted)
        wanted = wanted * (share * scale)
        change = wanted - self.velocity
        excess = peak(change) / (self._limits.acceleration * dt)
        if excess <= 1:
            self.velocity = wanted
        else:
            # The ramp is a mix of two directions, which needs a check of its own. Braking for a
            # limit may be harder than the acceleration limit.
            ramped = self.velocity + change / excess
            self.velocity = ramped * self._allowed(around, ramped)[0]
        return self.velocity

    def passed(self, q: np.ndarray) -> str:
        """The limit that the pose `q` is furthest past, or "" if it is within them all."""
        room = self.clearances(q[None])[0][0]
        return self._names[room.argmin()] if room.min() < 0 else ""

    def halt(self) -> None:
        self.velocity, self.reason = np.zeros_like(self.velocity), ""

    def _survey(self, q: np.ndarray) -> Surroundings:
        room, tool = self.clearances(q + self._probes)
        closing, moving = (room[0] - room[1:]).T / PROBE, (tool[1:] - tool[0]).T / PROBE
        # Past a limit there is no room, and only motion that comes back is left.
        return Surroundings(np.maximum(room[0], NONE) / BRAKING_TIME, closing, moving)

    def _allowed(self, around: Surroundings, velocity: np.ndarray) -> tuple[float, str]:
        """The share of `velocity` that may be sent, and the limit that all but stops it."""
        tool_speed = math.hypot(*around.tool.dot(velocity).tolist())
        closing = around.closing.dot(velocity) - (self._rounding * tool_speed + CREEP)
        tightest = (closing / around.allowed).argmax()
        allowed, speed = around.allowed.item(tightest), closing.item(tightest)
        room = (allowed - NONE / BRAKING_TIME) / (speed + CREEP) if speed > 0 else 1.0
        share = min(1.0, room, self._limits.tool_speed / max(tool_speed, 1e-9))
        return share, self._names[tightest] if room < 0.1 else ""


def peak(values: np.ndarray) -> float:
    """The largest magnitude among a few values, sooner than numpy gives it."""
    return max(map(abs, values.tolist()), default=0.0)


def _sphere_pairs(frames: np.ndarray, radius: float) -> np.ndarray:
    """Weights (pairs, joints + 1) that turn joint origins into vectors between spheres on the arm.

    Neighbours along the arm always touch, so only spheres six radii apart along it are paired.
    """
    lengths = [np.linalg.norm(b - a) for a, b in pairwise([np.zeros(3), *frames[:, :3, 3]])]
    knots = np.concatenate([[0.0], np.cumsum(lengths)])
    places = np.linspace(0, knots[-1], min(int(knots[-1] / radius), 40) + 2)
    weights = np.array([np.interp(places, knots, row) for row in np.eye(len(knots))]).T
    first, second = np.nonzero(places[None] - places[:, None] > 6 * radius)
    return (weights[second] - weights[first])[:, 1:]  # the base, at zero, adds nothing
