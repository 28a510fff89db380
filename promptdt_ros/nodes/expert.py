"""The bridge with a scripted expert at the controls, which fills the recorder unattended.

The expert is one more teleop source, so the guard limits it as it would a person.
"""

import signal
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64
from std_srvs.srv import Trigger

from promptdt_ros.errors import GraphError
from promptdt_ros.msg import Reward
from promptdt_ros.nodes.mujoco_bridge import BridgeSettings, MujocoBridge
from promptdt_ros.progress import track
from promptdt_ros.robot.commands import action_to_velocity, grip_of
from promptdt_ros.robot.ticks import Ticker
from promptdt_ros.sim.expert import Expert
from promptdt_ros.sim.rollout import MAX_STEPS, SETTLE_STEPS
from promptdt_ros.sim.tasks import Feedback
from promptdt_ros.srv import StartRecording

NOISE = 0.22  # of the speed limit, at most: a model must see the way back to the path
TRIES = 20  # failures in a row, after which the profile's limits must be in the way
DISCOVERY = 50  # states between finding the other nodes and relying on being heard


class ExpertSettings(BridgeSettings):
    episodes: Annotated[int, Field(ge=1, le=10**6, description="How many to record")] = 1


class ExpertBridge(MujocoBridge):
    def __init__(self) -> None:
        super().__init__(ExpertSettings)
        self._grips = self.create_publisher(Float64, "teleop/gripper", 10)
        self._rewards = self._rewards or self.create_publisher(Reward, "reward", 1000)
        self._jog = self.create_publisher(JointState, "teleop/joint_velocity", 10)
        self._calls = {"recorder/start": self.create_client(StartRecording, "recorder/start")}
        for name in ("recorder/stop", "recorder/discard", "guard/reset"):
            self._calls[name] = self.create_client(Trigger, name)
        self._rng = np.random.default_rng(self._settings.values.seed)
        self._ending: Feedback | None = None
        self._script = self._fill()

    def _publish(self, feedback: Feedback) -> None:
        """The script takes one turn for each state. A task is paid for once."""
        super()._publish(Feedback(0.0, False, False) if self._ending else feedback)
        self._ending = self._ending or (feedback if feedback.done else None)
        try:
            next(self._script, None)
        except GraphError as error:
            raise SystemExit(f"expert: error: {error}") from None

    def _fill(self) -> Iterator[None]:
        while not all(client.service_is_ready() for client in self._calls.values()):
            yield
        yield from [None] * DISCOVERY
        for _ in track(range(self.get_parameter("episodes").value), "recording"):
            for _ in range(TRIES):
                if (yield from self._episode()):
                    break
            else:
                raise GraphError(f"the expert failed {TRIES} tasks in a row")
        signal.raise_signal(signal.SIGTERM)

    def _episode(self) -> Any:
        env, rng = self._robot.env, self._rng
        env.task = self._settings.values.task or env.draw_task(rng, "train")
        self._robot.time += 1 / self._profile.rate_hz  # a new state needs a new stamp
        self._robot.reset()
        env.reset(options={"start": env.draw_start(rng)})
        self._keys_told, self._feedback, self._ending = 0, Feedback(0.0, False, False), None
        yield
        yield from self._call("guard/reset")
        yield from self._call("recorder/start", name=env.task)
        yield from self._fly(Expert(self._profile, env.goals))
        success = self._ending and self._ending.success and not env.pressed
        yield from self._call("recorder/stop" if success else "recorder/discard")
        return success

    def _fly(self, expert: Expert) -> Iterator[None]:
        profile, env, ticker = self._profile, self._robot.env, Ticker(self._profile.rate_hz)
        limit = env.action_space.high  # type: ignore[attr-defined]
        spread, resting = self._rng.uniform(0, NOISE) * limit, 0
        message = JointState(name=profile.driver_joints)
        for step in range(MAX_STEPS + SETTLE_STEPS):
            # In lockstep a state is repeated until it is answered, and so is its answer.
            while not ticker.due(self._robot.time):
                self._jog.publish(message)
                yield
            action = expert(env.joint_pos, env.truth) * (not env.held)
            if grip := grip_of(profile, action):
                self._grips.publish(Float64(data=float(grip > 0)))
            # Less noise near a key.
            care = min(1.0, 0.25 + 2 * np.abs(action / limit)[: profile.motion_size].max())
            action = action + care * spread * self._rng.standard_normal(len(action))
            resting += expert.finished or step >= MAX_STEPS
            if resting > SETTLE_STEPS:
                return
            velocity = action_to_velocity(profile, env.joint_pos, action * (not resting))
            message.velocity = (profile.driver_map[0] * velocity).tolist()
            message.header.stamp = self._stamp()

    def _call(self, name: str, /, **request: Any) -> Iterator[None]:
        client = self._calls[name]
        answer = client.call_async(client.srv_type.Request(**request))
        while not answer.done():
            yield
        if not answer.result().success:
            raise GraphError(f"{name}: {answer.result().message}")


create = ExpertBridge
