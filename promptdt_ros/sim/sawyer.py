"""Meta-World's Sawyer at its table. Its hand follows a mocap body, so it takes tool velocities."""

import mujoco
import numpy as np

from promptdt_ros.robot.profile import Profile
from promptdt_ros.sim.base import ArmEnv
from promptdt_ros.sim.meta_world import make_world, move_puck, reset_to_goal
from promptdt_ros.sim.tasks import Split, format_point

CELL = 0.05  # m: test and training goals lie in alternate cells of this size
START_SPREAD = 0.08  # m around Meta-World's own start, which never varies
HAND_ABOVE_TOOL = np.array([0, 0, 0.045])


def draw_goal(rng: np.random.Generator, low: np.ndarray, high: np.ndarray, split: Split) -> str:
    while True:
        point = rng.uniform(low, high)
        if np.floor(point.round(4) / CELL).sum() % 2 == (split == "test"):
            return format_point(point)


class SawyerEnv(ArmEnv):
    camera = "corner"

    def __init__(self, family: str, profile: Profile, task: str, render_mode: str | None) -> None:
        """`family` names one of Meta-World's environments that has a puck and a goal."""
        super().__init__(profile, task, render_mode)
        self._world = world = make_world(family)
        self.model, self.data = world.model, world.data
        reset_to_goal(world, [0.0, 0.85, 0.2])  # any will do: each task sets its own
        move_puck(world, np.array([0.45, 0.45, 0.02]))  # out of the way
        self._rest = self.data.qpos.copy()

    def grip(self, position: float) -> None:
        # The fingers' actuators take -1 (open) to 1 (closed).
        closing = 2 * position / self.model.joint("r_close").range[1] - 1
        self.data.ctrl[:] = closing, -closing

    def _control(self, action: np.ndarray, steps: int) -> None:
        for _ in range(steps):
            moved = self.data.mocap_pos[0] + action * self.model.opt.timestep
            self.data.mocap_pos[0] = moved.clip(self._world.mocap_low, self._world.mocap_high)
            mujoco.mj_step(self.model, self.data)

    def _put_arm(self, start: np.ndarray | None) -> None:
        spread = self.np_random.uniform(-START_SPREAD, START_SPREAD, 3)
        self._settle(self._world.hand_init_pos + spread, start)

    def _settle(self, hand: np.ndarray, start: np.ndarray | None = None) -> None:
        """Put the arm at joint positions `start`, or else pull its hand to `hand`."""
        mujoco.mj_resetData(self.model, self.data)
        self.data.qpos[:] = self._rest
        if start is not None:
            self.data.qpos[:7] = start
            mujoco.mj_kinematics(self.model, self.data)
            hand = self.data.body("hand").xpos.copy()
        self.data.mocap_pos[0], self.data.mocap_quat[0] = hand, [1, 0, 1, 0]
        self.grip(0.0)
        mujoco.mj_step(self.model, self.data, 160 if start is None else 20)
