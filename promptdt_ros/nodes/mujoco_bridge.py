"""The bridge: a MuJoCo arm that looks like hardware to every other node."""

import os
import sys
import time
from typing import Annotated, Any

from builtin_interfaces.msg import Time
from pydantic import Field
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Header, String
from std_srvs.srv import Trigger

from promptdt_ros.errors import SettingsError
from promptdt_ros.msg import Reward
from promptdt_ros.nodes.bridge_controllers import BridgeControllers
from promptdt_ros.nodes.bridge_sensors import BridgeSensors
from promptdt_ros.nodes.common import Waiter, seconds, serve, stamp_of, steady_timer
from promptdt_ros.nodes.parameters import NodeSettings, Parameters
from promptdt_ros.robot.commands import POSITION_TYPES
from promptdt_ros.robot.guard import HOLD_TIME
from promptdt_ros.robot.loading import load_profile
from promptdt_ros.sim.robot import SimulatedRobot
from promptdt_ros.sim.tasks import Feedback

LONGEST_STEP = 0.05  # s: after a pause the simulation falls behind, and does not leap
SENSOR_PERIOD = 0.029  # s, as from a camera
EPOCH = 1.0  # s at which simulated time starts, since a zero stamp means none


class BridgeSettings(NodeSettings):
    task: Annotated[str, Field(description="The goal to reward; none if empty")] = ""
    seed: Annotated[int, Field(ge=0, le=2**31 - 1, description="Seed of the start poses")] = 0
    viewer: Annotated[bool, Field(description="Open MuJoCo's viewer")] = False
    frozen: Annotated[bool, Field(description="Fault: the arm ignores its commands")] = False
    silent: Annotated[
        str, Field(description="Fault: a joint, 'all', 'object' or a sensor is silent")
    ] = ""


class MujocoBridge(Node):
    def __init__(self, kind: type[BridgeSettings] = BridgeSettings) -> None:
        super().__init__("mujoco_bridge")
        self._settings = Parameters(self, kind, live={"frozen", "silent"})
        settings = self._settings.values
        profile = self._profile = load_profile(settings.profile)
        self._robot = SimulatedRobot(profile, settings.task, settings.seed)
        self._viewer = self._open_viewer() if settings.viewer else None
        self._keys_told, self._feedback = 0, Feedback(0.0, False, False)
        self._stepped_at = self._commanded_at = time.monotonic()
        self._waiter = Waiter(self)

        self._states = self.create_publisher(JointState, profile.joint_states, 100)
        self._keys = self.create_publisher(String, "keypad/pressed", 100)
        self._rewards = settings.task and self.create_publisher(Reward, "reward", 1000)
        self._sensors, self._sensed_at = BridgeSensors(self, self._robot.env), -SENSOR_PERIOD
        simulated = self.get_parameter("use_sim_time").value
        self._sim_clock = simulated and self.create_publisher(Clock, "/clock", 10)
        BridgeControllers(self, self._robot, lambda: seconds(self._stamp()), self._on_command)
        serve(self, Trigger, "sim/reset", self._on_reset)
        assert profile.simulation
        steady_timer(self, 1 / profile.simulation.state_rate_hz, self._on_timer)

    def close(self) -> None:
        if self._viewer:
            self._viewer.close()

    def _on_timer(self) -> None:
        if self._settings.values.lockstep:
            self._publish(self._feedback._replace(reward=0.0, done=False))
        else:
            now = time.monotonic()
            elapsed, self._stepped_at = now - self._stepped_at, now
            self._step(min(elapsed, LONGEST_STEP + self._state_period))

    @property
    def _state_period(self) -> float:
        assert self._profile.simulation
        return 1 / self._profile.simulation.state_rate_hz

    def _on_command(self) -> None:
        self._commanded_at = time.monotonic()
        if self._settings.values.lockstep:
            self._step(1 / self._profile.rate_hz)

    def _step(self, duration: float) -> None:
        env = self._robot.env
        self._robot.advance(duration, self._settings.values.frozen)
        for digit in env.pressed[self._keys_told :]:
            self._keys.publish(String(data=digit))
        feedback = self._feedback = env.feedback()
        if feedback.done:  # so that the next run can earn the reward too, with no reset
            env.restart_task()
            self._feedback = Feedback(0.0, False, False)
        self._keys_told = len(env.pressed)
        self._publish(feedback)

    async def _on_reset(self, _: Trigger.Request) -> str:
        # The guard repeats a run's last target for a moment, which would pull the arm back there.
        if self._profile.command.type in POSITION_TYPES:
            await self._waiter.until(lambda: time.monotonic() - self._commanded_at > HOLD_TIME, 0.5)
        self._robot.time += 1 / self._profile.rate_hz  # a new state needs a new stamp
        self._robot.reset()
        self._keys_told, self._feedback = 0, Feedback(0.0, False, False)
        self._publish(self._feedback)
        return "the arm is at a new start pose"

    def _publish(self, feedback: Feedback) -> None:
        header, silent = Header(stamp=self._stamp()), self._settings.values.silent
        if self._sim_clock:
            self._sim_clock.publish(Clock(clock=header.stamp))
        if self._rewards:
            value, done, success = feedback
            self._rewards.publish(Reward(header=header, value=value, done=done, success=success))
        if self._settings.values.lockstep or self._robot.time >= self._sensed_at + SENSOR_PERIOD:
            self._sensed_at = self._robot.time
            self._sensors.publish(header.stamp, silent)
        for states in self._robot.states(silent) if silent != "all" else ():
            self._states.publish(JointState(header=header, **states._asdict()))

    def _stamp(self) -> Time:
        if self._settings.values.lockstep or self._sim_clock:
            return stamp_of(EPOCH + self._robot.time)
        return self.get_clock().now().to_msg()

    def _open_viewer(self) -> Any:
        if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
            raise SettingsError("viewer:=true needs a screen, and DISPLAY is not set")
        import mujoco.viewer

        env = self._robot.env
        viewer = mujoco.viewer.launch_passive(env.model, env.data, show_right_ui=False)
        steady_timer(self, 1 / 30, viewer.sync)
        return viewer


create = MujocoBridge
