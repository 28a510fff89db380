"""Picking control steps out of a faster, uneven stream of readings."""


class Ticker:
    def __init__(self, rate_hz: float) -> None:
        self.period = 1 / rate_hz
        self.missed = 0
        self._next: float | None = None

    def due(self, now: float) -> int:
        """How many ticks have fallen due by a reading at `now` (s). Usually 0 or 1."""
        if self._next is None:
            self._next = now
        # A reading that is a little early for its tick beats one that is a whole reading late.
        ticks = int((now - self._next) / self.period + 1.1) if now + self.period > self._next else 0
        self._next += ticks * self.period
        self.missed += max(ticks - 1, 0)
        return ticks
