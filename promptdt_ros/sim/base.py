"""What every simulated arm offers: Gymnasium's interface, and finer control for the bridge."""

from abc import abstractmethod
from functools import cached_property
from typing import Any, ClassVar

import gymnasium
import mujoco
import numpy as np

from promptdt_ros.errors import SettingsError
from promptdt_ros.robot.commands import grip_of, velocity_to_action
from promptdt_ros.robot.profile import Profile
from promptdt_ros.robot.sensors import Sensors
from promptdt_ros.robot.transforms import quaternion
from promptdt_ros.sim.rig import Rig
from promptdt_ros.sim.tasks import Feedback, Goal, Split

Obs = dict[str, np.ndarray]
TURN_SPEED = 1.5  # rad/s of the tool


class ArmEnv(gymnasium.Env):
    """Observes what a real arm would. A task is a string; "" has no goal.

    `reset` takes the options `task` and `start` (joint positions). Stepping may go on after the
    task is done, so that a policy that sees no reward can be run to its own end.
    """

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 20}  # noqa: RUF012
    camera: ClassVar[str]
    object_body: ClassVar[str] = ""  # what a profile's `object` tracks
    prompted: ClassVar[bool] = True  # a demo shows the task; else the sensors do
    model: mujoco.MjModel
    data: mujoco.MjData

    def __init__(self, profile: Profile, task: str = "", render_mode: str | None = None) -> None:
        self.profile, self.task, self.render_mode = profile, task, render_mode
        if profile.object and not self.object_body:
            raise SettingsError(f"profile '{profile.name}': its simulation has no object to track")
        self.goals: list[Goal] = []  # for experts and operators; a policy never sees them
        self.driven = list(range(len(profile.joints)))  # the joints' places in the model
        self._owed_time, self.done = 0.0, False  # whether a step has ended the task
        self.success = False  # at the last step
        self.commanded = False  # since the last reset
        self._renderer: mujoco.Renderer | None = None
        twist = np.repeat([profile.limits.tool_speed, TURN_SPEED], 3)[: profile.motion_size]
        speed = np.append(twist if profile.cartesian else profile.chain.speed, [1] * profile.grips)
        self._speed = speed
        self.action_space = gymnasium.spaces.Box(-speed, speed, dtype=np.float64)
        shapes: dict[str, tuple] = {"joint_pos": (len(self.driven),)}
        shapes |= {"gripper_pos": (1,)} if profile.grips else {}
        shapes |= {"object_pose": (7,)} if "object_pos" in profile.observed else {}
        shapes |= {key: stream.shape for key, stream in profile.observed_streams.items()}
        self.observation_space = gymnasium.spaces.Dict({k: _space(k, s) for k, s in shapes.items()})

    @abstractmethod
    def draw_task(self, rng: np.random.Generator, split: Split) -> str: ...

    @abstractmethod
    def _control(self, action: np.ndarray, steps: int) -> None:
        """Hold a velocity, in the profile's action space, for `steps` of the physics."""

    @abstractmethod
    def feedback(self) -> Feedback:
        """The reward earned since the last call, and how the task stands."""

    @abstractmethod
    def _begin(self, start: np.ndarray | None) -> None:
        """Set `goals` from `task`, and put the arm at `start` or at a random pose."""

    @property
    def joint_pos(self) -> np.ndarray:
        return self.data.qpos[self.driven]

    @property
    def efforts(self) -> np.ndarray:
        return self.data.qfrc_actuator[self.driven]

    @property
    def gripper_pos(self) -> float:
        assert self.profile.gripper
        return self.data.joint(self.profile.gripper.joint).qpos.item()

    @cached_property
    def rig(self) -> Rig:
        return Rig(self.profile.sensors or Sensors(), self.model, self.data)

    @property
    def held(self) -> bool:
        """Whether the task wants the arm to wait."""
        return False

    @property
    def truth(self) -> Obs:
        """What an expert may know."""
        return self.sensed

    @property
    def sensed(self) -> Obs:
        """The readings beside the joints that the profile asks for."""
        found = dict(self.rig.read()) if self.profile.sensors else {}
        if self.profile.grips:
            found["gripper_pos"] = np.array([self.gripper_pos])
        if self.profile.object:
            body = self.data.body(self.object_body)
            found["object_pose"] = np.append(body.xpos, quaternion(body.xmat.reshape(3, 3)))
        return found

    @property
    def pressed(self) -> str:
        """The keys pressed since the last reset."""
        return ""

    def restart_task(self) -> None:
        """Forget the progress made, and leave the arm where it is."""

    def grip(self, position: float) -> None:
        """Move the gripper joint, if the arm has one."""

    def place_object(self, pose: np.ndarray) -> None:
        """Move the object, if there is one, as near to `pose` (7,) as it can go."""

    def show(self, q: np.ndarray, gripper: float, object_pose: np.ndarray) -> None:
        """Pose the model for drawing. NaN and an empty pose leave those as they are."""
        self.data.qpos[self.driven] = q
        if self.profile.gripper and np.isfinite(gripper):
            self.data.joint(self.profile.gripper.joint).qpos = gripper
        if len(object_pose):
            self.place_object(object_pose)
        mujoco.mj_kinematics(self.model, self.data)

    def drive(self, action: np.ndarray, seconds: float) -> None:
        """Hold an action for `seconds`."""
        if (grip := grip_of(self.profile, action)) and (gripper := self.profile.gripper):
            self.grip(gripper.closed if grip > 0 else gripper.open)
        self._control(action[: self.profile.motion_size], self._steps(seconds))

    def drive_joints(self, velocity: np.ndarray, seconds: float) -> None:
        self.drive(velocity_to_action(self.profile, self.joint_pos, velocity), seconds)

    def _build(self, spec: mujoco.MjSpec) -> None:
        self._furnish(spec)
        self.model = spec.compile()
        self.data = mujoco.MjData(self.model)

    def _furnish(self, spec: mujoco.MjSpec) -> None:
        """Add what a task has beside the arm."""

    def _steps(self, seconds: float) -> int:
        steps, self._owed_time = divmod(self._owed_time + seconds + 1e-12, self.model.opt.timestep)
        return int(steps)

    def draw_start(self, rng: np.random.Generator) -> np.ndarray | None:
        """A start pose for training, which should cover more than `reset` does."""
        return None

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[Obs, dict]:
        super().reset(seed=seed)
        self.task = (options or {}).get("task", self.task)
        self._begin((options or {}).get("start"))
        self._owed_time, self.done, self.commanded = 0.0, False, False
        return self._observation(), {}

    def step(self, action: np.ndarray) -> tuple[Obs, float, bool, bool, dict]:
        self.commanded = True
        self.drive(np.clip(action, -self._speed, self._speed), 1 / self.profile.rate_hz)
        reward, done, success = self.feedback()
        self.done, self.success = self.done or done, success
        info = {"success": success, "pressed": self.pressed}
        return self._observation(), reward, done, False, info

    def _observation(self) -> Obs:
        readings = {"joint_pos": self.joint_pos, **self.sensed}
        return {key: readings[key] for key in self.observation_space}  # type: ignore[attr-defined]

    def render(self) -> Any:
        self._renderer = self._renderer or mujoco.Renderer(self.model, 360, 480)
        self._renderer.update_scene(self.data, self.camera)
        return self._renderer.render()

    def close(self) -> None:
        if self._renderer:
            self._renderer.close()
            self._renderer = None
        if (rig := vars(self).pop("rig", None)) and rig.camera:
            rig.camera.close()


def _space(key: str, shape: tuple) -> gymnasium.spaces.Box:
    if key.endswith("image"):
        return gymnasium.spaces.Box(0, 255, shape, np.uint8)
    return gymnasium.spaces.Box(-1e3, 1e3, shape, np.float64)
