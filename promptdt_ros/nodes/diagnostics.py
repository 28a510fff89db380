"""A node's line on /diagnostics."""

import time
from collections.abc import Callable

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from promptdt_ros.nodes.common import steady_timer


class Diagnostics:
    """Each second: the rate and latency of the ticks in it, and all the ticks missed so far."""

    def __init__(self, node: Node, describe: Callable[[], tuple[bool, str]]) -> None:
        """`describe` returns whether the node is healthy, and a message."""
        self.missed_ticks = 0
        self._node, self._describe = node, describe
        self._latencies: list[float] = []
        self._reported_at, self._missed_before = time.monotonic(), 0
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        steady_timer(node, 1.0, self._publish)

    def tick(self, began: float) -> None:
        """Count a tick that has just ended, and that `began` on the steady clock."""
        self._latencies.append(time.monotonic() - began)

    def _publish(self) -> None:
        now, latencies = time.monotonic(), 1000 * np.array(self._latencies or [0.0])
        values = {
            "rate_hz": f"{len(self._latencies) / (now - self._reported_at):.1f}",
            "latency_ms": f"{np.median(latencies):.3f}",
            "latency_max_ms": f"{latencies.max():.3f}",
            "missed_ticks": str(self.missed_ticks),
        }
        healthy, message = self._describe()
        late = self.missed_ticks > self._missed_before
        self._latencies, self._reported_at, self._missed_before = [], now, self.missed_ticks
        level = DiagnosticStatus.WARN if late else DiagnosticStatus.OK
        status = DiagnosticStatus(
            level=level if healthy else DiagnosticStatus.ERROR,
            name=self._node.get_fully_qualified_name(),
            hardware_id=self._node.get_namespace(),
            message=message,
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(array)
