"""The goals that VIAS is measured on, and the methods that it is compared with."""

from collections.abc import Callable
from typing import Any, NamedTuple

from promptdt_ros.planning import guides
from promptdt_ros.planning.critics import Critic, flat, shuffled, word_overlap
from promptdt_ros.planning.household import Household
from promptdt_ros.planning.moves import KeyMoves
from promptdt_ros.planning.world import Guide, Situation, World


class Suite(NamedTuple):
    make: Callable[[str], World]
    guide: Guide
    goals: tuple[str, ...]
    steps: int  # the most that a run may take
    pictured: tuple[str, ...]  # good first actions for the first goal, from its last start

    def pictured_situations(self) -> list[Situation]:
        world = self.make(self.goals[0])
        situations = [world.reset(world.starts - 1)]
        for action in self.pictured:
            situations.append(world.step(situations[-1].actions.index(action)).situation)
        return situations


HOUSEHOLD = Suite(
    Household,
    guides.HOUSEHOLD,
    (
        "put the fork on the table",
        "put the plate on the table, then put the cup on the table",
        "put the apple in the fridge, then put the book on the bed",
    ),
    steps=150_000,
    pictured=("go to the kitchen", "go to the cupboard"),
)
# Prompts and settings were chosen on these goals alone.
TUNING = HOUSEHOLD._replace(
    goals=(
        "put the towel in the wardrobe",
        "put the milk on the table, then put the pillow on the sofa",
    ),
    pictured=("go to the sink", "take the towel"),
)
JACO = Suite(
    KeyMoves,
    guides.MOVES,
    ("press key 7", "press key 6", "press key 0"),
    steps=10_000,
    pictured=("move down", "move left"),
)
SUITES = {"household": HOUSEHOLD, "jaco": JACO, "tuning": TUNING}


class Method(NamedTuple):
    critic: Callable[[Critic, int], Critic | None]  # from the LLM critic and a seed
    settings: dict[str, Any]


# With no critic to follow, DQN starts at random. No schedule tried on TUNING was clearly faster.
UNGUIDED = {"epsilon": 1.0, "epsilon_end": 0.2, "epsilon_steps": 2000, "discount": 0.9}
METHODS = {
    "vias": Method(lambda llm, seed: llm, {}),
    "dqn": Method(lambda llm, seed: None, UNGUIDED),
    "warmup_only": Method(lambda llm, seed: llm, {"shaping": 0}),
    "shaping_only": Method(lambda llm, seed: llm, {"warmup_steps": 0}),
    "word_overlap": Method(lambda llm, seed: word_overlap, {}),
    "flat": Method(lambda llm, seed: flat, {}),
    "shuffled": Method(shuffled, {}),
}
