"""Waypoints: any arm meets tool poses in order, and presses or grips at some of them."""

import mujoco
import numpy as np

from promptdt_ros.errors import SettingsError
from promptdt_ros.robot.grip import GripWatch
from promptdt_ros.robot.links import Origin
from promptdt_ros.robot.loading import load_profile
from promptdt_ros.robot.profile import Profile
from promptdt_ros.robot.transforms import frame, way_between, within
from promptdt_ros.robot.urdf import origin_of
from promptdt_ros.sim.chain import ChainEnv
from promptdt_ros.sim.operator import Style
from promptdt_ros.sim.region import TRIES
from promptdt_ros.sim.tasks import Feedback, Goal, Split, format_point, parse_point

MET = 0.01, 10.0  # m and degrees
EVENTS = {"": 0, "press": 0, "close": 1, "open": -1}  # and what each asks of the gripper
COUNT = 3  # waypoints in a drawn task


class WaypointsEnv(ChainEnv):
    """A task is `x,y,z,roll,pitch,yaw` for each waypoint, with `;` between them. One may end in
    `:press`, `:close` or `:open`. Any other move of the gripper fails the task.
    """

    def __init__(
        self, profile: Profile | None = None, task: str = "", render_mode: str | None = None
    ) -> None:
        super().__init__(profile or load_profile("gen3_2f85_sim"), task, render_mode)
        self.restart_task()

    def draw_task(self, rng: np.random.Generator, split: Split) -> str:
        """The gripper closes and opens, and the other waypoint may be a press. There is no split:
        poses are continuous, and training draws from another stream.
        """
        events = [str(rng.choice(["", "press"])) for _ in range(COUNT)]
        if self.profile.grips:
            first, second = np.sort(rng.permutation(COUNT)[:2])
            events[first], events[second] = "close", "open"
        for _ in range(TRIES):
            q = self._poses.draw_joints(rng, COUNT)
            frames = self.profile.chain.frames(q)[:, -1]
            outside = frames @ frame(np.array([0, 0, -Style.hover]), np.eye(3))
            if self._poses.reach(q, outside)[1].all():
                break
        poses = [format_point(np.array([*at.xyz, *at.rpy])) for at in map(origin_of, frames)]
        return ";".join(f"{pose}:{event}".rstrip(":") for pose, event in zip(poses, events))

    def restart_task(self) -> None:
        self._met, self._failed = 0, False
        self._watch = GripWatch(self.profile) if self.profile.grips else None
        if self._watch:
            self._watch.update(self.gripper_pos)

    def feedback(self) -> Feedback:
        """Each waypoint earns 1."""
        moved = 0
        if fingers := self._watch:
            was = fingers.closed
            fingers.update(self.gripper_pos)
            moved = int(fingers.closed) - was
        met = False
        if self._met < len(self.goals) and not self._failed:
            goal, tool = self.goals[self._met], self.data.body("tool")
            assert goal.rotation is not None
            mujoco.mj_kinematics(self.model, self.data)
            way = way_between(
                frame(tool.xpos, tool.xmat.reshape(3, 3)), frame(goal.point, goal.rotation)
            )
            met = bool(within(way, *MET)) and moved == goal.grip
        self._met, self._failed = self._met + int(met), self._failed or (bool(moved) and not met)
        success = bool(self.goals) and self._met == len(self.goals) and not self._failed
        return Feedback(float(met), success or (self._failed and bool(self.goals)), success)

    def _begin(self, start: np.ndarray | None) -> None:
        self.goals = [self._goal(text) for text in self.task.split(";") if self.task]
        self._put_arm(self._poses.draw_joints(self.np_random, 1)[0] if start is None else start)
        self.restart_task()

    def _goal(self, text: str) -> Goal:
        numbers, _, event = text.partition(":")
        if event not in EVENTS or (EVENTS[event] and not self.profile.grips):
            raise SettingsError(f"a waypoint of '{self.profile.name}' cannot end in ':{event}'")
        pose = parse_point(numbers, 6)
        turn = Origin(rpy=tuple(pose[3:])).matrix()[:3, :3]
        return Goal(pose[:3], event == "press", EVENTS[event], turn)
