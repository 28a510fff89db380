"""A model on a robot: joint positions and rewards in, actions out."""

import math
from collections.abc import Sequence

import numpy as np

from promptdt_ros.data.episode import Episode
from promptdt_ros.data.keyframes import press_steps
from promptdt_ros.data.prompts import draw_prompt, prompt_source
from promptdt_ros.errors import MismatchError
from promptdt_ros.policy.model import Model
from promptdt_ros.policy.stepper import Stepper
from promptdt_ros.robot.observation import Observer
from promptdt_ros.robot.profile import Profile

FINISH_TICKS = 2  # in a row, so that one odd reading does not end a run


class Policy:
    def __init__(self, model: Model, profile: Profile) -> None:
        model.check(profile)
        self.card, self._profile = model.card, profile
        self._stepper = Stepper(model)

    def start(self, demos: Sequence[Episode], seed: int = 0) -> None:
        """Begin a run that is prompted by `demos` of one task."""
        presses = max(len(press_steps(demo, self._profile)) for demo in demos)
        if presses > self.card.most_presses:
            most = self.card.most_presses
            raise MismatchError(f"the demo has {presses} presses; the model knows {most} at most")
        for demo in demos:
            self.card.envelope.check_demo(demo, self._profile)
        sources = [prompt_source(demo, self._profile, self.card.prompt) for demo in demos]
        self._stepper.start(draw_prompt(sources, self.card.prompt, np.random.default_rng(seed)))
        self._observe = Observer(self._profile)
        self._action = np.zeros(self.card.action_size)
        self._finish_ticks = 0
        self.total_reward, self.rewarded, self.belief = 0.0, False, 0.0

    def reward(self, value: float) -> None:
        """Count a reward. Any number may come between two actions."""
        self.total_reward, self.rewarded = self.total_reward + value, True

    @property
    def return_to_go(self) -> float:
        return self.card.target_return - self.total_reward

    def act(self, joint_pos: np.ndarray) -> np.ndarray | None:
        """The next action, or None once the model sees that it has finished."""
        known = self.rewarded or self.card.architecture.needs_reward
        state = self._observe(joint_pos[None])[0]
        output = self._stepper.step(self._action, self.return_to_go if known else math.nan, state)
        self._action = output[:-1].astype(float)
        if self.card.architecture.predicts_finish:
            self.belief = 0.5 + 0.5 * math.tanh(output[-1] / 2)
        self._finish_ticks = self._finish_ticks + 1 if self.belief > 0.5 else 0
        return None if self._finish_ticks >= FINISH_TICKS else self._action
