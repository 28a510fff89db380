"""What a user may ask of a conversion, and what they are told of it."""

from collections import Counter, defaultdict
from typing import Literal, Self

from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from promptdt_ros.settings import Settings

EXAMPLES = 3


class Options(Settings):
    task: str = ""  # replaces the recorded names
    actions: Literal["commands", "motion"] | None = None  # None: commands where they cover it
    start: NonNegativeFloat = 0.0  # s into the bag
    end: PositiveFloat | None = None
    split_rest: PositiveFloat | None = None  # s
    stamps: bool = False  # time messages by their headers, and not by when they were recorded
    keys: tuple[str, ...] = ()  # the observations to take from another project's dataset

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.end and self.end <= self.start:
            raise ValueError("end must be after start")
        return self

    @property
    def ranged(self) -> bool:
        return bool(self.start or self.end)


class Notes:
    """Events by kind, so that a thousand gaps make one line."""

    def __init__(self) -> None:
        self._counts = Counter[str]()
        self._examples = defaultdict[str, list[str]](list)

    def add(self, what: str, example: str = "") -> None:
        self._counts[what] += 1
        if example and example not in self._examples[what] and self._counts[what] <= EXAMPLES:
            self._examples[what].append(example)

    def lines(self) -> list[str]:
        return [
            what
            + f" ({count})" * (count > 1)
            + f": {', '.join(self._examples[what])}" * bool(self._examples[what])
            + ", ..." * (count > EXAMPLES and bool(self._examples[what]))
            for what, count in self._counts.items()
        ]
