"""A robot profile: what is observed, what is commanded, and within which limits."""

from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    StringConstraints,
    model_validator,
)

from promptdt_ros.errors import SettingsError
from promptdt_ros.robot.kinematics import Chain, Link, Origin, Vector
from promptdt_ros.settings import Settings, suggest

# Stored without a leading slash: `Profile.topic` decides whether a name is absolute.
Topic = Annotated[
    str,
    StringConstraints(strip_whitespace=True, pattern=r"^/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*$"),
    AfterValidator(lambda name: name.lstrip("/")),
]
Share = Annotated[float, Field(ge=0, le=1)]
HARDWARE_SPEED_SCALE = 0.25


class Kinematics(Settings):
    """The chain: `links` as numbers, or read from a `urdf` file or `topic` up to link `tip`."""

    links: tuple[Link, ...] = ()
    urdf: str | None = None
    topic: Topic | None = None
    base: str = "base_link"
    tip: str | None = None
    tool: Origin = Origin()  # the fingertip, in the last joint's frame, or in `tip` if that is read

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.links or self.urdf or self.topic):
            raise ValueError("needs links, urdf or topic")
        if (self.urdf or self.topic) and not self.tip:
            raise ValueError("needs tip, the link at which the chain ends")
        return self


class Presses(Settings):
    """Heights in m of the lowest fingertip that mark a press."""

    touch: float
    bottom: float
    release: float
    fingertips: tuple[Vector, ...] = ((0.0, 0.0, 0.0),)  # in the tool's frame
    most: PositiveInt = 6  # presses in one demo


class Observation(Settings):
    keys: tuple[Literal["joint_pos", "tool_pos", "presses"], ...] = ()  # empty: all that apply
    presses: Presses | None = None


class DriverJoint(Settings):
    """Where a driver differs from the profile: ours = sign × theirs + offset."""

    name: str | None = None
    sign: Literal[1, -1] = 1
    offset: float = 0.0


SAME = DriverJoint()


class Command(Settings):
    type: Literal["trajectory", "position", "velocity", "twist"] = "trajectory"
    topic: Topic = "joint_trajectory_controller/joint_trajectory"
    joints: tuple[str, ...] = ()  # a forward controller's order, if it is not the profile's
    twist_scale: tuple[PositiveFloat, PositiveFloat] = (0.4, 0.8)  # m/s and rad/s of an input of 1
    switch_service: Topic | None = None  # MoveIt Servo's switch_command_type


class Gripper(Settings):
    joint: str
    open: float
    closed: float
    type: Literal["topic", "parallel_action", "action"] = "parallel_action"
    topic: Topic
    max_effort: NonNegativeFloat = 0.0  # 0 leaves it to the controller


class RewardSource(Settings):
    topic: Topic
    type: Literal["float64", "float32"] = "float64"


class Box(Settings):
    min: Vector
    max: Vector

    @model_validator(mode="after")
    def _check(self) -> Self:
        if any(low >= high for low, high in zip(self.min, self.max)):
            raise ValueError("min must be below max in x, y and z")
        return self


class Limits(Settings):
    workspace: Box | None = None
    speed_scale: Annotated[float, Field(gt=0, le=1)] | None = None
    joint_speed: PositiveFloat | None = None  # rad/s; caps the chain's own limits
    acceleration: PositiveFloat = 2.5  # rad/s²
    tool_speed: PositiveFloat = 0.25  # m/s
    effort_share: PositiveFloat = 1.0  # of each joint's effort limit
    link_radius: PositiveFloat = 0.05  # m


class Stick(Settings):
    axis: NonNegativeInt
    speed: float  # m/s or rad/s at full travel; negative turns it round


class JoyMapping(Settings):
    """Numbers of a gamepad's buttons and axes. The defaults are game_controller_node's."""

    dead_man: NonNegativeInt = 9  # left shoulder
    dead_zone: Annotated[float, Field(ge=0, lt=1)] = 0.1
    x: Stick | None = Stick(axis=1, speed=0.1)
    y: Stick | None = Stick(axis=0, speed=0.1)
    z: Stick | None = Stick(axis=3, speed=0.1)
    roll: Stick | None = None
    pitch: Stick | None = None
    yaw: Stick | None = Stick(axis=2, speed=0.5)
    success: NonNegativeInt | None = 0  # A
    failure: NonNegativeInt | None = 1  # B
    close: NonNegativeInt | None = 2  # X
    open: NonNegativeInt | None = 3  # Y
    stop: NonNegativeInt | None = 4  # Back

    @model_validator(mode="after")
    def _check(self) -> Self:
        buttons = [self.dead_man, self.success, self.failure, self.close, self.open, self.stop]
        for button in buttons:
            if button is not None and buttons.count(button) > 1:
                raise ValueError(f"button {button} has two uses; move one, or set it to null")
        return self


class Faults(Settings):
    """How a simulated arm differs from the ideal one."""

    delay: Annotated[float, Field(ge=0, le=1)] = 0.0  # s, on commands
    loss: Share = 0.0  # of commands and of joint states
    gain: Share = 0.0  # each joint's speed is off by up to this share, drawn at each reset
    speed: PositiveFloat = 1.0  # of every joint, as a teach pendant's override sets it
    noise: NonNegativeFloat = 0.0  # rad, standard deviation
    wrap: bool = False
    shuffle: bool = False
    split: bool = False


class Simulation(Settings):
    env: Literal["dial", "reach"]
    state_rate_hz: Annotated[float, Field(ge=5, le=1000)] = 100
    faults: Faults = Faults()


class Profile(Settings):
    name: str
    rate_hz: Annotated[float, Field(gt=0, le=1000)]
    joints: Annotated[tuple[str, ...], Field(min_length=1, max_length=256)]
    joint_states: Topic = "joint_states"
    kinematics: Kinematics | None = None
    driver: dict[str, DriverJoint] = Field(default_factory=dict)
    observation: Observation = Observation()
    action: Literal["joint_velocity", "tool_velocity"] = "joint_velocity"
    command: Command = Command()
    gripper: Gripper | None = None
    reward: RewardSource | None = None
    limits: Limits = Limits()
    joy: JoyMapping | None = None  # None: the default mapping
    simulation: Simulation | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        for joint in self.joints:
            if self.joints.count(joint) > 1:
                raise ValueError(f"joint '{joint}' is listed twice")
        for joint in self.driver.keys() - set(self.joints):
            raise ValueError(f"driver: unknown joint '{joint}'; {suggest(joint, self.joints)}")
        if self.command.joints and sorted(self.command.joints) != sorted(self.driver_joints):
            raise ValueError(f"command.joints must be an order of {', '.join(self.driver_joints)}")
        if self.kinematics and len(self.kinematics.links) not in (0, len(self.joints)):
            raise ValueError(f"{len(self.kinematics.links)} links for {len(self.joints)} joints")
        if "presses" in self.observed and not self.observation.presses:
            raise ValueError("observing presses needs observation.presses")
        if not self.kinematics and (self.observed != ("joint_pos",) or self.cartesian):
            raise ValueError("tool_pos, presses and tool_velocity need kinematics")
        return self

    @cached_property
    def chain(self) -> Chain:
        if not (self.kinematics and self.kinematics.links):
            raise SettingsError(f"profile '{self.name}' needs kinematics: give a urdf or links")
        return Chain(self.kinematics.links, self.kinematics.tool)

    @property
    def continuous(self) -> list[bool]:
        """Which joints may wrap. With no chain, any may."""
        links = self.kinematics.links if self.kinematics else ()
        return [link.type == "continuous" for link in links] or [True] * len(self.joints)

    @property
    def observed(self) -> tuple[str, ...]:
        applies = {"tool_pos": self.kinematics, "presses": self.observation.presses}
        return self.observation.keys or ("joint_pos", *filter(applies.get, applies))

    @property
    def cartesian(self) -> bool:
        return self.action == "tool_velocity"

    @property
    def action_size(self) -> int:
        return 3 if self.cartesian else len(self.joints)

    @property
    def driver_joints(self) -> list[str]:
        """The joints' names in messages."""
        return [self.driver.get(joint, SAME).name or joint for joint in self.joints]

    @property
    def driver_map(self) -> tuple[np.ndarray, np.ndarray]:
        """Each joint's sign and offset."""
        maps = [self.driver.get(joint, SAME) for joint in self.joints]
        return np.array([float(m.sign) for m in maps]), np.array([m.offset for m in maps])

    @property
    def speed_scale(self) -> float:
        return self.limits.speed_scale or (1.0 if self.simulation else HARDWARE_SPEED_SCALE)

    def as_json(self) -> str:
        """For demos, datasets and bags. The gamepad's mapping is no part of a recording."""
        return self.model_dump_json(exclude_none=True, exclude={"joy"})

    def topic(self, name: str) -> str:
        """A simulation stays inside its namespace, so that it never feeds or moves a real arm."""
        return name if self.simulation else f"/{name}"
