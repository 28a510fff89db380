"""Reach: Meta-World's Sawyer goes to a point. The reward and the success flag are Meta-World's."""

import mujoco
import numpy as np
from metaworld.envs import SawyerReachEnvV3

from promptdt_ros.robot.loading import load_profile
from promptdt_ros.robot.profile import Profile
from promptdt_ros.sim.base import ArmEnv, Feedback, Goal, Split, format_point, parse_point

CELL = 0.05  # m: test and training goals lie in alternate cubes of this size
LOW, HIGH = np.array([-0.18, 0.5, 0.04]), np.array([0.18, 0.92, 0.36])  # training goals
START_SPREAD = 0.08  # m around Meta-World's own start, which never varies
REWARD_PERIOD = 0.05  # s in which Meta-World's reward for a state is earned once


class ReachEnv(ArmEnv):
    """A task is the goal, as `x,y,z`."""

    camera = "corner"

    def __init__(
        self, profile: Profile | None = None, task: str = "", render_mode: str | None = None
    ) -> None:
        super().__init__(profile or load_profile("sawyer_sim"), task, render_mode)
        self._world = world = SawyerReachEnvV3()
        self.model, self.data = world.model, world.data
        world._set_task_called = True
        world._last_rand_vec = np.array([0.0, 0.6, 0.02, 0.0, 0.85, 0.2])  # the puck, a goal
        world.reset()
        world._set_obj_xyz(np.array([0.45, 0.45, 0.02]))  # out of the way: it plays no part
        self._rest = self.data.qpos.copy()
        self._owed_time, self._judged_at = 0.0, 0.0

    def draw_task(self, rng: np.random.Generator, split: Split) -> str:
        space = self._world.goal_space
        while True:
            point = rng.uniform(*((space.low, space.high) if split == "test" else (LOW, HIGH)))
            if np.floor(point.round(4) / CELL).sum() % 2 == (split == "test"):
                return format_point(point)

    def draw_start(self, rng: np.random.Generator) -> np.ndarray | None:
        """Also anywhere that an earlier run may have left the arm."""
        if rng.random() < 0.5:
            return None
        self._settle(rng.uniform(LOW, HIGH) + np.array([0, 0, 0.045]))
        return self.joint_pos

    def drive(self, action: np.ndarray, seconds: float) -> None:
        steps, self._owed_time = divmod(self._owed_time + seconds + 1e-12, self.model.opt.timestep)
        for _ in range(int(steps)):
            moved = self.data.mocap_pos[0] + action * self.model.opt.timestep
            self.data.mocap_pos[0] = moved.clip(self._world.mocap_low, self._world.mocap_high)
            mujoco.mj_step(self.model, self.data)

    def grip(self, position: float) -> None:
        # The fingers' actuators take -1 (open) to 1 (closed).
        closing = 2 * position / self.model.joint("r_close").range[1] - 1
        self.data.ctrl[:] = closing, -closing

    def feedback(self) -> Feedback:
        if not self.goals:
            return Feedback(0.0, False, False)
        reward, info = self._world.evaluate_state(np.zeros(39), np.zeros(4, np.float32))
        elapsed, self._judged_at = self.data.time - self._judged_at, self.data.time
        return Feedback(float(reward) * elapsed / REWARD_PERIOD, False, bool(info["success"]))

    def _begin(self, start: np.ndarray | None) -> None:
        self.goals = [Goal(parse_point(self.task, 3), press=False)] if self.task else []
        self._world._target_pos = self.goals[0].point if self.goals else np.array([0, 0, -1.0])
        self.model.site("goal").pos = self._world._target_pos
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
        self._owed_time, self._judged_at = 0.0, self.data.time
