"""The guard's services: reset, arm and go_to_start."""

from collections.abc import Callable

import numpy as np
from rclpy.node import Node
from std_srvs.srv import SetBool, Trigger

from promptdt_ros.errors import GraphError
from promptdt_ros.msg import Prompt
from promptdt_ros.nodes.arm import Arm
from promptdt_ros.nodes.commander import Commander
from promptdt_ros.nodes.common import LATCHED, Waiter, serve
from promptdt_ros.robot.guard import IDLE, RETURNING, TELEOP, Guard

RETURN_TIMEOUT = 120.0  # s


class GuardServices:
    def __init__(
        self, node: Node, guard: Guard, arm: Arm, commander: Commander, announce: Callable[[], None]
    ) -> None:
        """`announce` publishes the guard's state, so that it is out before a service's answer."""
        self._guard, self._arm, self._commander, self._announce = guard, arm, commander, announce
        self._waiter, self._prompt = Waiter(node), Prompt()
        node.create_subscription(Prompt, "prompt", lambda m: setattr(self, "_prompt", m), LATCHED)
        serve(node, Trigger, "guard/reset", self._reset)
        serve(node, SetBool, "guard/arm", self._set_armed)
        serve(node, Trigger, "guard/go_to_start", self._go_to_start)

    def _reset(self, _: Trigger.Request) -> str:
        self._guard.reset()
        self._announce()
        return f"the guard is {self._guard.state}"

    async def _set_armed(self, request: SetBool.Request) -> str:
        if request.data:
            self._guard.check_armable(self._arm.stale())
            await self._commander.prepare(self._waiter)
        self._guard.arm(request.data)
        self._announce()
        return f"the guard is {self._guard.state}, at speed_scale {self._guard.speed_scale:g}"

    async def _go_to_start(self, _: Trigger.Request) -> str:
        guard = self._guard
        await self._waiter.until(lambda: False, 0.1)  # a demo loaded just now may be on its way
        await self._waiter.until(lambda: guard.state != TELEOP, 0.5)
        prompt = self._prompt
        start = np.array(prompt.joint_pos[: len(prompt.joints)])
        if tuple(prompt.joints) != guard.profile.joints or len(start) != len(prompt.joints):
            raise GraphError("no demo is in use; load one with prompt_manager/load")
        guard.go_to(start, self._arm.now())
        if not await self._waiter.until(lambda: guard.state != RETURNING, RETURN_TIMEOUT):
            guard.stop(f"the start pose was not reached in {RETURN_TIMEOUT:g} s")
        if guard.state != IDLE or guard.reason or np.abs(guard.way_to(start)).max() > 0.05:
            raise GraphError(f"did not reach the start pose: {guard.reason or 'interrupted'}")
        return f"at the start pose of '{prompt.name}'"
