"""A text DQN, and the two losses through which a critic guides it."""

import copy
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from promptdt_ros.planning.network import QNetwork, collate
from promptdt_ros.planning.replay import Replay, Step
from promptdt_ros.planning.world import Situation
from promptdt_ros.settings import Settings

Advice = Mapping[Situation, np.ndarray]


class ViasSettings(Settings):
    """Counts of steps are environment steps."""

    steps: int = Field(30_000, ge=1, le=10**7, description="The most steps, warm-up included.")
    warmup_steps: int = Field(
        60, ge=0, description="Steps that collect situations to pre-train on."
    )
    warmup_updates: int = Field(300, ge=0, description="Pre-training updates.")
    shaping: float = Field(3.0, ge=0, description="The shaping term's first weight.")
    shaping_steps: int = Field(4000, ge=1, description="Steps until that weight is zero.")
    trust: float = Field(0.1, ge=0, le=1, description="What each try of an action leaves of it.")
    value_scale: float = Field(0.3, gt=0, description="The return of the critic's best action.")
    epsilon: float = Field(0.25, ge=0, le=1, description="The first share of random actions.")
    epsilon_end: float = Field(0.15, ge=0, le=1, description="The last share of random actions.")
    epsilon_steps: int = Field(1000, ge=1, description="Steps from the first share to the last.")
    discount: float = Field(0.8, gt=0, lt=1)
    learning_rate: float = Field(2e-3, gt=0)
    batch: int = Field(32, ge=1)
    width: int = Field(64, ge=1)
    target_updates: int = Field(5, ge=1, description="Updates between target network copies.")
    eager_steps: int = Field(3000, ge=0, description="Steps with an update each; then 1 in 4.")
    check_steps: int = Field(25, ge=1, description="Steps between checks of the greedy policy.")
    patience: int = Field(8, ge=1, description="Perfect checks in a row that end the training.")

    def epsilon_at(self, step: int) -> float:
        return float(np.interp(step, [0, self.epsilon_steps], [self.epsilon, self.epsilon_end]))

    def shaping_at(self, step: int) -> float:
        return self.shaping * max(0.0, 1 - step / self.shaping_steps) ** 2


class Agent:
    def __init__(self, settings: ViasSettings, seed: int) -> None:
        self.settings = settings
        self.rng = np.random.default_rng(seed)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.network = QNetwork(settings.width)
        self.target = copy.deepcopy(self.network).requires_grad_(False)
        self.optimiser = torch.optim.Adam(
            self.network.parameters(), settings.learning_rate, fused=True
        )
        self.replay = Replay(settings.steps, self.rng)
        self.tries: dict[Situation, np.ndarray] = {}
        self.updates = 0

    @torch.no_grad()
    def values(self, situation: Situation) -> np.ndarray:
        """The Q-value of each possible action."""
        return self.network(*collate([situation]))[0].numpy()

    def best(self, situation: Situation) -> int:
        return int(self.values(situation).argmax())

    def remember(self, step: Step) -> None:
        self.replay.add(step)
        tries = self.tries.setdefault(step.situation, np.zeros(len(step.situation.actions)))
        tries[step.action] += 1

    def pretrain(self, advice: Advice) -> None:
        """Value initialisation: regress Q on the critic's values."""
        situations = list(advice)
        batch = collate(situations)
        for _ in range(self.settings.warmup_updates):
            self._descend(self._gaps(self.network(*batch), situations, advice).mean())
        self.target.load_state_dict(self.network.state_dict())

    def update(self, advice: Advice, shaping: float) -> None:
        """One step on the TD error plus `shaping` times the disagreement with the critic."""
        indices, weights = self.replay.sample(self.settings.batch)
        steps = [self.replay.steps[index] for index in indices]
        situations = [step.situation for step in steps]
        values = self.network(*collate(situations))
        taken = values.gather(1, torch.tensor([[step.action] for step in steps]))[:, 0]
        errors = taken - self._td_targets(steps)
        loss = (torch.from_numpy(weights).float() * errors**2).mean()
        if shaping:
            tries = np.concatenate([self.tries[situation] for situation in situations])
            trust = torch.from_numpy(shaping * self.settings.trust**tries).float()
            loss = loss + (trust * self._gaps(values, situations, advice)).mean()
        self._descend(loss)
        self.replay.update(indices, errors.detach().numpy())
        self.updates += 1
        if self.updates % self.settings.target_updates == 0:
            self.target.load_state_dict(self.network.state_dict())

    def _td_targets(self, steps: Sequence[Step]) -> Tensor:
        outcomes = [step.outcome for step in steps]
        ahead = self.target(*collate([outcome.situation for outcome in outcomes])).amax(1)
        rewards, ended = torch.tensor([[o.reward, float(o.done)] for o in outcomes]).T
        return rewards + self.settings.discount * (1 - ended) * ahead

    def _gaps(self, values: Tensor, situations: Sequence[Situation], advice: Advice) -> Tensor:
        """The mean squared gap to the critic over every possible action, tried or not."""
        wanted = torch.from_numpy(np.concatenate([advice[s] for s in situations])).float()
        return (values[values > -torch.inf] - self.settings.value_scale * wanted) ** 2

    def _descend(self, loss: Tensor) -> None:
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
