"""When the guard may answer a state in lockstep: once a stamp, and after its commander has."""

import time

from promptdt_ros.robot.guard import POLICY, Guard

PATIENCE = 5.0  # s on the wall, after which a silent commander no longer holds time still


class Lockstep:
    def __init__(self, guard: Guard) -> None:
        self._guard, self._period = guard, 1 / guard.profile.rate_hz
        self._answered = self._input = -1.0
        self._paced_by = ""
        self._paced_at = 0.0

    def heard(self, source: str, stamp: float, now: float) -> None:
        """A source that echoes state stamps sets the pace. Its message may overtake the state."""
        if abs(stamp - now) < 1.5 * self._period:
            self._input, self._paced_by, self._paced_at = stamp, source, time.monotonic()
        elif source == self._paced_by:
            self._paced_by = ""

    def due(self, now: float) -> bool:
        """Whether to answer the state stamped `now`."""
        if now == self._answered:
            return False
        if self._paced_by == POLICY and not self._guard.follows(POLICY):
            self._paced_by = ""
        if self._paced_by and time.monotonic() - self._paced_at < PATIENCE:
            due = self._input == now
        else:
            due = self._guard.busy
        if due:
            self._answered = now
        return due
