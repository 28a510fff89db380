"""Where a model has been trained. Outside that, its motion is a guess, and it is not let run."""

from typing import Self

import numpy as np

from promptdt_ros.data.dataset import Dataset
from promptdt_ros.data.episode import Episode
from promptdt_ros.data.keyframes import press_steps
from promptdt_ros.data.waypoints import goal_steps
from promptdt_ros.errors import MismatchError
from promptdt_ros.robot.commands import shortest_way
from promptdt_ros.robot.observation import NOTHING, Sensed
from promptdt_ros.robot.profile import Profile
from promptdt_ros.settings import Settings

TOOL_MARGIN = 0.03  # m
JOINT_MARGIN = 0.15  # rad
TURN_MARGIN = 0.1  # of a unit vector
TOOL_AXES = [f"the tool's {axis}" for axis in "xyz"]
OBJECT_AXES = [f"the object's {axis}" for axis in "xyz"]
TURN_AXES = [
    f"the tool is turned too far: {row} of its {axis} axis" for row in "xyz" for axis in "xyz"
]


class Span(Settings):
    centre: tuple[float, ...]
    reach: tuple[float, ...]

    @classmethod
    def of(cls, points: np.ndarray, margin: float) -> Self:
        low, high = points.min(axis=0), points.max(axis=0)
        return cls(centre=tuple((low + high) / 2), reach=tuple((high - low) / 2 + margin))

    def check(self, point: np.ndarray, names: list[str], what: str) -> None:
        for name, value, centre, reach in zip(names, point.ravel(), self.centre, self.reach):
            if abs(value - centre) > reach:
                raise MismatchError(
                    f"{what} is outside what the model was trained for: {name} is "
                    f"{value:.2f}, not {centre - reach:.2f} to {centre + reach:.2f}"
                )


class Envelope(Settings):
    """The ranges that the training episodes cover, of what the model observes."""

    joints: Span | None = None
    tool: Span | None = None
    goals: Span | None = None  # where the tool presses, has a waypoint or, with neither, ends up
    turns: Span | None = None  # the tool's rotation matrix
    object_starts: Span | None = None
    object_ends: Span | None = None

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        if not (profile := dataset.profile):
            return cls()
        q = np.concatenate([episode.obs["joint_pos"] for episode in dataset.episodes])
        spans = {}
        if "joint_pos" in profile.observed:
            middle = np.where(profile.continuous, np.angle(np.exp(1j * q).sum(axis=0)), 0)
            spans["joints"] = Span.of(middle + shortest_way(profile, middle, q), JOINT_MARGIN)
        if profile.kinematics:
            every_link = (profile.chain.frames(e.obs["joint_pos"]) for e in dataset.episodes)
            # Copied, since a view would keep every link's frame.
            tools = [frames[:, -1, :3].copy() for frames in every_link]
            goals = [t[_goals(e, profile), :, 3] for t, e in zip(tools, dataset.episodes)]
            every = np.concatenate(tools)
            spans["tool"] = Span.of(every[:, :, 3], TOOL_MARGIN)
            spans["goals"] = Span.of(np.concatenate(goals), TOOL_MARGIN)
        if "tool_rot" in profile.observed:
            spans["turns"] = Span.of(every[:, :, :3].reshape(-1, 9), TURN_MARGIN)
        if "object_pos" in profile.observed:
            places = np.array([e.obs["object_pose"][[0, -1], :3] for e in dataset.episodes])
            spans["object_starts"] = Span.of(places[:, 0], TOOL_MARGIN)
            spans["object_ends"] = Span.of(places[:, 1], TOOL_MARGIN)
        return cls(**spans)

    def check_demo(self, demo: Episode, profile: Profile) -> None:
        if self.object_ends:  # then only that is asked for
            self.object_ends.check(demo.obs["object_pose"][-1, :3], OBJECT_AXES, "the demo's end")
        elif self.goals:
            what = "a press of the demo" if press_steps(demo, profile) else "the demo's end"
            for q in demo.obs["joint_pos"][goal_steps(demo, profile)]:
                named = "a waypoint of the demo" if "stage" in profile.observed else what
                self._check_tool(self.goals, q, profile, named)

    def check_start(self, q: np.ndarray, profile: Profile, sensed: Sensed = NOTHING) -> None:
        if self.tool:
            self._check_tool(self.tool, q, profile, "the start pose")
        if self.joints:
            centre = np.array(self.joints.centre)
            nearest = centre + shortest_way(profile, centre, q)
            self.joints.check(nearest, list(profile.joints), "the start pose")
        if self.object_starts:
            self.object_starts.check(sensed["object_pose"][:3], OBJECT_AXES, "the object's place")

    def _check_tool(self, span: Span, q: np.ndarray, profile: Profile, what: str) -> None:
        tool = profile.chain.frames(q)[-1]
        span.check(tool[:3, 3], TOOL_AXES, what)
        if self.turns:
            self.turns.check(tool[:3, :3], TURN_AXES, what)


def _goals(episode: Episode, profile: Profile) -> np.ndarray | list[int]:
    """An expert's run says where its waypoints are."""
    if "stage" in episode.obs and episode.dones is not None:
        return episode.dones
    return goal_steps(episode, profile)
