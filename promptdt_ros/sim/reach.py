"""Reach: Meta-World's Sawyer goes to a point. The reward and the success flag are Meta-World's."""

import numpy as np

from promptdt_ros.robot.loading import load_profile
from promptdt_ros.robot.profile import Profile
from promptdt_ros.sim.meta_world import move_goal
from promptdt_ros.sim.sawyer import HAND_ABOVE_TOOL, SawyerEnv, draw_goal
from promptdt_ros.sim.tasks import Feedback, Goal, Split, parse_point

LOW, HIGH = np.array([-0.18, 0.5, 0.04]), np.array([0.18, 0.92, 0.36])  # training goals
REWARD_PERIOD = 0.05  # s in which Meta-World's reward for a state is earned once


class ReachEnv(SawyerEnv):
    """A task is the goal, as `x,y,z`."""

    def __init__(
        self, profile: Profile | None = None, task: str = "", render_mode: str | None = None
    ) -> None:
        profile = profile or load_profile("sawyer_sim")
        super().__init__("reach", profile, task, render_mode)
        self._judged_at = 0.0

    def draw_task(self, rng: np.random.Generator, split: Split) -> str:
        space = self._world.goal_space
        low, high = (space.low, space.high) if split == "test" else (LOW, HIGH)
        return draw_goal(rng, low, high, split)

    def draw_start(self, rng: np.random.Generator) -> np.ndarray | None:
        """Also anywhere that an earlier run may have left the arm."""
        if rng.random() < 0.5:
            return None
        self._settle(rng.uniform(LOW, HIGH) + HAND_ABOVE_TOOL)
        return self.joint_pos

    def feedback(self) -> Feedback:
        if not self.goals:
            return Feedback(0.0, False, False)
        reward, info = self._world.evaluate_state(np.zeros(39), np.zeros(4, np.float32))
        elapsed, self._judged_at = self.data.time - self._judged_at, self.data.time
        return Feedback(float(reward) * elapsed / REWARD_PERIOD, False, bool(info["success"]))

    def _begin(self, start: np.ndarray | None) -> None:
        self.goals = [Goal(parse_point(self.task, 3), press=False)] if self.task else []
        move_goal(self._world, self.goals[0].point if self.goals else np.array([0, 0, -1.0]))
        self._put_arm(start)
        self._judged_at = self.data.time
