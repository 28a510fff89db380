"""A subscription that a node holds only while it needs it.

Each process that wakes for a message of the control loop takes a core from that loop.
"""

import time
from collections.abc import Callable

from rclpy.node import Node
from rclpy.subscription import Subscription

from promptdt_ros.nodes.common import DISCOVERY, steady_timer

LINGER = DISCOVERY + 1  # s after `listen`, for which it is kept in any case


class OnDemand:
    def __init__(
        self,
        node: Node,
        subscribe: Callable[[], Subscription],
        needed: Callable[[], object] | None,
        on_lapse: Callable[[], None] = lambda: None,
    ) -> None:
        """It lasts from `listen` for as long as `needed` holds, and with no `needed` for ever."""
        self._node, self._subscribe, self._on_lapse = node, subscribe, on_lapse
        self.subscription: Subscription | None = None
        self.wanted_at = 0.0  # s on the steady clock
        if needed:
            steady_timer(node, 1.0, lambda: self._lapse(bool(needed())))
        else:
            self.listen()

    def listen(self) -> None:
        self.wanted_at = time.monotonic()
        self.subscription = self.subscription or self._subscribe()

    def _lapse(self, needed: bool) -> None:
        if self.subscription and not needed and time.monotonic() - self.wanted_at > LINGER:
            self._node.destroy_subscription(self.subscription)
            self.subscription = None
            self._on_lapse()
