"""Value Initialization and Adaptive Shaping: warm a Q-network up on a critic, then train it."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from promptdt_ros.planning.agent import Agent, ViasSettings
from promptdt_ros.planning.critics import Critic
from promptdt_ros.planning.replay import Step
from promptdt_ros.planning.world import Chooser, Situation, World, completion, play


class Check(NamedTuple):
    """The greedy policy's completion after so many environment steps, warm-up included."""

    steps: int
    completion: float


class Learner:
    """With no critic this is plain DQN. The critic is asked only while its values are used."""

    def __init__(
        self, world: World, critic: Critic | None, settings: ViasSettings, seed: int
    ) -> None:
        self.world, self.critic, self.settings = world, critic, settings
        self.agent = Agent(settings, seed)
        self.advice: dict[Situation, np.ndarray] = {}
        self.steps = 0

    def train(self) -> Iterator[Check]:
        """Learn until the greedy policy is reliable, or the steps run out."""
        settings = self.settings
        if self.critic and settings.warmup_steps:
            self._warm_up()
        perfect = 0
        while True:
            check = Check(self.steps, completion(self.world, cache(self.agent.best)))
            yield check
            perfect = perfect + 1 if check.completion == 1 else 0
            if perfect >= settings.patience or self.steps >= settings.steps:
                return
            # Checks grow rarer with time. They use the world, so they come between episodes.
            due = self.steps + max(settings.check_steps, self.steps // 50)
            while self.steps < min(due, settings.steps):
                self._train_episode()

    def _warm_up(self) -> None:
        def follow_critic(situation: Situation) -> int:
            odds = self._ask(situation) ** 2 + 1e-6
            return int(self.agent.rng.choice(len(odds), p=odds / odds.sum()))

        limit = min(self.settings.warmup_steps, self.settings.steps)
        while self.steps < limit:
            for step in self._episode(follow_critic, limit):
                self.agent.remember(step)
        self.agent.pretrain(self.advice)

    def _train_episode(self) -> None:
        for step in self._episode(self._explore, self.settings.steps):
            self.agent.remember(step)
            shaping = self.settings.shaping_at(self.steps) if self.critic else 0.0
            if shaping:
                self._ask(step.situation)
            if self.steps <= self.settings.eager_steps or self.steps % 4 == 0:
                self.agent.update(self.advice, shaping)

    def _explore(self, situation: Situation) -> int:
        if self.agent.rng.random() < self.settings.epsilon_at(self.steps):
            return int(self.agent.rng.integers(len(situation.actions)))
        return self.agent.best(situation)

    def _episode(self, choose: Chooser, limit: int) -> Iterator[Step]:
        start = int(self.agent.rng.integers(self.world.starts))
        for step in islice(play(self.world, choose, start), limit - self.steps):
            self.steps += 1
            yield Step(*step)

    def _ask(self, situation: Situation) -> np.ndarray:
        assert self.critic
        if situation not in self.advice:
            self.advice[situation] = self.critic(situation)
        return self.advice[situation]
