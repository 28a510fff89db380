"""Meta-World's reach and ML10, with Meta-World's own step, reward and success flag."""

import warnings
from typing import Any

import gymnasium
import numpy as np
from metaworld.policies import ENV_POLICY_MAP

from promptdt_ros.errors import SettingsError
from promptdt_ros.settings import suggest
from promptdt_ros.sim.meta_world import PUCK, World, make_world, reset_to_goal, reset_to_placing
from promptdt_ros.sim.tasks import parse_point

START_SPREAD = 0.05  # m around Meta-World's own start, which never varies


class MetaWorldEnv(gymnasium.Env):
    """Observes the start of Meta-World's observation, and never the goal at its end."""

    size: int
    task: str
    ends_at_success: bool

    def __init__(self) -> None:
        self.action_space = gymnasium.spaces.Box(-1, 1, (4,), np.float64)
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (self.size,), np.float64)
        self._family = ""

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        self.task = (options or {}).get("task", self.task)
        self._full = self._begin()
        return self._full[: self.size].copy(), {}

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict]:
        self._full, reward, _, truncated, info = self._world.step(np.clip(action, -1, 1))
        success = bool(info["success"])
        ended, obs = success and self.ends_at_success, self._full[: self.size].copy()
        return obs, float(reward), ended, truncated, {"success": success}

    def scripted_action(self) -> np.ndarray:
        """What Meta-World's scripted expert, which sees the goal, would do now."""
        with warnings.catch_warnings(action="ignore"):  # it warns of every action that is clipped
            return self._expert.get_action(self._full.copy()).clip(-1, 1)

    def _begin(self) -> np.ndarray:
        raise NotImplementedError

    def _use(self, family: str) -> World:
        if family != self._family:
            self._world = make_world(family)
            self._family, self._expert = family, ENV_POLICY_MAP[f"{family}-v3"]()
        return self._world


class PaperReachEnv(MetaWorldEnv):
    """A task is the goal, as `x,y,z`. Observes the hand's position and opening."""

    size, task, ends_at_success = 4, "0,0.85,0.2", False

    def _begin(self) -> np.ndarray:
        world, goal = self._use("reach"), parse_point(self.task, 3)
        if np.linalg.norm(goal[:2] - PUCK[:2]) < 0.15:  # Meta-World would draw again for ever
            raise SettingsError(f"the goal {self.task} is within 0.15 m of the puck")
        usual = world.hand_init_pos
        world.hand_init_pos = usual + self.np_random.uniform(-START_SPREAD, START_SPREAD, 3)
        obs = reset_to_goal(world, goal)
        world.hand_init_pos = usual  # the reward is scaled by the distance from there
        return obs


class Ml10Env(MetaWorldEnv):
    """A task is `family:number`; the number places objects and goal. Observes hand and objects."""

    size, task, ends_at_success = 18, "reach:0", True

    def _begin(self) -> np.ndarray:
        family, _, number = self.task.partition(":")
        known = [name.removesuffix("-v3") for name in ENV_POLICY_MAP]
        if family not in known:
            raise SettingsError(f"unknown family '{family}'; {suggest(family, known)}")
        if not number.isdecimal():
            raise SettingsError(f"expected family:number, not '{self.task}'")
        return reset_to_placing(self._use(family), int(number))
