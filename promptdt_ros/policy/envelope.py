"""Where a model has been trained. Outside that, its motion is a guess, and it is not let run."""

from typing import Self

import numpy as np

from promptdt_ros.data.dataset import Dataset
from promptdt_ros.data.episode import Episode
from promptdt_ros.data.keyframes import press_steps
from promptdt_ros.errors import MismatchError
from promptdt_ros.robot.commands import shortest_way
from promptdt_ros.robot.profile import Profile
from promptdt_ros.settings import Settings

TOOL_MARGIN = 0.03  # m
JOINT_MARGIN = 0.15  # rad
TOOL_AXES = [f"the tool's {axis}" for axis in "xyz"]


class Span(Settings):
    centre: tuple[float, ...]
    reach: tuple[float, ...]

    @classmethod
    def of(cls, points: np.ndarray, margin: float) -> Self:
        low, high = points.min(axis=0), points.max(axis=0)
        return cls(centre=tuple((low + high) / 2), reach=tuple((high - low) / 2 + margin))

    def check(self, offsets: np.ndarray, names: list[str], what: str) -> None:
        for name, offset, centre, reach in zip(names, offsets, self.centre, self.reach):
            if abs(offset) > reach:
                raise MismatchError(
                    f"{what} is outside what the model was trained for: {name} is "
                    f"{centre + offset:.2f}, not {centre - reach:.2f} to {centre + reach:.2f}"
                )


class Envelope(Settings):
    """The ranges that the training episodes cover, of what the model observes."""

    joints: Span | None = None
    tool: Span | None = None
    goals: Span | None = None  # where the tool presses or, with no press, ends up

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
            paths = [profile.chain.tool(episode.obs["joint_pos"]) for episode in dataset.episodes]
            goals = [_goals(episode, profile) for episode in dataset.episodes]
            spans["tool"] = Span.of(np.concatenate(paths), TOOL_MARGIN)
            spans["goals"] = Span.of(np.concatenate(goals), TOOL_MARGIN)
        return cls(**spans)

    def check_demo(self, demo: Episode, profile: Profile) -> None:
        if self.goals:
            what = "a press of the demo" if press_steps(demo, profile) else "the demo's end"
            for goal in _goals(demo, profile):
                self.goals.check(goal - self.goals.centre, TOOL_AXES, what)

    def check_start(self, q: np.ndarray, profile: Profile) -> None:
        if self.tool:
            self.tool.check(profile.chain.tool(q) - self.tool.centre, TOOL_AXES, "the start pose")
        if self.joints:
            offsets = shortest_way(profile, np.array(self.joints.centre), q)
            self.joints.check(offsets, list(profile.joints), "the start pose")


def _goals(episode: Episode, profile: Profile) -> np.ndarray:
    return profile.chain.tool(episode.obs["joint_pos"][press_steps(episode, profile) or [-1]])
