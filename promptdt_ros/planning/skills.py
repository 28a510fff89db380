"""A world whose actions are demos, each performed by the policy in simulation."""

from collections.abc import Mapping, Sequence

import numpy as np

from promptdt_ros.data.episode import Episode
from promptdt_ros.planning.world import Outcome, Situation
from promptdt_ros.policy.policy import Policy
from promptdt_ros.sim.base import ArmEnv
from promptdt_ros.sim.rollout import MAX_STEPS, rollout

MOST_CHARACTERS = 200  # of a goal or a description that the critic reads


def _line(text: str) -> str:
    return " ".join(text.split())[:MOST_CHARACTERS]


class Skills:
    """Each right key earns 1. A wrong key, or a skill that never finishes, ends the episode.

    What a skill does is learned by running it, never from its name. Each is simulated once after
    each run of right keys, and then looked up.
    """

    starts = 1

    def __init__(
        self,
        goal: str,
        keys: str,
        demos: Mapping[str, Episode],
        policy: Policy,
        env: ArmEnv,
        seed: int,
    ) -> None:
        self.goal, self.keys = _line(goal).rstrip("."), keys
        self.demos, self.policy, self.env = demos, policy, env
        self.names = list(demos)
        self.actions = tuple(
            _line(f"{name} ({demo.description})") if demo.description else name
            for name, demo in demos.items()
        )
        self.max_steps = 2 * len(keys)  # leaves room for skills that press nothing
        env.reset(seed=seed)
        self._poses = {"": env.joint_pos}  # where the arm was when these keys were first pressed
        self._results: dict[tuple[str, int], str | None] = {}
        self.pressed = ""

    @property
    def furthest(self) -> str:
        """The longest start of the keys that has been pressed."""
        return max(self._poses, key=len)

    @property
    def hopeless(self) -> bool:
        """Whether every skill has been tried at every point, and none leads to the goal."""
        everything = len(self._poses) * len(self.names)
        return self.furthest != self.keys and len(self._results) == everything

    def reset(self, start: int) -> Situation:
        self.pressed = ""
        return self._situation()

    def step(self, action: int) -> Outcome:
        before = self.pressed
        if (before, action) not in self._results:
            self._results[before, action] = self._try(action)
        if (after := self._results[before, action]) is None:
            return Outcome(self._situation(), 0.0, True, False)
        self.pressed, success = after, after == self.keys
        return Outcome(self._situation(), float(len(after) - len(before)), success, success)

    def rehearse(self, names: Sequence[str], seed: int) -> bool:
        """Whether these skills, in one unbroken run from a new start pose, press just the keys."""
        self.env.reset(seed=seed)
        return all(map(self._perform, names)) and self.env.pressed == self.keys

    def _try(self, action: int) -> str | None:
        """The keys pressed once this skill has run, or None if it went wrong."""
        self.env.reset(options={"start": self._poses[self.pressed]})
        finished = self._perform(self.names[action])
        pressed = self.pressed + self.env.pressed
        if not finished or not self.keys.startswith(pressed):
            return None
        self._poses.setdefault(pressed, self.env.joint_pos)
        return pressed

    def _perform(self, name: str) -> bool:
        def act(joint_pos: np.ndarray, _reward: float) -> np.ndarray | None:
            return self.policy.act(joint_pos)

        self.policy.start([self.demos[name]])
        return len(rollout(self.env, act)) < MAX_STEPS

    def _situation(self) -> Situation:
        pressed = " ".join(self.pressed) or "nothing"
        return Situation(f"Pressed so far: {pressed}. Goal: {self.goal}.", self.actions)
