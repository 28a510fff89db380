"""Pick-and-place: Meta-World's Sawyer puts a puck down on a spot of its table."""

import mujoco
import numpy as np

from promptdt_ros.robot.loading import load_profile
from promptdt_ros.robot.profile import Profile
from promptdt_ros.sim.sawyer import HAND_ABOVE_TOOL, SawyerEnv, draw_goal
from promptdt_ros.sim.tasks import Feedback, Goal, Split, parse_point, put_down

LOW, HIGH = np.array([-0.2, 0.52]), np.array([0.2, 0.82])  # where the puck starts, and goals lie
RESTING = 0.02  # m: the height of the puck's middle on the table
TOLERANCE = 0.025  # m across the table
APART = 0.08  # m at least between the puck's start and the goal


class PickPlaceEnv(SawyerEnv):
    """A task is the goal, as `x,y`. The puck starts anywhere."""

    object_body = "obj"

    def __init__(
        self, profile: Profile | None = None, task: str = "", render_mode: str | None = None
    ) -> None:
        profile = profile or load_profile("sawyer_pick_sim")
        super().__init__("pick-place", profile, task, render_mode)
        self._paid = False

    def draw_task(self, rng: np.random.Generator, split: Split) -> str:
        return draw_goal(rng, LOW, HIGH, split)

    def draw_start(self, rng: np.random.Generator) -> np.ndarray | None:
        """Also anywhere that an earlier run may have left the arm."""
        if rng.random() < 0.5:
            return None
        self._settle(rng.uniform([*LOW, 0.055], [*HIGH, 0.25]) + HAND_ABOVE_TOOL)
        return self.joint_pos

    def place_object(self, pose: np.ndarray) -> None:
        puck = self.data.joint("objjoint")
        puck.qpos, puck.qvel = [*pose[:2], max(pose[2], RESTING), 1, 0, 0, 0], 0
        mujoco.mj_kinematics(self.model, self.data)

    def feedback(self) -> Feedback:
        """Success is the puck standing on the goal, with the hand lifted off it."""
        if not self.goals:
            return Feedback(0.0, False, False)
        puck, tool = self.data.body(self.object_body).xpos, self.profile.chain.tool(self.joint_pos)
        success = put_down(puck, self.goals[1].point, tool, TOLERANCE)
        first, self._paid = success and not self._paid, success
        return Feedback(float(first), first, success)

    def _begin(self, start: np.ndarray | None) -> None:
        self._put_arm(start)
        goal = np.append(parse_point(self.task, 2), RESTING) if self.task else -np.ones(3)
        puck = goal
        while np.linalg.norm(puck - goal) < APART:
            puck = np.append(self.np_random.uniform(LOW, HIGH), RESTING)
        self.goals = [Goal(puck, False, grip=1), Goal(goal, False, grip=-1)] if self.task else []
        self.model.site("goal").pos, self._paid = goal, False
        self.place_object(puck)
