"""A scripted stand-in for a person who jogs the arm: slow, wobbly and hesitant."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from promptdt_ros.data.waypoints import HOLD
from promptdt_ros.robot.transforms import frame, way_between
from promptdt_ros.sim.tasks import Goal

PATIENCE = 30.0  # s on one move, after which a limit must be in the way
GRIP_TIME = 0.8  # s that the operator gives the gripper
TURN_SPEED = 0.4  # rad/s


@dataclass(frozen=True)
class Style:
    """The defaults are a person at a keyboard."""

    speed: float = 0.08  # m/s
    wobble: float = 0.25  # as a share of the speed
    pause: float = 0.4  # s, on average, between moves and now and then within one
    aim: float = 0.004  # m, standard deviation of where a press lands
    hover: float = 0.04  # m above the keys
    depth: float = 0.007  # m below their tops
    by_axis: bool = True  # one axis at a time, and not in a straight line
    detour: float = 0.3  # chance of heading for the wrong place first
    turn: float = 0.0  # rad/s of stray rotation
    lift: float = 0.04  # m above the last key at the end; 0 stays on it

    @classmethod
    def draw(cls, rng: np.random.Generator) -> Self:
        """Any way of moving, for training. Keyframes hide pace and pauses, so these are brisk."""
        return cls(
            speed=rng.uniform(0.15, 0.35),
            wobble=rng.uniform(0, 0.4),
            pause=0.0,
            aim=0.0,
            hover=rng.choice([rng.uniform(0.015, 0.05), rng.uniform(0.05, 0.15)], p=[0.75, 0.25]),
            depth=rng.uniform(0.002, 0.011),
            by_axis=rng.random() < 0.4,
            detour=rng.choice([0, 0.5]),
            turn=rng.choice([0, rng.uniform(0, 0.5)]),
            lift=rng.choice(
                [0, rng.uniform(0.01, 0.06), rng.uniform(0.06, 0.25)], p=[0.2, 0.6, 0.2]
            ),
        )


class Operator:
    """Call it `rate_hz` times a second with the tool's pose, until it returns None.

    `grip` is what it asks of the gripper meanwhile: 1 closed, -1 open, 0 nothing.
    """

    def __init__(
        self,
        goals: list[Goal],
        rate_hz: float,
        rng: np.random.Generator,
        style: Style | None = None,
    ) -> None:
        self._style, self._rng, self._rate = style or Style(), rng, rate_hz
        self._tool, self._drift = np.zeros(3), np.zeros(6)
        self._rotation = np.eye(3)
        self._wanted: np.ndarray | None = None  # the rotation to turn to
        self._script, self.grip = self._show(goals), 0

    def __call__(self, tool: np.ndarray, rotation: np.ndarray | None = None) -> np.ndarray | None:
        """The next twist (6,), in m/s and rad/s. Only goals with a rotation need the tool's."""
        self._tool, self._rotation = tool, self._rotation if rotation is None else rotation
        return next(self._script, None)

    def _show(self, goals: list[Goal]) -> Iterator[np.ndarray]:
        style, rng, up = self._style, self._rng, np.array([0.0, 0.0, 1.0])
        for goal in goals:
            if goal.rotation is not None or goal.grip:
                yield from self._visit(goal)
                continue
            spot = goal.point + np.append(rng.normal(0, style.aim, 2).clip(-0.008, 0.008), 0)
            above = spot + style.hover * up * goal.press
            if goal.press and self._tool[2] < above[2]:
                yield from self._move(np.append(self._tool[:2], above[2]), 0.004)
            if rng.random() < style.detour:
                yield from self._travel(above + rng.uniform([-0.06, -0.06, 0], 0.06), 0.015)
            yield from self._travel(above, 0.002)
            if goal.press:
                yield from self._move(spot - style.depth * up, 0.001, care=0.3)
        if goals[-1].press and goals[-1].rotation is None and style.lift:
            yield from self._move(spot + style.lift * up, 0.005, care=0.3)
            if rng.random() < style.detour:
                yield from self._move(self._tool + rng.uniform([-0.1, -0.1, 0.02], 0.1), 0.015)

    def _visit(self, goal: Goal) -> Iterator[np.ndarray]:
        """Hold still at a waypoint. For a press or a grip, go in and out along the tool."""
        self._wanted, acts = goal.rotation, goal.press or goal.grip
        out = np.array([0.0, 0.0, 1.0]) if goal.rotation is None else -goal.rotation[:, 2]
        outside = goal.point + out * self._style.hover * bool(acts)
        yield from self._travel(outside, 0.002)
        if not acts:
            yield from [np.zeros(6)] * round(1.3 * HOLD * self._rate)
            return
        yield from self._move(goal.point, 0.002, care=0.3)
        if goal.grip:
            self.grip = goal.grip
            yield from [np.zeros(6)] * round(GRIP_TIME * self._rate)
        yield from self._move(outside, 0.005, care=0.3)

    def _travel(self, target: np.ndarray, tolerance: float) -> Iterator[np.ndarray]:
        if self._style.by_axis:
            aim = self._tool.copy()
            for axis in self._rng.permutation(3):
                aim[axis] = target[axis]
                yield from self._move(aim, 0.01)
        yield from self._move(target, tolerance)

    def _move(
        self, target: np.ndarray, tolerance: float, care: float = 1.0
    ) -> Iterator[np.ndarray]:
        """`care` scales the wobble down."""
        style, rng = self._style, self._rng
        for _ in range(int(PATIENCE * self._rate)):
            way, turn = target - self._tool, self._turn()
            distance = max(float(np.linalg.norm(way)), 1e-9)
            if distance < tolerance and np.linalg.norm(turn) < 10 * tolerance:
                break
            if style.pause and rng.random() < 0.25 / self._rate:
                yield from self._wait()
                continue
            speed = min(style.speed, 0.01 + distance * (3 + 20 * style.speed))
            self._drift = 0.9 * self._drift + 0.44 * rng.standard_normal(6)
            stray = self._drift * care * speed
            linear = way * speed / distance + style.wobble * stray[:3].clip(-speed, speed)
            turn = 3 * turn / max(1.0, 3 * float(np.linalg.norm(turn)) / TURN_SPEED)
            yield np.concatenate([linear, turn + style.turn * stray[3:] / style.speed])
        yield from self._wait()

    def _turn(self) -> np.ndarray:
        if self._wanted is None:
            return np.zeros(3)
        return way_between(frame(self._tool, self._rotation), frame(self._tool, self._wanted))[3:]

    def _wait(self) -> Iterator[np.ndarray]:
        for _ in range(round(self._rng.exponential(self._style.pause) * self._rate)):
            yield np.zeros(6)
