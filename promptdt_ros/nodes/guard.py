"""The guard node: the only publisher of robot commands. Its rules are in `robot.guard`."""

import math
import time
from typing import Annotated, Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from pydantic import Field
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64
from visualization_msgs.msg import MarkerArray

from promptdt_ros.msg import Command, GuardState
from promptdt_ros.nodes.arm import Arm, resolve_profile
from promptdt_ros.nodes.commander import Commander, GripperCommander
from promptdt_ros.nodes.common import ANY_PUBLISHER, LATCHED, pose_message, seconds, steady_timer
from promptdt_ros.nodes.diagnostics import Diagnostics
from promptdt_ros.nodes.guard_services import GuardServices
from promptdt_ros.nodes.lockstep import Lockstep
from promptdt_ros.nodes.markers import workspace_markers
from promptdt_ros.nodes.parameters import NodeSettings, Parameters
from promptdt_ros.robot.commands import Drive, velocity_to_action
from promptdt_ros.robot.guard import DISARMED, PERIOD, POLICY, STOPPED, TELEOP, Guard
from promptdt_ros.robot.transforms import quaternion

PAUSE, WAKING = 0.06, 0.05  # s
FORESIGHT = 0.05  # s
HEARTBEAT = 0.25  # s between repeats of an unchanged guard/state


class GuardSettings(NodeSettings):
    speed_scale: Annotated[
        float, Field(ge=0, le=1, description="Scales every motion; 0 takes the profile's")
    ] = 0.0


class GuardNode(Node):
    def __init__(self) -> None:
        super().__init__("guard")
        self._settings = Parameters(self, GuardSettings, live={"speed_scale"})
        lockstep = self._settings.values.lockstep
        profile = self._profile = resolve_profile(self, self._settings.values.profile)
        guard = self._guard = Guard(profile)
        assert profile.kinematics
        self._base = profile.kinematics.base
        self._frames = {"", self._base, *(["base", "world"] if profile.simulation else [])}
        self._arm = Arm(self, profile, lockstep, self._on_reading, guard.joints)
        self._lockstep = Lockstep(guard) if lockstep else None
        self._commander = Commander(self, profile, guard.joints)
        GuardServices(self, guard, self._arm, self._commander, self._publish_state)
        self._diagnostics = Diagnostics(self, self._describe)
        self._answers = Time()  # the stamp of the observation that the present wish answers
        self._state, self._applied_message = GuardState(), Command()
        self._timer_at = self._state_at = self._pose_at = time.monotonic()
        self._ticked_at = self._woke_at = self._commanded_at = -math.inf
        # Each policy command ticks. The timer then rests, and for good if they come as fast as it.
        self._lull = 1.2 * PERIOD if profile.rate_hz * PERIOD >= 1 else PERIOD / 4
        self._pose_owed = False  # for the latest reading

        self._applied = self.create_publisher(Command, "applied_command", 100)
        self._tool_pose = self.create_publisher(PoseStamped, "tool_pose", 10)
        self._states = self.create_publisher(GuardState, "guard/state", LATCHED)
        self.create_publisher(MarkerArray, "markers", LATCHED).publish(workspace_markers(profile))
        listen = self.create_subscription
        listen(Command, "policy/command", self._on_policy, 10)
        listen(TwistStamped, "teleop/twist", self._on_twist_stamped, ANY_PUBLISHER)
        listen(Twist, "teleop/cmd_vel", self._on_twist, ANY_PUBLISHER)
        listen(JointState, "teleop/joint_velocity", self._on_joint_velocity, ANY_PUBLISHER)
        # Three ways, so that a stop is heard from any publisher, is never dropped by a reliable
        # one, and holds if it was latched before the guard started.
        for qos in (ANY_PUBLISHER, 10, LATCHED):
            listen(Bool, "estop", self._on_estop, qos, event_callbacks=_quiet())
        if profile.gripper:
            self._gripper = GripperCommander(self, profile)
            listen(Float64, "teleop/gripper", self._on_gripper, 10)
        steady_timer(self, PERIOD, self._on_timer)

    def close(self) -> None:
        self._lockstep = None
        self._guard.stop("the guard is shutting down")
        while drive := self._guard.tick(time.monotonic(), None):
            self._send(drive)
            time.sleep(PERIOD)
        self._publish_state(log=False)

    def _on_policy(self, message: Command) -> None:
        self._guard.policy(message.values, self._arm.now())
        self._answers, self._commanded_at = message.header.stamp, time.monotonic()
        self._on_input(POLICY, message.header.stamp)

    def _on_twist_stamped(self, message: TwistStamped) -> None:
        if (frame := message.header.frame_id) not in self._frames:
            self._guard.stop(f"teleop twist is in frame '{frame:.60}', not '{self._base}'")
        self._on_twist(message.twist, message.header.stamp)

    def _on_twist(self, twist: Twist, stamp: Time | None = None) -> None:
        move, turn = twist.linear, twist.angular
        self._guard.teleop_twist([move.x, move.y, move.z, turn.x, turn.y, turn.z], self._arm.now())
        self._on_input(TELEOP, stamp or Time())

    def _on_joint_velocity(self, message: JointState) -> None:
        self._guard.teleop_joints(message.name, message.velocity, self._arm.now())
        self._on_input(TELEOP, message.header.stamp)

    def _on_estop(self, message: Bool) -> None:
        if message.data:
            self._guard.stop("estop")
            self._tick()

    def _on_gripper(self, message: Float64) -> None:
        if not math.isfinite(message.data):
            self._guard.stop("teleop gripper command is not finite")
        if self._guard.state not in (STOPPED, DISARMED):
            self._gripper.send(min(max(message.data, 0.0), 1.0))

    def _on_input(self, source: str, stamp: Time) -> None:
        if self._lockstep:
            self._lockstep.heard(source, seconds(stamp), self._arm.now())
        # Teleop waits for the timer, so that its sender's rate never sets the controller's.
        if self._lockstep or source == POLICY:
            self._tick()

    def _on_reading(self) -> None:
        self._guard.prepare()
        self._pose_owed = True
        if self._lockstep:
            self._tick()

    def _on_timer(self) -> None:
        now = time.monotonic()
        missed, self._timer_at = int((now - self._timer_at) / PERIOD - 0.5), now
        self._diagnostics.missed_ticks += max(missed, 0)
        if self._lockstep or now - self._commanded_at > self._lull:
            self._tick()

    def _waking(self, now: float) -> bool:
        """After a pause of this process or the whole computer, fresh messages are still on their
        way. They get a moment to arrive before anything is called stale. A stop never waits.
        """
        if now - self._ticked_at > PAUSE and now - self._woke_at > 10 * WAKING:
            self._woke_at = now
        self._ticked_at = now
        return now - self._woke_at < WAKING and self._guard.state != STOPPED

    def _tick(self) -> None:
        began, now, guard = time.monotonic(), self._arm.now(), self._guard
        guard.speed_scale = self._settings.values.speed_scale or self._profile.speed_scale
        if not self._lockstep:
            drive = None if self._waking(began) else guard.tick(now, self._stale(began, now))
        elif self._lockstep.due(now):
            q = guard.joints.position
            drive = guard.tick(now, None, 1 / self._profile.rate_hz) or Drive(0 * q, q)
        else:
            drive = None
        if drive:
            self._send(drive)
            self._diagnostics.tick(began)
        self._publish_state()
        if self._pose_owed and (self._lockstep or began - self._pose_at > PERIOD / 2):
            self._pose_owed, self._pose_at = False, began
            self._publish_pose()

    def _publish_pose(self) -> None:
        """After a tick and not on a reading, where it would hold up the command."""
        if self._tool_pose.get_subscription_count():
            tool = self._profile.chain.frames(self._arm.joints.position)[-1]
            pose = np.append(tool[:3, 3], quaternion(tool[:3, :3]))
            self._tool_pose.publish(pose_message(pose, self._arm.stamp, self._base))

    def _stale(self, wall: float, now: float) -> str | None:
        """A policy that is starved of joint states may look late before they do. They are named."""
        return self._guard.joints.stale(wall + FORESIGHT * self._guard.policy_overdue(now))

    def _send(self, drive: Drive) -> None:
        if grip := self._guard.grip:
            self._gripper.send(float(grip > 0))
        self._commander.send(drive, self._arm.stamp if self._lockstep else None)
        action = velocity_to_action(self._profile, drive.target, drive.velocity, grip)
        message = self._applied_message
        message.values = action.tolist()
        message.header.stamp = self._answers if self._guard.follows(POLICY) else self._arm.stamp
        self._applied.publish(message)

    def _publish_state(self, log: bool = True) -> None:
        guard, last, now = self._guard, self._state, time.monotonic()
        changed = (guard.state, guard.reason) != (last.state, last.reason)
        if changed or now - self._state_at > HEARTBEAT:
            self._state = GuardState(state=guard.state, reason=guard.reason)
            self._state.header.stamp = self.get_clock().now().to_msg()
            self._state.speed_scale, self._state_at = guard.speed_scale, now
            self._states.publish(self._state)
        if self._profile.gripper and guard.state != last.state:
            self._gripper.forget()
        if changed and log and guard.state in (STOPPED, DISARMED):
            self.get_logger().warning(f"{guard.state}: {guard.reason}")

    def _describe(self) -> tuple[bool, str]:
        stale = self._arm.stale()
        reason = self._guard.reason or stale
        return self._guard.state != STOPPED and not stale, f"{self._guard.state} {reason or ''}"


def _quiet() -> Any:
    """Two of the three estop subscriptions are expected not to match any one publisher."""
    return SubscriptionEventCallbacks(use_default_callbacks=False)


create = GuardNode
