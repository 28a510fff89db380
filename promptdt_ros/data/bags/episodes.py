"""A bag's episodes: by its markers, gaps and resets, and by rests if asked."""

from collections.abc import Callable, Iterator

import numpy as np

from promptdt_ros.data.bags.options import Notes, Options
from promptdt_ros.data.bags.reader import Bag
from promptdt_ros.data.bags.stretches import Marker, Stretches
from promptdt_ros.data.builder import COVERED, EpisodeBuilder
from promptdt_ros.data.episode import Episode
from promptdt_ros.data.splitting import between_jumps, between_rests
from promptdt_ros.errors import DataError
from promptdt_ros.robot.profile import Profile

SLOW = 0.75  # of the steps have a reading of their own, or the stream is called slow


class BagEpisodes:
    def __init__(self, bag: Bag, profile: Profile, options: Options, notes: Notes) -> None:
        self._bag, self._profile, self._options, self._notes = bag, profile, options, notes
        self._start = Marker("start")
        self._held: list[Episode] = []  # until their flag is known, and late rewards are added
        self._owed = 0.0  # reward from steps that are left out, with no episode before them
        self._made = 0

    def read(self, on_file: Callable[[], None] = lambda: None) -> Iterator[tuple[Episode, str]]:
        """Each episode, with the id that the recorder gave it, if any."""
        stretches = Stretches(self._bag, self._profile, self._options, self._notes)
        for item in stretches.read(on_file):
            if isinstance(item, Marker):
                yield from self._close(item if item.event == "stop" else None)
                self._start = item if item.event == "start" else Marker("start")
            else:
                self._cut(item)
            while not stretches.marked and len(self._held) > 1:
                yield self._held.pop(0), ""
        yield from self._close(None)
        for name, damage in self._bag.damage.items():
            self._notes.add("read as far as it is whole", f"{name} ({damage})")
        if not self._made:
            why = (
                "the arm never moves"
                if self._options.split_rest
                else "it has no two steps in a row"
            )
            notes = "".join(f"; {line}" for line in self._notes.lines())
            raise DataError(f"{self._bag.path}: no episode: {why}{notes}")
        if self._made == 1 and not stretches.marked:
            self._notes.add("no episode markers and no gap, so one episode; see --split-rest")

    def _close(self, stop: Marker | None) -> Iterator[tuple[Episode, str]]:
        if self._start.id and self._held and not stop:
            self._notes.add("never stopped, and kept as far as it goes", self._held[0].description)
        for episode in self._held:
            episode.success = stop.success if stop else episode.success
            yield episode, self._start.id
        self._held = []

    def _cut(self, builder: EpisodeBuilder) -> None:
        pieces, times, rest = [], builder.times, self._options.split_rest
        for steps in between_jumps(builder.joint_pos, times) if len(builder) else ():
            if steps.start:
                self._notes.add("split where the arm jumps", f"at {times[steps.start]:.2f} s")
            parts = (
                between_rests(builder.joint_pos, steps, self._profile, rest) if rest else [steps]
            )
            for part in parts[1:]:
                self._notes.add("split where the arm rests", f"until {times[part.start]:.2f} s")
            for part in parts:
                if part.stop - part.start > 1:
                    pieces.append(part)
                else:
                    self._notes.add("a lone step is left out", f"at {times[part.start]:.2f} s")
        rewards, done = builder.rewards(), 0
        for steps in pieces:
            self._pay(rewards, slice(done, steps.start))
            self._held.append(self._build(builder, steps, alone=len(pieces) == 1))
            done = steps.stop
        self._pay(rewards, slice(done, None))

    def _pay(self, rewards: np.ndarray | None, left_out: slice) -> None:
        """The reward of steps that are left out goes to the last step before them."""
        self._owed += 0.0 if rewards is None else rewards[left_out].sum()
        if self._owed and self._held:
            last = self._held[-1]
            last.rewards = np.zeros(len(last)) if last.rewards is None else last.rewards
            last.rewards[-1], self._owed = last.rewards[-1] + self._owed, 0.0

    def _build(self, builder: EpisodeBuilder, steps: slice, alone: bool) -> Episode:
        times, wanted = builder.times[steps], self._options.actions
        where = f"{self._bag.path.name} from {times[0]:.2f} s to {times[-1]:.2f} s"
        coverage = builder.coverage(steps)
        if wanted == "commands" and coverage <= COVERED:
            raise DataError(f"{where}: commands cover {coverage:.0%} of it; use --actions motion")
        motion = wanted == "motion" or coverage <= COVERED
        self._notes.add(f"actions come from {'motion' if motion else 'commands'}")
        if len(np.unique(times)) < SLOW * len(times):
            self._notes.add("joint states are slower than rate_hz, so steps repeat them")
        episode = builder.build(steps, motion)
        episode.task, episode.description = self._options.task or self._start.task, where
        episode.success = episode.success if alone else None
        self._made += 1
        return episode
