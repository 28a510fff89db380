"""Stacking: an arm puts the red block on the blue one. Only its sensors say where they are."""

import mujoco
import numpy as np

from promptdt_ros.errors import SettingsError
from promptdt_ros.robot.loading import load_profile
from promptdt_ros.robot.profile import Profile
from promptdt_ros.robot.transforms import frame, rotation
from promptdt_ros.sim.base import Obs
from promptdt_ros.sim.chain import ChainEnv
from promptdt_ros.sim.tasks import Feedback, Goal, Split, put_down

SMALL, LARGE = np.full(3, 0.0175), np.array([0.025, 0.025, 0.02])  # half sizes in m
LOW, HIGH = np.array([0.38, -0.1]), np.array([0.52, 0.1])  # where the blocks stand
APART, YAW = 0.09, 0.5  # m at least between them, and rad that each is turned at most
START = np.array([0.45, 0.0, 0.18])  # m, of the tool
TOLERANCE = 0.02  # m off the blue block's middle
TASK = "stack"


class StackEnv(ChainEnv):
    """The one task is `stack`. It earns 1, and the way that hand and block make good, in 0.5 m."""

    prompted = False

    def __init__(
        self, profile: Profile | None = None, task: str = "", render_mode: str | None = None
    ) -> None:
        super().__init__(profile or load_profile("gen3_stack_sim"), task, render_mode)
        self._paid, self._left = False, 0.0

    def _furnish(self, spec: mujoco.MjSpec) -> None:
        spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
        for name, size, mass, colour in (
            ("red", SMALL, 0.04, [0.9, 0.1, 0.1]),
            ("blue", LARGE, 0.2, [0.1, 0.2, 0.9]),
        ):
            (block := spec.worldbody.add_body(name=name)).add_freejoint(name=name)
            block.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=size, mass=mass, rgba=[*colour, 1])
        # On the wrist, beside the fingers and tilted towards them.
        spec.body("tool").add_camera(
            name="sensor", pos=[0, 0.06, -0.07], quat=[0.208, -0.978, 0, 0], fovy=90
        )
        spec.worldbody.add_site(name="lidar", pos=[0.7, 0, 0.015], quat=[0, 0, 0, 1])

    def draw_task(self, rng: np.random.Generator, split: Split) -> str:
        return TASK

    @property
    def truth(self) -> Obs:
        red = self.data.joint("red").qpos
        self.goals[-1].point[:] = self._top()
        return self.sensed | {"object_pose": np.append(red[:3], np.roll(red[3:], -1))}

    def feedback(self) -> Feedback:
        if not self.goals:
            return Feedback(0.0, False, False)
        red, tool = self.data.joint("red").qpos[:3], self.data.body("tool").xpos
        success, before = put_down(red, self._top(), tool, TOLERANCE), self._left
        first, self._paid, self._left = (
            success and not self._paid,
            self._paid or success,
            self._way(),
        )
        return Feedback(first + 2 * (before - self._left), first, success)

    def _top(self) -> np.ndarray:
        return self.data.joint("blue").qpos[:3] + np.array([0, 0, LARGE[2] + SMALL[2]])

    def _way(self) -> float:
        """m that are left: from the hand to the red block, unless that is in place, and on."""
        red = self.data.joint("red").qpos[:3]
        fetch, carry = (
            np.linalg.norm(red - other) for other in (self.data.body("tool").xpos, self._top())
        )
        return float(2 * carry + fetch * (carry > TOLERANCE))

    def _begin(self, start: np.ndarray | None) -> None:
        if self.task not in ("", TASK):
            raise SettingsError(f"the only task here is '{TASK}', not '{self.task}'")
        rng, chain, home = self.np_random, self.profile.chain, self._poses.home
        turned = rotation(np.array([0, 0, rng.uniform(-0.2, 0.2)])) @ chain.pose(home).rotation
        drawn = chain.reach(home, frame(START + rng.uniform(-0.03, 0.03, 3), turned))
        self._put_arm(drawn if start is None else start)
        while np.linalg.norm(np.subtract(*(places := rng.uniform(LOW, HIGH, (2, 2))))) < APART:
            pass
        for name, size, place in zip(("red", "blue"), (SMALL, LARGE), places):
            half = rng.uniform(-YAW, YAW) / 2
            self.data.joint(name).qpos = [*place, size[2], np.cos(half), 0, 0, np.sin(half)]
        mujoco.mj_forward(self.model, self.data)
        red = self.data.joint("red").qpos[:3].copy()
        self.goals = (
            [Goal(red, False, grip=1), Goal(self._top(), False, grip=-1)] if self.task else []
        )
        self._paid, self._left = False, self._way()
