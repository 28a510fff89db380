"""A node for programs that ask and then wait, whatever graph they talk to."""

import os
import time
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import rclpy
from rcl_interfaces.srv import SetParameters
from rclpy.experimental import EventsExecutor
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from promptdt_ros.errors import GraphError
from promptdt_ros.nodes import middleware

PATIENCE = 10.0  # s for a node to be found, or to answer
MATCHING = 0.2  # s for the other end of a topic to find this one too


class Caller:
    def __init__(self, namespace: str, check: Callable[[], None] = lambda: None) -> None:
        """`check` is called during every wait, and may raise to end it."""
        self._context, self._check = rclpy.Context(), check
        middleware.init(args=[], context=self._context)
        self.node = rclpy.create_node(
            f"client_{os.getpid()}",
            namespace="/" + namespace.strip("/"),
            context=self._context,
            start_parameter_services=False,
        )
        self._executor = EventsExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._services: dict[str, Any] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.remove_node(self.node)
        for waitable in list(self.node.waitables):  # action clients, which the node would keep
            waitable.destroy()
        self.node.destroy_node()
        self._context.try_shutdown()
        del self._executor  # which would keep the DDS participant, and its threads, for good

    def spin(self, duration: float) -> None:
        deadline = time.monotonic() + duration
        while (left := deadline - time.monotonic()) > 0:
            self._executor.spin_once(min(left, 0.02))

    def wait(self, condition: Callable[[], Any], what: str, timeout: float = PATIENCE) -> None:
        deadline = time.monotonic() + timeout
        while not condition():
            self._check()
            if time.monotonic() > deadline:
                raise GraphError(f"waited {timeout:g} s for {what} in {self.node.get_namespace()}")
            self._executor.spin_once(0.02)

    def _greet(self, kind: Any, name: str, timeout: float) -> None:
        """A server that has not yet found this client drops its answer, so this asks again."""
        service, answers, asked_at = self._service(kind, name, timeout), [], -np.inf

        def answered() -> bool:
            nonlocal asked_at
            if time.monotonic() - asked_at > MATCHING:
                asked_at = time.monotonic()
                answers.append(service.call_async(kind.Request()))
            return any(answer.done() for answer in answers)

        self.wait(answered, f"an answer from {name}", timeout)
        for answer in answers:
            service.remove_pending_request(answer)

    def _service(self, kind: Any, name: str, timeout: float = PATIENCE) -> Any:
        if name not in self._services:
            self._services[name] = self.node.create_client(kind, name)
        self.wait(self._services[name].service_is_ready, name, timeout)
        return self._services[name]

    def call(self, kind: Any, name: str, /, patience: float = PATIENCE, **request: Any) -> Any:
        """A service's response. Raises its `message` if `success` is false."""
        answer = self._service(kind, name).call_async(kind.Request(**request))
        self.wait(answer.done, f"an answer from {name}", patience)
        if not getattr(answer.result(), "success", True):
            raise GraphError(answer.result().message)
        return answer.result()

    def trigger(self, name: str, patience: float = PATIENCE) -> str:
        return self.call(Trigger, name, patience).message

    def set_parameter(self, node: str, name: str, value: Any) -> None:
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        (result,) = self.call(
            SetParameters, f"{node}/set_parameters", parameters=parameters
        ).results
        if not result.successful:
            raise GraphError(result.reason)

    def listen(self, kind: Any, topic: str, callback: Callable[[Any], Any]) -> None:
        """Subscribe, and wait until nothing would be missed."""
        self.node.create_subscription(kind, topic, callback, 1000)
        self.wait(lambda: self.node.count_publishers(topic), f"a publisher of {topic}")
        self.spin(MATCHING)

    def publisher(self, kind: Any, topic: str, qos: Any = 10) -> Any:
        """A publisher that is already heard."""
        made = self.node.create_publisher(kind, topic, qos)
        self.wait(made.get_subscription_count, f"a subscriber to {topic}")
        self.spin(MATCHING)
        return made
