"""What simulated tasks are made of: goals, verdicts, and points written as text."""

from typing import Literal, NamedTuple

import numpy as np

from promptdt_ros.errors import SettingsError

Split = Literal["train", "test"]
CLEAR = 0.035  # m of the tool above a thing's middle: it has been let go


class Goal(NamedTuple):
    point: np.ndarray  # (3,) m, in the base frame
    press: bool  # push down on it, or only go there
    grip: int = 0  # there, 1 closes the gripper and -1 opens it
    rotation: np.ndarray | None = None  # (3, 3) of the tool; None leaves it free


class Feedback(NamedTuple):
    reward: float
    done: bool
    success: bool


def put_down(thing: np.ndarray, place: np.ndarray, tool: np.ndarray, tolerance: float) -> bool:
    """Whether a thing's middle rests within `tolerance` m of `place`, with the hand lifted off."""
    there = np.linalg.norm((thing - place)[:2]) < tolerance and abs(thing[2] - place[2]) < 0.003
    return bool(there and tool[2] > thing[2] + CLEAR)


def parse_point(text: str, *sizes: int) -> np.ndarray:
    try:
        point = np.array(text.split(","), dtype=float)
    except ValueError:
        point = np.array([])
    if len(point) not in sizes or not np.isfinite(point).all():
        size = " or ".join(map(str, sizes))
        raise SettingsError(f"expected {size} numbers with commas between them, not '{text}'")
    return point


def format_point(point: np.ndarray) -> str:
    return ",".join(f"{value:.4f}" for value in point)
