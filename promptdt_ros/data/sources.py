"""Episodes from whatever a user names: a bag, a folder of bags, or a dataset of any known kind."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from promptdt_ros.data.bags.episodes import BagEpisodes
from promptdt_ros.data.bags.messages import JOINT_STATE
from promptdt_ros.data.bags.options import Notes, Options
from promptdt_ros.data.bags.reader import Bag, find_bags
from promptdt_ros.data.bags.topics import no_joint_states, recorded_profile
from promptdt_ros.data.demos import adapted
from promptdt_ros.data.episode import Episode
from promptdt_ros.data.foreign import adopted, find_datasets, read_any
from promptdt_ros.errors import DataError, SettingsError
from promptdt_ros.robot.profile import Profile
from promptdt_ros.robot.signature import Signature

Source = Bag | Path


class Found(NamedTuple):
    episode: Episode
    profile: Profile | None
    id: str = ""  # the recorder's
    prompt: bool = False


def find_sources(path: Path) -> list[Source]:
    if not path.exists():
        raise DataError(f"{path}: no such file or folder")
    path = path.parent if path.name == "metadata.yaml" else path
    if not (found := find_bags(path) or find_datasets(path)):
        raise DataError(f"{path}: holds no bag (.mcap, .db3, .bag), Minari dataset or .pkl file")
    return list(found)


def read_source(
    source: Source,
    profile: Profile | None,
    options: Options,
    notes: Notes,
    on_file: Callable[[], None] = lambda: None,
) -> Iterator[Found]:
    """With no `profile`, the source's own is used."""
    if isinstance(source, Path):
        yield from _from_dataset(source, profile, options, notes)
        on_file()
        return
    if not (profile := profile or recorded_profile(source)):
        if all(channel.type != JOINT_STATE for channel in source.channels):
            raise no_joint_states(source)
        raise SettingsError(f"{source.path} holds no profile: name one with --robot")
    for episode, name in BagEpisodes(source, profile, options, notes).read(on_file):
        yield Found(episode, profile, name)


def _from_dataset(
    path: Path, profile: Profile | None, options: Options, notes: Notes
) -> Iterator[Found]:
    if options.ranged or options.split_rest or options.stamps or options.actions:
        raise SettingsError(f"{path} is no bag, so only --task, --key and --robot apply to it")
    dataset = read_any(path)
    if not (dataset.episodes or dataset.prompts):
        raise DataError(f"{path} holds no episodes")
    if (own := dataset.profile) and profile:
        Signature.of(own).check_arm(profile, str(path))
    for number, episode in enumerate([*dataset.episodes, *dataset.prompts]):
        if own:
            episode = adapted(episode, own, profile or own)
        else:
            episode = adopted(episode, profile, options, notes)
        episode = replace(episode, task=options.task or episode.task)
        yield Found(episode, profile or own, prompt=number >= len(dataset.episodes))
