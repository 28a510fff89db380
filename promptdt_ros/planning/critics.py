"""Critics give each possible action a heuristic value from 0 to 1. Those here are the controls."""

import zlib
from collections.abc import Callable

import numpy as np

from promptdt_ros.planning.text import words
from promptdt_ros.planning.world import Situation

Critic = Callable[[Situation], np.ndarray]

FILLERS = {"a", "an", "and", "at", "in", "of", "on", "the", "to"}


def word_overlap(situation: Situation) -> np.ndarray:
    """Values an action by the words that it shares with the goal. It needs no model."""
    goal = situation.text.partition("Goal: ")[2]
    wanted = set(words(goal)) - FILLERS
    shared = np.array([len(wanted.intersection(words(action))) for action in situation.actions])
    return (1 + shared) / (1 + shared.max())


def flat(situation: Situation) -> np.ndarray:
    """Values every action alike: optimism with no knowledge."""
    return np.ones(len(situation.actions))


def shuffled(critic: Critic, seed: int) -> Critic:
    """A critic that is wrong, and consistently so: `critic`'s values, dealt to other actions."""

    def values(situation: Situation) -> np.ndarray:
        rng = np.random.default_rng([seed, zlib.crc32(situation.text.encode())])
        return rng.permutation(critic(situation))

    return values
