"""A scripted expert: it knows the goals, and is a smooth function of what a policy can see."""

import numpy as np

from promptdt_ros.robot.commands import velocity_to_action
from promptdt_ros.robot.grip import GripWatch
from promptdt_ros.robot.observation import NOTHING, PressCounter, Sensed
from promptdt_ros.robot.profile import Profile
from promptdt_ros.robot.transforms import frame_of
from promptdt_ros.sim.tasks import Goal

GAIN, TURN_GAIN = 3.5, 2.5  # 1/s
SPEED, TURN_SPEED = 0.2, 0.7  # m/s, rad/s
HOVER, DEPTH = 0.03, 0.016  # m above and below a key's top to aim for
ARRIVED = 0.008  # m
LIFT = 0.06  # m at which an object is carried, and the open hand crosses it
DOWN = np.array([0.0, 0.0, -1.0])


def ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)


class Expert:
    def __init__(self, profile: Profile, goals: list[Goal]) -> None:
        self._profile, self._goals = profile, goals
        self._presses = profile.observation.presses and PressCounter(profile.observation.presses)
        self._fingers = GripWatch(profile) if profile.grips else None
        self._grip, self._placed, self.finished = 0, False, False

    def __call__(self, joint_pos: np.ndarray, sensed: Sensed = NOTHING) -> np.ndarray:
        """The action at `joint_pos`. Zero once `finished`."""
        pose = self._profile.chain.pose(joint_pos)
        if self._presses:
            self._presses.update(self._presses.heights(pose.frames[-1:])[0])
        # Point the tool down, and leave its spin about that axis alone unless it is to grasp.
        turn = np.cross(pose.rotation[:, 2], DOWN) * (self._profile.action != "tool_velocity")
        if self._goals[0].grip:
            turn[2] = _squaring(pose.rotation, sensed) * (self._profile.action == "tool_twist")
            way = self._carry(pose.tool, sensed)
            turn[2] *= self._grip < 0 and not self._placed
        else:
            way = self._press(pose.tool) if self._goals[0].press else self._reach(pose.tool)
        if self.finished:
            return np.zeros(self._profile.action_size)
        twist = np.concatenate([_capped(GAIN * way, SPEED), _capped(TURN_GAIN * turn, TURN_SPEED)])
        velocity = pose.joint_velocity(twist)
        velocity /= max(1.0, np.max(np.abs(velocity) / self._profile.chain.speed))
        return velocity_to_action(self._profile, joint_pos, velocity, self._grip)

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

    def _carry(self, tool: np.ndarray, sensed: Sensed) -> np.ndarray:
        """The last goal is where the object's middle should rest."""
        fingers, puck, goal = self._fingers, sensed["object_pose"][:3], self._goals[-1].point
        assert fingers
        fingers.update(sensed["gripper_pos"].item())
        off, apart = (float(np.linalg.norm((puck - other)[:2])) for other in (goal, tool))
        held = fingers.closed and apart < 0.025 and abs(tool[2] - puck[2]) < 0.025
        self._placed = off < (0.008 if held else 0.02) and abs(puck[2] - goal[2]) < (
            0.004 if held else 0.01
        )
        if self._placed:
            self._grip, height = -1, tool[2] - puck[2]
            self.finished |= not fingers.closed and height > 0.8 * LIFT
            return np.array([0, 0, 0 if fingers.closed or fingers.moving else 1.3 * LIFT - height])
        if held:
            self._grip = 1
            return np.zeros(3) if fingers.moving else _funnel(goal - puck, 0.006)
        self._grip = 1 if apart < 0.009 and abs(tool[2] - puck[2]) < 0.009 else -1
        return _funnel(puck - tool, 0.002)


def _squaring(tool: np.ndarray, sensed: Sensed) -> float:
    """rad about z that bring a tool (3, 3) square to the nearest faces of the object."""
    faces = frame_of(sensed["object_pose"])
    angle = np.arctan2(faces[1, 0], faces[0, 0]) - np.arctan2(tool[1, 0], tool[0, 0])
    return float((angle + np.pi / 4) % (np.pi / 2) - np.pi / 4)


def fumbled(wanted: np.ndarray, last: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Gripper commands that are late, so that copying the last one does not pay, or plain wrong."""
    chance = rng.random(np.shape(wanted))
    return np.where(chance < 0.003, -wanted, np.where(chance < 0.4, wanted, last))


def _funnel(way: np.ndarray, depth: float) -> np.ndarray:
    """`way` (3,) to a place on the table, by going up, across and down to `depth` below it."""
    off = float(np.linalg.norm(way[:2]))
    clear = max(ramp(-way[2], 0.025, 0.045), 1 - ramp(off, 0.015, 0.03))
    return np.array([*way[:2] * clear, way[2] - depth + (depth + LIFT) * ramp(off, 0.008, 0.035)])


def _capped(vector: np.ndarray, length: float) -> np.ndarray:
    return vector / max(1.0, float(np.linalg.norm(vector)) / length)
