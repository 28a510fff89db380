"""What every simulated arm offers: Gymnasium's interface, and finer control for the bridge."""

from abc import abstractmethod
from typing import Any, ClassVar, Literal, NamedTuple

import gymnasium
import mujoco
import numpy as np

from promptdt_ros.errors import SettingsError
from promptdt_ros.robot.profile import Profile

Split = Literal["train", "test"]
Obs = dict[str, np.ndarray]


class Goal(NamedTuple):
    point: np.ndarray  # (3,) m, in the base frame
    press: bool  # push down on it, or only go there


class Feedback(NamedTuple):
    reward: float
    done: bool
    success: bool


class ArmEnv(gymnasium.Env):
    """Observes joint positions alone, as a real arm does. A task is a string; "" has no goal.

    `reset` takes the options `task` and `start` (joint positions). Stepping may go on after the
    task is done, so that a policy that sees no reward can be run to its own end.
    """

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 20}  # noqa: RUF012
    camera: ClassVar[str]
    model: mujoco.MjModel
    data: mujoco.MjData

    def __init__(self, profile: Profile, task: str = "", render_mode: str | None = None) -> None:
        self.profile, self.task, self.render_mode = profile, task, render_mode
        self.goals: list[Goal] = []  # for experts and operators; a policy never sees them
        self._joints = len(profile.joints)
        self._renderer: mujoco.Renderer | None = None
        speed = np.full(3, profile.limits.tool_speed) if profile.cartesian else profile.chain.speed
        self._speed = speed
        self.action_space = gymnasium.spaces.Box(-speed, speed, dtype=np.float64)
        joint_pos = gymnasium.spaces.Box(-1e3, 1e3, (self._joints,), np.float64)
        self.observation_space = gymnasium.spaces.Dict({"joint_pos": joint_pos})

    @abstractmethod
    def draw_task(self, rng: np.random.Generator, split: Split) -> str: ...

    @abstractmethod
    def drive(self, action: np.ndarray, seconds: float) -> None:
        """Hold a velocity, in the profile's action space, for `seconds`."""

    @abstractmethod
    def feedback(self) -> Feedback:
        """The reward earned since the last call, and how the task stands."""

    @abstractmethod
    def _begin(self, start: np.ndarray | None) -> None:
        """Set `goals` from `task`, and put the arm at `start` or at a random pose."""

    @property
    def joint_pos(self) -> np.ndarray:
        return self.data.qpos[: self._joints].copy()

    @property
    def pressed(self) -> str:
        """The keys pressed since the last reset."""
        return ""

    def restart_task(self) -> None:
        """Forget the progress made, and leave the arm where it is."""

    def grip(self, position: float) -> None:
        """Move the gripper joint, if the arm has one."""

    def draw_start(self, rng: np.random.Generator) -> np.ndarray | None:
        """A start pose for training, which should cover more than `reset` does."""
        return None

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[Obs, dict]:
        super().reset(seed=seed)
        self.task = (options or {}).get("task", self.task)
        self._begin((options or {}).get("start"))
        return {"joint_pos": self.joint_pos}, {}

    def step(self, action: np.ndarray) -> tuple[Obs, float, bool, bool, dict]:
        self.drive(np.clip(action, -self._speed, self._speed), 1 / self.profile.rate_hz)
        reward, done, success = self.feedback()
        info = {"success": success, "pressed": self.pressed}
        return {"joint_pos": self.joint_pos}, reward, done, False, info

    def render(self) -> Any:
        self._renderer = self._renderer or mujoco.Renderer(self.model, 360, 480)
        self._renderer.update_scene(self.data, self.camera)
        return self._renderer.render()

    def close(self) -> None:
        if self._renderer:
            self._renderer.close()
            self._renderer = None


def parse_point(text: str, size: int) -> np.ndarray:
    try:
        point = np.array(text.split(","), dtype=float)
    except ValueError:
        point = np.array([])
    if point.shape != (size,) or not np.isfinite(point).all():
        raise SettingsError(f"expected {size} numbers with commas between them, not '{text}'")
    return point


def format_point(point: np.ndarray) -> str:
    return ",".join(f"{value:.4f}" for value in point)
