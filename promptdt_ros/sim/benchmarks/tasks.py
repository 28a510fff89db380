"""Each benchmark's training and test tasks, as strings that its environment takes.

The speeds, the angles and the splits are those of Xu et al. 2022 (Tables 3, 5 and 6) and of the
task files published with it, at github.com/mxu34/prompt-dt.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from promptdt_ros.sim.tasks import format_point

SPEEDS = [f"{0.075 * step:.3f}" for step in range(1, 41)]  # m/s
ANGLES = [str(radians) for radians in (
    1.2034, 0.4266, 4.9448, 4.1239, 4.0057, 3.6166, 0.2454, 2.2482, 5.9419, 0.3773, 5.4289, 5.5122,
    0.3217, 4.0993, 3.4668, 3.7543, 3.0381, 1.7781, 1.8707, 3.5281, 2.4884, 4.9556, 2.6294, 0.9042,
    0.9482, 0.3471, 4.5116, 1.8367, 1.2489, 5.2236, 3.5688, 0.5174, 3.4243, 0.9988, 4.2522, 0.7444,
    2.7960, 5.5794, 5.0094, 0.4271, 6.0368, 4.1419, 4.5162, 4.6720, 5.5778, 0.8416, 4.8819, 5.2653,
    5.2107, 0.1832,
)]  # fmt: skip
REACH_BOX = [-0.1, 0.8, 0.05], [0.1, 0.9, 0.3]  # m: where Meta-World draws its goals
CLEARANCE = 0.025  # m between any training goal of `REACH_WIDE` and any test goal
ML10_TRAINING = ("reach", "push", "pick-place", "door-open", "drawer-close", "button-press-topdown",
                 "peg-insert-side", "window-open", "sweep", "basketball")  # fmt: skip
ML10_HELD_OUT = ("drawer-open", "door-close", "shelf-place", "sweep-into", "lever-pull")


class Tasks(NamedTuple):
    train: tuple[str, ...]
    test: tuple[str, ...]

    def for_tuning(self) -> "Tasks":
        """Validation tasks cut from the training tasks, in place of the test tasks."""
        if self.train == self.test:
            return self
        held = self.train[2 :: min(len(self.train) // 2, 7)][:6]
        return Tasks(tuple(task for task in self.train if task not in held), held)


def _split(goals: Sequence[str], test: Sequence[int], train: Iterable[int] | None = None) -> Tasks:
    train = train or (number for number in range(len(goals)) if number not in test)
    return Tasks(tuple(goals[n] for n in train), tuple(goals[n] for n in test))


def _placings(families: Sequence[str], numbers: range) -> tuple[str, ...]:
    return tuple(f"{family}:{number}" for family in families for number in numbers)


# The paper gives its reach tasks by number alone, so the goals are drawn here.
_POINTS = np.random.default_rng(0).uniform(*REACH_BOX, (600, 3))
_REACH_TEST, _REACH_GOALS = [6, 9, 15, 16, 20], [format_point(point) for point in _POINTS]
_CLEAR = np.linalg.norm(_POINTS[:, None] - _POINTS[_REACH_TEST], axis=2).min(axis=1) > CLEARANCE

CHEETAH_DIR = Tasks(("1", "-1"), ("1", "-1"))
CHEETAH_VEL = _split(SPEEDS, [2, 7, 15, 23, 26])
ANT_DIR = _split(ANGLES, [6, 17, 23, 30, 41])
# Only as ranks by angle do the paper's numbers put the test tasks outside the training range.
ANT_DIR_OOD = _split(sorted(ANGLES, key=float), [1, 4, 41], [8, 13, 16, 20, 22, 26, 32, 37])
DIAL = Tasks(tuple("123458"), tuple("6790"))
REACH = _split(_REACH_GOALS, _REACH_TEST, (n for n in range(1, 21) if n not in _REACH_TEST))
REACH_WIDE = _split(_REACH_GOALS, _REACH_TEST, np.flatnonzero(_CLEAR).tolist())
ML10 = Tasks(
    _placings(ML10_TRAINING, range(40)), _placings(ML10_TRAINING + ML10_HELD_OUT, range(40, 50))
)
