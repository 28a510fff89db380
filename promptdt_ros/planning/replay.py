"""Prioritised experience replay."""

from typing import NamedTuple

import numpy as np

from promptdt_ros.planning.world import Outcome, Situation

SHARPNESS = 0.6  # 0 would sample uniformly
CORRECTION = 0.4  # 1 would undo the sampling bias in full
FLOOR = 1e-3  # keeps a step that is well predicted from being forgotten


class Step(NamedTuple):
    situation: Situation
    action: int
    outcome: Outcome


class Replay:
    """Up to `capacity` steps, drawn more often the larger their last TD error was."""

    def __init__(self, capacity: int, rng: np.random.Generator) -> None:
        self.steps: list[Step] = []
        self.priorities = np.ones(capacity)  # 1 is the error of a reward that nobody expected
        self.rng = rng

    def add(self, step: Step) -> None:
        self.steps.append(step)

    def sample(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Indices into `steps` (count,), and their importance weights (count,), at most 1."""
        totals = self.priorities[: len(self.steps)].cumsum()
        indices = totals.searchsorted(self.rng.uniform(0, totals[-1], count))
        weights = self.priorities[indices] ** -CORRECTION
        return indices, weights / weights.max()

    def update(self, indices: np.ndarray, errors: np.ndarray) -> None:
        self.priorities[indices] = (np.abs(errors) + FLOOR) ** SHARPNESS
