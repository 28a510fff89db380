"""Which tab has the arm, and the twist that it asks for. No ROS here, and no clock."""

from collections.abc import Callable

import numpy as np

from promptdt_ros.errors import GraphError
from promptdt_ros.nodes.console.request import Request

LEASE = 0.3  # s for which a jog outlives the state that the page had seen when it asked
TURN_RATE = 4.0  # rad/s for each m/s of speed
APPROACH = 4.0  # 1/s: the speed near a target, for each m still to go
ARRIVED = 0.0005  # m


class Control:
    """The first tab to act has control, until it closes or another takes over."""

    def __init__(self) -> None:
        self.holder: object | None = None
        self._jog: Request | None = None

    def claim(self, tab: object) -> None:
        if self.holder not in (None, tab):
            raise GraphError("another tab has control")
        self.holder = tab

    def take(self, tab: object, now: float) -> None:
        if self.holder is not tab and self._live(now):
            raise GraphError("another tab is jogging the arm")
        self.holder, self._jog = tab, None

    def leave(self, tab: object) -> None:
        if self.holder is tab:
            self.holder = self._jog = None

    def jog(self, tab: object, request: Request) -> None:
        self.claim(tab)
        self._jog = request if request.target or any(request.direction) else None

    def twist(self, tool: Callable[[], np.ndarray], now: float) -> np.ndarray:
        """(6,) in m/s and rad/s, given where the tool is. Zero unless a jog is live."""
        if not (jog := self._live(now)):
            return np.zeros(6)
        if not jog.target:
            move, turn = (
                v / max(1.0, np.linalg.norm(v)) for v in np.reshape(jog.direction, (2, 3))
            )
            return jog.speed * np.concatenate([move, TURN_RATE * turn])
        way = jog.target - tool()
        distance = float(np.linalg.norm(way))
        if not distance > ARRIVED:  # or NaN
            return np.zeros(6)
        return np.concatenate([way * min(APPROACH, jog.speed / distance), np.zeros(3)])

    def _live(self, now: float) -> Request | None:
        """Timed on our own clock, so a jog that was held up on its way moves nothing."""
        return self._jog if self._jog and 0 <= now - self._jog.seen <= LEASE else None
