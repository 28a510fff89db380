"""Small things that every node needs."""

import importlib
import inspect
import time
import types
from collections.abc import Callable, Coroutine, Generator
from contextlib import suppress
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionServer, CancelResponse
from rclpy.clock import Clock, ClockType
from rclpy.event_handler import PublisherEventCallbacks
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import Bool

from promptdt_ros.errors import GraphError, PromptDTError, SettingsError

DISCOVERY = 3.0  # s that another node may take to be found
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LATCHED_EVENTS = QoSProfile(depth=20, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# Only a best-effort subscriber hears both kinds of publisher.
ANY_PUBLISHER = QoSProfile(depth=20, reliability=ReliabilityPolicy.BEST_EFFORT)


def seconds(stamp: Time) -> float:
    return stamp.sec + stamp.nanosec * 1e-9


def stamp_of(time_s: float) -> Time:
    sec, nanosec = divmod(round(time_s * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def pose_message(pose: np.ndarray, stamp: Time, frame_id: str) -> PoseStamped:
    """`pose` (7,) is a position and a quaternion."""
    message = PoseStamped()
    message.header.stamp, message.header.frame_id = stamp, frame_id
    at, turn = message.pose.position, message.pose.orientation
    at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w = pose.tolist()
    return message


def steady_timer(node: Node, period: float, callback: Callable[[], None]) -> None:
    """A timer that runs even when simulated time stands still or jumps."""
    node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def estop_publisher(node: Node) -> Any:
    """Quiet, since one of the guard's three subscriptions is expected not to match."""
    quiet = PublisherEventCallbacks(use_default_callbacks=False)
    return node.create_publisher(Bool, "estop", 10, event_callbacks=quiet)


def send_stop(estop: Any) -> None:
    """Nobody may be left believing in a stop that went nowhere."""
    estop.publish(Bool(data=True))
    if not estop.get_subscription_count():
        raise GraphError("no guard heard the stop")


def optional_type(path: str) -> Any:
    """An interface such as `control_msgs.action.GripperCommand`, which only some profiles need."""
    module, _, name = path.rpartition(".")
    try:
        return getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError):
        package = f"ros-jazzy-{module.split('.')[0].replace('_', '-')}"
        raise SettingsError(f"this profile needs {path}: install {package}") from None


def message_type(name: str) -> Any:
    """The class of a type such as `sensor_msgs/msg/Image`."""
    return optional_type(name.replace("/", "."))


def serve(node: Node, kind: Any, name: str, work: Callable[[Any], Any]) -> None:
    """A service whose `message` is what `work(request)` returns, or why it failed.

    `work` may be async. The events executor does not await service callbacks, so the response is
    sent when it ends instead.
    """
    service = node.create_service(kind, name, lambda request, _: request)
    send = service.send_response

    async def answer(request: Any, header: Any) -> None:
        try:
            message = work(request)
            message = await message if inspect.isawaitable(message) else message
            send(kind.Response(success=True, message=message), header)
        except (PromptDTError, OSError) as error:
            send(kind.Response(success=False, message=str(error)), header)

    service.send_response = lambda *asked: start(answer(*asked))


def serve_action(node: Node, kind: Any, name: str, work: Callable[[Any], Coroutine]) -> None:
    """An action whose `work(goal)` ends the goal and returns the result. It may be cancelled."""

    async def execute(goal: Any) -> None:
        goal.execute()
        result = await work(goal)
        server.notify_execute(goal, lambda _: result)

    server = ActionServer(
        node,
        kind,
        name,
        execute,
        handle_accepted_callback=lambda goal: start(execute(goal)),
        cancel_callback=lambda _: CancelResponse.ACCEPT,
    )
    # A goal must not be an executor's task (see `start`), and rclpy has no public way to say so.
    server._execute_callback = None


def start(coroutine: Coroutine) -> None:
    """Run `coroutine` up to its next `Waiter.until`, which goes on with it later.

    Given a task that waits, the events executor would poll it and use a whole core.
    """
    with suppress(StopIteration):
        coroutine.send(None)(coroutine)


class Waiter:
    """Lets a started coroutine wait for a condition while the node goes on spinning."""

    def __init__(self, node: Node) -> None:
        self._waiting: dict[Coroutine, tuple[Callable[[], Any], float]] = {}
        steady_timer(node, 0.02, self.poll)

    @types.coroutine
    def until(self, condition: Callable[[], Any], timeout: float) -> Generator[Any, None, bool]:
        if not condition():
            wait = condition, time.monotonic() + timeout
            yield lambda coroutine: self._waiting.update({coroutine: wait})
        return bool(condition())

    def poll(self) -> None:
        """A timer calls this. A callback that cannot wait for it may do so too."""
        for coroutine, (condition, deadline) in list(self._waiting.items()):
            if condition() or time.monotonic() > deadline:
                del self._waiting[coroutine]
                start(coroutine)
