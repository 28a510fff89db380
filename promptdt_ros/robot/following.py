"""Noticing an arm that does not follow its commands: frozen, blocked, or wired backwards."""

import numpy as np

OWED = 0.04  # rad of commanded travel, after which motion must show
PROGRESS = 0.006  # rad in the commanded direction that count as motion
DEADBAND = 0.01  # rad/s that friction may swallow


class FollowingWatch:
    """Judges each axis by progress and not by tracking error, so lag and gain error pass."""

    def __init__(self, position: np.ndarray) -> None:
        self._anchor = position.copy()
        self._owed = np.zeros_like(position)
        self._overdue = np.zeros_like(position)  # s

    def update(self, position: np.ndarray, velocity: np.ndarray, dt: float) -> tuple[int, float]:
        """Returns the axis that has gone longest without the motion it owes, and that time."""
        owed = self._owed + velocity * dt
        self._owed = owed - np.clip(owed, -DEADBAND * dt, DEADBAND * dt)
        progress = (position - self._anchor) * np.sign(self._owed)
        moved = progress >= PROGRESS
        # Progress counts from the turning point, since a lagging arm goes on the old way at first.
        self._anchor = np.where(moved | (progress <= 0), position, self._anchor)
        self._owed[moved] = 0
        self._overdue = np.where(np.abs(self._owed) >= OWED, self._overdue + dt, 0.0)
        worst = int(self._overdue.argmax())
        return worst, float(self._overdue[worst])
