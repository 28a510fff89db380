"""Small things that every node needs."""

import importlib
import inspect
import time
from collections.abc import Callable
from typing import Any

from builtin_interfaces.msg import Time
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.task import Future

from promptdt_ros.errors import PromptDTError, SettingsError

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LATCHED_EVENTS = QoSProfile(depth=20, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# Only a best-effort subscriber hears both kinds of publisher.
ANY_PUBLISHER = QoSProfile(depth=20, reliability=ReliabilityPolicy.BEST_EFFORT)


def seconds(stamp: Time) -> float:
    return stamp.sec + stamp.nanosec * 1e-9


def stamp_of(time_s: float) -> Time:
    sec, nanosec = divmod(round(time_s * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def steady_timer(node: Node, period: float, callback: Callable[[], None]) -> None:
    """A timer that runs even when simulated time stands still or jumps."""
    node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def optional_type(path: str) -> Any:
    """An interface such as `control_msgs.action.GripperCommand`, which only some profiles need."""
    module, _, name = path.rpartition(".")
    try:
        return getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError):
        package = f"ros-jazzy-{module.split('.')[0].replace('_', '-')}"
        raise SettingsError(f"this profile needs {path}: install {package}") from None


def serve(node: Node, kind: Any, name: str, work: Callable[[Any], Any]) -> None:
    """A service whose `message` is what `work(request)` returns, or why it failed.

    `work` may be async. The events executor does not await service callbacks, so the response is
    sent from a task instead.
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

    service.send_response = lambda *asked: node.executor.create_task(answer, *asked)


class Waiter:
    """Lets an async callback wait for a condition while the node goes on spinning."""

    def __init__(self, node: Node) -> None:
        self._waiting: dict[Future, tuple[Callable[[], Any], float]] = {}
        steady_timer(node, 0.02, self.poll)

    async def until(self, condition: Callable[[], Any], timeout: float) -> bool:
        if not condition():
            future = Future()
            self._waiting[future] = condition, time.monotonic() + timeout
            await future
        return bool(condition())

    def poll(self) -> None:
        for future, (condition, deadline) in list(self._waiting.items()):
            if condition() or time.monotonic() > deadline:
                del self._waiting[future]
                future.set_result(None)
