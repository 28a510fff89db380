"""What the page's buttons do. Each returns a line for the user, or raises the reason why not."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from rclpy.action import ActionClient
from rclpy.node import Node
from std_msgs.msg import Bool, Float64

from promptdt_ros.action import RunPolicy
from promptdt_ros.errors import GraphError
from promptdt_ros.nodes.common import DISCOVERY, Waiter, estop_publisher, send_stop
from promptdt_ros.nodes.console.request import Request
from promptdt_ros.nodes.console.services import CANCEL, Services
from promptdt_ros.nodes.console.watch import Watch


class Actions:
    """A request's `do` names the method that answers it."""

    def __init__(self, node: Node, watch: Watch) -> None:
        self.demos: list[str] = []
        self.recording = ""  # the name of the demo
        self.moving = ""  # "run" or "return", while the arm moves by itself at a page's request
        self._watch, self._waiter, self._cancelled = watch, Waiter(node), False
        self._services = Services(node, self._waiter)
        self._runs = ActionClient(node, RunPolicy, "policy/run")
        self._estop = estop_publisher(node)
        self._gripper = node.create_publisher(Float64, "teleop/gripper", 10)

    def close(self) -> None:
        """What a page set moving must not outlive the page's stop button."""
        if self.moving:
            self._estop.publish(Bool(data=True))

    async def list_demos(self) -> None:
        with suppress(GraphError):  # the next try may find the prompt manager
            self.demos = list((await self._services.call("prompt_manager/list")).names)

    async def stop(self, _: Request) -> str:
        send_stop(self._estop)
        return ""

    async def cancel(self, request: Request) -> str:
        self._cancelled = True
        if self.moving == "return":  # the guard has no other way to end one
            return await self.stop(request)
        await self._services.call(CANCEL)
        return ""

    async def grip(self, request: Request) -> str:
        self._gripper.publish(Float64(data=float(request.closed)))
        return ""

    async def record(self, request: Request) -> str:
        await self._services.call("prompt_manager/start_recording", name=request.name)
        self.recording, self._watch.pressed = request.name, ""
        return ""

    async def save(self, _: Request) -> str:
        self.recording = ""
        message = await self._services.say("prompt_manager/stop_recording")
        await self.list_demos()
        return message

    async def discard(self, _: Request) -> str:
        self.recording = ""
        return await self._services.say("prompt_manager/discard")

    async def load(self, request: Request) -> str:
        await self._services.call("prompt_manager/load", name=request.name)
        return ""

    async def run(self, request: Request) -> str:
        with self._move("run"):
            if not await self._waiter.until(self._runs.server_is_ready, DISCOVERY):
                raise GraphError("no node serves policy/run")
            self._watch.pressed = ""
            goal = await self._outcome(
                self._runs.send_goal_async(RunPolicy.Goal(prompt=request.name))
            )
            if self._cancelled:  # before there was a goal to cancel
                goal.cancel_goal_async()
            result = (await self._outcome(goal.get_result_async())).result
        said = ": ".join(dict.fromkeys(filter(None, [result.outcome, result.reason])))
        if result.outcome not in ("succeeded", "finished", "cancelled"):
            raise GraphError(said)
        return said

    async def go_to_start(self, _: Request) -> str:
        with self._move("return"):
            return await self._services.say("guard/go_to_start", slow=True)

    async def reset_guard(self, _: Request) -> str:
        return await self._services.say("guard/reset")

    async def arm(self, _: Request) -> str:
        return await self._services.say("guard/arm", data=True)

    async def disarm(self, _: Request) -> str:
        return await self._services.say("guard/arm", data=False)

    async def reset_sim(self, _: Request) -> str:
        if self.recording or self.moving:
            raise GraphError("the simulator is not reset during a recording or a run")
        self._watch.pressed = ""
        return await self._services.say("sim/reset")

    @contextmanager
    def _move(self, kind: str) -> Iterator[None]:
        if self.moving:
            raise GraphError(f"a {self.moving} is in progress")
        self.moving, self._cancelled = kind, False
        try:
            yield
        finally:
            self.moving = ""

    async def _outcome(self, future: Any) -> Any:
        await self._waiter.until(
            lambda: future.done() or not self._runs.server_is_ready(), math.inf
        )
        if not future.done():
            raise GraphError("the policy node ended during the run")
        return future.result()
