"""Motion planning: the simulated Jaco reaches a named key by moves of one key's pitch."""

import numpy as np

from promptdt_ros.errors import SettingsError
from promptdt_ros.planning.goals import keys_of
from promptdt_ros.planning.world import Outcome, Situation
from promptdt_ros.sim import keypad
from promptdt_ros.sim.dial import DialEnv
from promptdt_ros.sim.expert import HOVER, Expert
from promptdt_ros.sim.jaco import HOME
from promptdt_ros.sim.rollout import rollout
from promptdt_ros.sim.tasks import Goal

Cell = tuple[int, int]  # column and row; key 1 is (0, 0) and key 0 is (1, 3)

PITCH = np.abs(keypad.CENTRES["5"] - keypad.CENTRES["1"]) * [1, -1]  # m per column and row
COLUMNS, ROWS = range(-1, 4), range(-1, 5)  # the keypad, and a border of one cell
CORNERS = [(column, row) for column in (-1, 3) for row in (4, -1)]
MOVES = {"move left": (-1, 0), "move right": (1, 0), "move up": (0, -1), "move down": (0, 1)}
PRESS = "press"


def _cell(point: np.ndarray) -> Cell:
    column, row = np.rint((point[:2] - keypad.CENTRES["1"]) / PITCH)
    return int(column), int(row)


class KeyMoves:
    """Success is the key pressed by contact. Pressing any other key ends the episode.

    With `remember`, each action is simulated once from each cell and then looked up.
    """

    starts = len(CORNERS)
    max_steps = 20

    def __init__(self, goal: str, remember: bool = True) -> None:
        self.key = keys_of(goal)
        if len(self.key) != 1:
            raise SettingsError(f"expected one key, as in 'press key 7', got {goal!r}")
        self.env, self.remember = DialEnv(), remember
        self._results: dict[tuple[Cell, str], tuple[np.ndarray, Cell, str]] = {}
        self._corners = [self._simulate(HOME, corner, press=False) for corner in CORNERS]
        self.reset(0)

    def reset(self, start: int) -> Situation:
        self.joint_pos, self.cell, _ = self._corners[start]
        return self._situation()

    def step(self, action: int) -> Outcome:
        options = self._options()
        name = list(options)[action]
        tried = (self.cell, name)
        if not self.remember or tried not in self._results:
            self._results[tried] = self._simulate(self.joint_pos, options[name], name == PRESS)
        self.joint_pos, self.cell, pressed = self._results[tried]
        success = pressed == self.key
        return Outcome(self._situation(), float(success), bool(pressed), success)

    def _simulate(self, start: np.ndarray, cell: Cell, press: bool) -> tuple[np.ndarray, Cell, str]:
        """The joint positions, cell and keys pressed after a servo to `cell`."""
        height = keypad.TOP if press else keypad.TOP + HOVER
        point = np.append(keypad.CENTRES["1"] + PITCH * cell, height)
        servo = Expert(self.env.profile, [Goal(point, press)])
        self.env.reset(options={"start": start})
        rollout(self.env, lambda q, _: None if servo.finished else servo(q))
        joint_pos = self.env.joint_pos
        return joint_pos, _cell(self.env.profile.chain.tool(joint_pos)), self.env.pressed

    def _options(self) -> dict[str, Cell]:
        column, row = self.cell
        options = {
            name: (column + right, row + down)
            for name, (right, down) in MOVES.items()
            if column + right in COLUMNS and row + down in ROWS
        }
        return options | ({PRESS: self.cell} if self._key_below() else {})

    def _key_below(self) -> str | None:
        return next((key for key, at in keypad.CENTRES.items() if _cell(at) == self.cell), None)

    def _situation(self) -> Situation:
        right, down = np.subtract(_cell(keypad.CENTRES[self.key]), self.cell)
        ways = [f"{abs(right)} {'right' if right > 0 else 'left'}"] if right else []
        ways += [f"{abs(down)} {'down' if down > 0 else 'up'}"] if down else []
        below = self._key_below()
        text = (
            f"The fingertip is above {f'key {below}' if below else 'no key'}. "
            f"Goal: press key {self.key}, which is {' and '.join(ways) or 'here'}."
        )
        return Situation(text, tuple(self._options()))
