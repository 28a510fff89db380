"""A node's view of the arm: its profile, its joint states, its reward, and the time."""

import math
import time
from collections.abc import Callable
from functools import partial

from builtin_interfaces.msg import Time
from rclpy.node import Node
from rclpy.wait_for_message import wait_for_message
from sensor_msgs.msg import JointState
from std_msgs.msg import Float32, Float64, String

from promptdt_ros.msg import Reward
from promptdt_ros.nodes.common import ANY_PUBLISHER, LATCHED, seconds
from promptdt_ros.nodes.on_demand import OnDemand
from promptdt_ros.robot.joint_states import JointMerger
from promptdt_ros.robot.loading import load_profile, with_urdf
from promptdt_ros.robot.profile import Profile

CLOCK_STALL = 0.1  # s without /clock, after which control time runs on by itself
JOINING = 0.5  # s in which a new subscription is expected to hear something


def resolve_profile(node: Node, name: str, wait: bool = True) -> Profile:
    """The profile, with its chain read from the robot description if it names that topic."""
    profile = load_profile(name)
    while profile.kinematics and profile.kinematics.topic:
        topic = profile.topic(profile.kinematics.topic)
        found, message = wait_for_message(String, node, topic, qos_profile=LATCHED, time_to_wait=3)
        if found:
            return with_urdf(profile, message.data, topic)
        if not wait:
            break
        node.get_logger().warning(f"waiting for the URDF on {topic}")
    return profile


def subscribe_reward(node: Node, profile: Profile, callback: Callable[[Reward], None]) -> list:
    """Reliable and deep, since no reward may be lost."""
    made = [node.create_subscription(Reward, "reward", callback, 1000)]
    if source := profile.reward:
        kind = {"float64": Float64, "float32": Float32}[source.type]
        topic = profile.topic(source.topic)
        made.append(
            node.create_subscription(kind, topic, lambda m: callback(Reward(value=m.data)), 1000)
        )
    return made


class Arm:
    """Calls `on_reading` each time that every joint has been heard from."""

    def __init__(
        self,
        node: Node,
        profile: Profile,
        lockstep: bool,
        on_reading: Callable[[], None],
        joints: JointMerger | None = None,
        needed: Callable[[], object] | None = None,
    ) -> None:
        """With `needed`, joint states are heard from `states.listen`, for as long as it holds."""
        self.joints = joints or JointMerger(profile)
        self.stamp = Time()  # of the latest reading
        self._node, self._lockstep, self._on_reading = node, lockstep, on_reading
        self._now, self._clock_was = 0.0, 0.0
        self._asked_at = self._clock_moved_at = time.monotonic()
        topic = profile.topic(profile.joint_states)
        subscribe = partial(node.create_subscription, JointState, topic, self._take, ANY_PUBLISHER)
        timed = profile.kinematics and not lockstep  # else there is no loop to keep on time
        self.states = OnDemand(node, subscribe, needed if timed else None, self._forget)

    @property
    def joining(self) -> bool:
        """Whether the first reading after `states.listen` may still be on its way."""
        return time.monotonic() - self.states.wanted_at < JOINING and bool(self.stale())

    def stamp_now(self) -> Time:
        """The latest reading's stamp or, while none are heard, the node's time."""
        return self.stamp if self.states.subscription else self._node.get_clock().now().to_msg()

    def _forget(self) -> None:
        self.joints.gripper = math.nan  # which has no age of its own

    def stale(self) -> str | None:
        """Judged by arrival on this computer's steady clock, whatever stamps and /clock say."""
        return self.joints.stale(time.monotonic())

    def now(self) -> float:
        """Control time in s: steady, simulated or the lockstep stamp. It never runs backwards."""
        if self._lockstep:
            return seconds(self.stamp)
        wall, clock = time.monotonic(), self._node.get_clock()
        step, self._asked_at = wall - self._asked_at, wall
        if clock.ros_time_is_active:
            simulated = clock.now().nanoseconds * 1e-9
            moved, self._clock_was = simulated - self._clock_was, simulated
            if moved:
                self._clock_moved_at = wall
            # Commands must still age when /clock dies, and must not when it jumps.
            if wall - self._clock_moved_at < CLOCK_STALL and 0 <= moved < 1 + step:
                step = moved
        self._now += step
        return self._now

    def _take(self, message: JointState) -> None:
        if self.joints.update(message.name, message.position, message.effort, time.monotonic()):
            self.stamp = message.header.stamp
            self._on_reading()
