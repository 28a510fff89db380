"""Figures that describe episodes, a dataset or a bag."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from promptdt_ros.data.bags.options import Notes, Options
from promptdt_ros.data.bags.reader import Bag
from promptdt_ros.data.bags.survey import survey
from promptdt_ros.data.bags.topics import recorded_profile
from promptdt_ros.data.dataset import Dataset
from promptdt_ros.data.episode import Episode
from promptdt_ros.data.keyframes import path_of, press_steps, travelled
from promptdt_ros.data.sources import read_source
from promptdt_ros.errors import PromptDTError
from promptdt_ros.robot.profile import Profile

USUAL_RATE = 20  # Hz, for a bag with no profile


def describe_dataset(dataset: Dataset) -> dict[str, Any]:
    profile, episodes = dataset.profile, dataset.episodes or dataset.prompts
    found: dict[str, Any] = {"source": dataset.source} if dataset.source else {}
    if profile:
        found |= {"robot": profile.name, "rate_hz": profile.rate_hz, "joints": list(profile.joints)}
    found |= {"episodes": len(dataset.episodes), "prompts": len(dataset.prompts)}
    found["steps"] = sum(map(len, episodes))
    if len(episodes) == 1 and profile:
        found |= describe_demo(episodes[0], profile)
    by_task = defaultdict(list)
    for episode in episodes:
        by_task[episode.task or "(no name)"].append(episode)
    shapes = {key: list(shape) for key, shape in episodes[0].shapes.items()} if episodes else {}
    return found | {"shapes": shapes, "tasks": {n: _task(group) for n, group in by_task.items()}}


def describe_demo(demo: Episode, profile: Profile) -> dict[str, Any]:
    found: dict[str, Any] = {"seconds": len(demo) / profile.rate_hz}
    if profile.kinematics and profile.kinematics.links:
        found["path_m"] = float(travelled(path_of(demo, profile))[-1])
        if profile.observation.presses:
            found["presses"] = len(press_steps(demo, profile))
    return found | ({"description": demo.description} if demo.description else {})


def describe_bag(bag: Bag, profile: Profile | None) -> tuple[dict[str, Any], Dataset]:
    """The topics, and the episodes that `convert` would make. With no profile, of every joint."""
    found, notes, episodes = survey(bag), Notes(), []
    states = [
        (topic, about["joints"]) for topic, about in found["topics"].items() if about.get("joints")
    ]
    try:
        if not (profile := profile or recorded_profile(bag)) and states:
            values = {"name": "unnamed", "rate_hz": USUAL_RATE, "joint_states": states[0][0]}
            profile = Profile.parse(values | {"joints": states[0][1]}, bag.path)
        if profile:
            episodes = [made.episode for made in read_source(bag, profile, Options(), notes)]
            found["converted"] = describe_dataset(Dataset(episodes, profile))
    except PromptDTError as error:
        notes.add(str(error))
    return found | {"notes": notes.lines()}, Dataset(episodes, profile)


def _task(episodes: Sequence[Episode]) -> dict[str, Any]:
    found: dict[str, Any] = {"episodes": len(episodes)}
    if returns := [episode.rewards.sum() for episode in episodes if episode.rewards is not None]:
        found["mean_return"] = float(np.mean(returns))
    if flags := [episode.success for episode in episodes if episode.success is not None]:
        found["success_rate"] = float(np.mean(flags))
    return found
