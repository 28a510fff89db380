"""What an evaluation asks for, and what it changes between the demo and the run, or during it."""

from typing import Annotated

import numpy as np
from pydantic import Field

from promptdt_ros.errors import SettingsError
from promptdt_ros.robot.kinematics import CARELESS
from promptdt_ros.robot.profile import Profile
from promptdt_ros.settings import Settings
from promptdt_ros.sim import keypad
from promptdt_ros.sim.base import ArmEnv
from promptdt_ros.sim.dial import TEST_KEYS
from promptdt_ros.sim.rollout import Actor
from promptdt_ros.sim.tasks import Split, format_point

MOVE, TURN = 0.08, np.deg2rad(20)  # m and rad, at most
SHOVE = 0.05  # m
ABOVE_KEYS = keypad.TOP + 0.015  # m: a shove presses nothing by itself


class Trial(Settings):
    split: Split = "test"
    task: str = ""  # drawn for each episode if empty
    # The rest are for Dial.
    keys: Annotated[int, Field(ge=0, le=6)] = 0  # the length of drawn codes
    moved: bool = False  # the pad, after the demo
    shoved: bool = False  # the fingertip, on its way to the first key

    def check(self, profile: Profile) -> None:
        dial = profile.simulation and profile.simulation.env == "dial"
        if (self.keys or self.moved or self.shoved) and not dial:
            raise SettingsError("--keys, --moved and --shoved are for Dial")
        if self.keys and (self.task or self.split != "test"):
            raise SettingsError("--keys draws test codes, so it goes with no --task or --split")

    def draw(self, env: ArmEnv, rng: np.random.Generator) -> tuple[str, str]:
        """The task of the demo, and that of the run."""
        task = self.task or (_code(self.keys, rng) if self.keys else env.draw_task(rng, self.split))
        if not self.moved:
            return task, task
        return task, f"{task.partition('@')[0]}@{format_point(draw_move(rng))}"

    def disturbed(self, env: ArmEnv, actor: Actor, rng: np.random.Generator) -> Actor:
        if not self.shoved:
            return actor
        chain, goal = env.profile.chain, env.goals[0].point
        # It comes when this much of the way is left, and always before the key is touched.
        left = max(rng.uniform(0, 0.9) * np.linalg.norm(chain.tool(env.joint_pos) - goal), 0.025)

        def act(joint_pos: np.ndarray, reward: float) -> np.ndarray | None:
            nonlocal left
            action = actor(joint_pos, reward)
            if np.linalg.norm(chain.tool(joint_pos) - goal) < left:
                left = 0.0
                _shove(env, rng)
            return action

        return act


def draw_move(rng: np.random.Generator) -> np.ndarray:
    """The pad's x, y and turn."""
    side, distance = rng.uniform(0, 2 * np.pi), MOVE * np.sqrt(rng.random())
    return np.array([distance * np.cos(side), distance * np.sin(side), rng.uniform(-TURN, TURN)])


def _code(length: int, rng: np.random.Generator) -> str:
    """Any digits, repeats included. A test key among them keeps the code out of training."""
    while not set(code := "".join(rng.choice(list(keypad.DIGITS), length))) & set(TEST_KEYS):
        pass
    return code


def _shove(env: ArmEnv, rng: np.random.Generator) -> None:
    """At once, in any direction that leaves the fingertip above the keys."""
    tool = env.profile.chain.frames(env.joint_pos)[-1].copy()
    while True:
        way = rng.standard_normal(3)
        if (point := tool[:3, 3] + SHOVE * way / np.linalg.norm(way))[2] > ABOVE_KEYS:
            break
    tool[:3, 3] = point
    env.data.qpos[env.driven] = env.profile.chain.reach(env.joint_pos, tool, care=CARELESS)
