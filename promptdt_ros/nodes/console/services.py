"""Calls to the graph's services, which wait without holding the node up."""

import math
from typing import Any

from action_msgs.srv import CancelGoal
from rclpy.node import Node
from std_srvs.srv import SetBool, Trigger

from promptdt_ros.errors import GraphError
from promptdt_ros.nodes.common import DISCOVERY, Waiter
from promptdt_ros.srv import ListDemos, LoadDemo, StartRecording

PATIENCE = 10.0  # s for an answer
CANCEL = "policy/run/_action/cancel_goal"  # an empty request cancels a run whoever began it
KINDS = {
    "guard/arm": SetBool,
    "guard/go_to_start": Trigger,
    "guard/reset": Trigger,
    "prompt_manager/discard": Trigger,
    "prompt_manager/list": ListDemos,
    "prompt_manager/load": LoadDemo,
    "prompt_manager/start_recording": StartRecording,
    "prompt_manager/stop_recording": Trigger,
    "sim/reset": Trigger,
    CANCEL: CancelGoal,
}


class Services:
    def __init__(self, node: Node, waiter: Waiter) -> None:
        self._waiter = waiter
        self._clients = {name: node.create_client(kind, name) for name, kind in KINDS.items()}

    async def call(self, service: str, patience: float = PATIENCE, **request: Any) -> Any:
        """The response. Raises its `message` if `success` is false."""
        client = self._clients[service]
        if not await self._waiter.until(client.service_is_ready, DISCOVERY):
            raise GraphError(f"no node serves {service}")
        answer = client.call_async(client.srv_type.Request(**request))
        await self._waiter.until(lambda: answer.done() or not client.service_is_ready(), patience)
        if not answer.done():
            client.remove_pending_request(answer)
            raise GraphError(f"{service} did not answer")
        if not getattr(answer.result(), "success", True):
            raise GraphError(answer.result().message)
        return answer.result()

    async def say(self, service: str, slow: bool = False, **request: Any) -> str:
        """The response's message."""
        return (await self.call(service, math.inf if slow else PATIENCE, **request)).message
