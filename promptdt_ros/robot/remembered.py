"""A function of joint positions that is not worked out twice in a row."""

from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np

Result = TypeVar("Result")


class Remembered(Generic[Result]):
    """Keeps the last result: one control step, or one new demo, asks for it several times."""

    def __init__(self, work: Callable[[np.ndarray], Result]) -> None:
        self._work = work
        self._last: tuple = (None, None)

    def __call__(self, q: np.ndarray) -> Result:
        asked, last = (q.shape, q.tobytes()), self._last
        if last[0] != asked:
            last = self._last = asked, self._work(q)
        return last[1]
