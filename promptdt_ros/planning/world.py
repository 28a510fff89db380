"""What VIAS needs of an environment: situations in words, and actions in words."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol


class Situation(NamedTuple):
    """An observation, which ends with 'Goal: ...', and the actions that are possible in it."""

    text: str
    actions: tuple[str, ...]


class Outcome(NamedTuple):
    """What an action led to. `done` is set by success or by a mistake that cannot be undone."""

    situation: Situation
    reward: float
    done: bool
    success: bool


class Guide(NamedTuple):
    """What an LLM is told about a kind of world."""

    rules: str
    examples: tuple[tuple[str, str], ...]  # (observation, best action)
    vague: str  # an observation that favours no action


class World(Protocol):
    """One goal, to be reached within `max_steps` from each of `starts` numbered starts."""

    starts: int
    max_steps: int

    def reset(self, start: int) -> Situation: ...

    def step(self, action: int) -> Outcome:
        """Take the action with this index in the present situation."""


Chooser = Callable[[Situation], int]


def play(world: World, choose: Chooser, start: int) -> Iterator[tuple[Situation, int, Outcome]]:
    """The steps of one episode."""
    situation = world.reset(start)
    for _ in range(world.max_steps):
        action = choose(situation)
        outcome = world.step(action)
        yield situation, action, outcome
        if outcome.done:
            return
        situation = outcome.situation


def completion(world: World, choose: Chooser, repeats: int = 1) -> float:
    """The share of episodes, over all starts, in which `choose` reaches the goal."""
    starts = list(range(world.starts)) * repeats
    wins = sum(outcome.success for start in starts for *_, outcome in play(world, choose, start))
    return wins / len(starts)
