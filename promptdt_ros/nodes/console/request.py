"""What a page may ask for: one JSON object a message."""

import json
from typing import Annotated, Literal, Self

from pydantic import Field

from promptdt_ros.errors import SettingsError
from promptdt_ros.settings import Settings

Share = Annotated[float, Field(ge=-1, le=1)]
Metres = Annotated[float, Field(ge=-100, le=100)]


class Request(Settings):
    do: Literal[
        "stop", "cancel", "take_control", "jog", "grip",
        "record", "save", "discard", "load", "run", "go_to_start",
        "reset_guard", "arm", "disarm", "reset_sim",
    ]  # fmt: skip
    name: Annotated[str, Field(max_length=200)] = ""  # of a demo
    closed: Annotated[float, Field(ge=0, le=1)] = 0.0  # the gripper
    # A jog goes towards `target`, or else in `direction`. With neither, it has ended.
    direction: tuple[Share, Share, Share, Share, Share, Share] = (0, 0, 0, 0, 0, 0)
    target: tuple[Metres, Metres, Metres] | None = None
    speed: Annotated[float, Field(ge=0, le=0.25)] = 0.0  # m/s
    seen: float = 0.0  # the `time` of the last state that the page has had

    @classmethod
    def from_message(cls, message: str | bytes) -> Self:
        try:
            return cls.parse(json.loads(message), "request")
        except (ValueError, RecursionError):
            raise SettingsError("request: not JSON") from None
