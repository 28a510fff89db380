"""Datasets and demos on disk: HDF5 in RoboMimic's layout."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import h5py
import numpy as np

from promptdt_ros.data.episode import Episode
from promptdt_ros.errors import DataError
from promptdt_ros.files import atomic
from promptdt_ros.robot.profile import Profile

FORMAT_VERSION = 1


@dataclass
class Dataset:
    episodes: list[Episode]
    profile: Profile | None = None
    prompts: list[Episode] = field(default_factory=list)  # shown to a model, and never imitated
    source: str = ""  # how it was made


def write_dataset(path: Path, dataset: Dataset, replace: bool = False) -> None:
    """Write the whole file or nothing. Raises FileExistsError unless `replace` is set."""
    with atomic(path, replace) as scratch, h5py.File(scratch, "w") as file:
        episodes = [*dataset.episodes, *dataset.prompts]
        names = [f"demo_{number}" for number in range(len(episodes))]
        data = file.create_group("data")
        data.attrs.update(
            format_version=FORMAT_VERSION,
            total=sum(map(len, episodes)),
            env_args="{}",
            profile=dataset.profile.model_dump_json(exclude_none=True) if dataset.profile else "",
            source=dataset.source,
        )
        for name, episode in zip(names, episodes):
            write_episode(data.create_group(name), episode)
        file["mask/prompt"] = np.array(names[len(dataset.episodes) :], dtype="S")


def write_episode(group: h5py.Group, episode: Episode) -> None:
    steps = len(episode)
    group.attrs.update(
        num_samples=steps,
        task=episode.task,
        description=episode.description,
        has_rewards=episode.rewards is not None,
    )
    if episode.success is not None:
        group.attrs["success"] = episode.success
    arrays = {f"obs/{key}": values for key, values in episode.obs.items()} | {
        "actions": episode.actions,
        "rewards": np.zeros(steps) if episode.rewards is None else episode.rewards,
        "dones": np.uint8(
            np.arange(steps) == steps - 1 if episode.dones is None else episode.dones
        ),
        "labels": episode.labels,
    }
    for name, values in arrays.items():
        if values is not None:
            group[name] = values


def read_dataset(path: Path) -> Dataset:
    if not path.is_file():
        raise DataError(f"{path}: no such file")
    try:
        with h5py.File(path, "r") as file:
            data = file["data"]
            if (version := data.attrs.get("format_version", 0)) > FORMAT_VERSION:
                raise DataError(f"{path}: format {version} needs a newer promptdt_ros")
            stored = data.attrs.get("profile")
            profile = Profile.parse(json.loads(stored), path) if stored else None
            prompts = {name.decode() for name in file.get("mask/prompt", ())}

            def read(names: Iterable[str]) -> list[Episode]:
                ordered = sorted(names, key=lambda name: (len(name), name))
                return [_checked(_read_episode(data[n]), profile, f"{path}: {n}") for n in ordered]

            source = data.attrs.get("source", "")
            return Dataset(read(set(data) - prompts), profile, read(prompts), source)
    except (OSError, KeyError, ValueError, RuntimeError) as error:
        raise DataError(f"{path}: damaged, or not a dataset: {error}") from None


def _read_episode(group: h5py.Group) -> Episode:
    attrs = dict(group.attrs)
    arrays = {name: group[name][()] for name in ("rewards", "dones", "labels") if name in group}
    return Episode(
        obs={key: values[()] for key, values in group["obs"].items()},
        actions=group["actions"][()],
        rewards=arrays.get("rewards") if attrs.get("has_rewards", True) else None,
        dones=arrays["dones"].astype(bool) if "dones" in arrays else None,
        labels=arrays.get("labels"),
        task=attrs.get("task", ""),
        success=bool(attrs["success"]) if "success" in attrs else None,
        description=attrs.get("description", ""),
    )


def _checked(episode: Episode, profile: Profile | None, where: str) -> Episode:
    arrays = episode.obs | {"actions": episode.actions, "rewards": episode.rewards}
    for name, values in arrays.items():
        if values is not None and (len(values) != len(episode) or not len(values)):
            raise DataError(f"{where}: {name} has {len(values)} steps, actions {len(episode)}")
        if values is not None and not np.isfinite(values).all():
            raise DataError(f"{where}: {name} holds NaN or infinity")
    if profile and episode.obs["joint_pos"].shape[1:] != (len(profile.joints),):
        raise DataError(f"{where}: joint_pos does not have {len(profile.joints)} joints")
    return episode
