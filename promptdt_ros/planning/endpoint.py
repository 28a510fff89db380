"""A critic behind an OpenAI-compatible chat endpoint that the user names."""

import json
import re
from typing import Annotated

import numpy as np
import pydantic
import urllib3

from promptdt_ros.errors import ModelError, SettingsError
from promptdt_ros.planning.world import Guide, Situation

ATTEMPTS = 3
MAX_REPLY_BYTES = 1 << 20
BUSY = (408, 429, 500, 502, 503, 504)
TASK = (
    "You are the critic of a robot that learns by trial and error. Rate each numbered action from "
    "0 (useless) to 100 (best) by the return that the robot can expect after taking it. Reply with "
    'one JSON object from every action\'s number to its rating, such as {"1": 20, "2": 95}.'
)
RATINGS = pydantic.TypeAdapter(dict[int, Annotated[float, pydantic.Field(ge=0, le=100)]])


class Endpoint:
    """`url` is the API's base, such as http://localhost:8000/v1. `timeout` is in seconds."""

    def __init__(self, url: str, model: str, guide: Guide, key: str, timeout: float) -> None:
        self.url = _checked(url).rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        if not re.fullmatch(r"[!-~]*", key):
            raise SettingsError("the endpoint's key has a space or an unusual character in it")
        self.model = model
        examples = (f"{text} Best action: {action}" for text, action in guide.examples)
        self.instructions = "\n".join([TASK, guide.rules, "Examples:", *examples])
        self.identity = repr((self.url, model, self.instructions))
        self._pool = urllib3.PoolManager(
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=timeout,
            retries=urllib3.Retry(
                ATTEMPTS - 1,
                allowed_methods=["POST"],
                status_forcelist=BUSY,
                backoff_factor=0.5,
                retry_after_max=60,
                raise_on_status=False,
            ),
        )

    def __call__(self, situation: Situation) -> np.ndarray:
        menu = (f"{number}. {action}" for number, action in enumerate(situation.actions, 1))
        messages = [
            {"role": "system", "content": self.instructions},
            {"role": "user", "content": "\n".join([situation.text, *menu])},
        ]
        for _ in range(ATTEMPTS):
            ratings = _ratings(self._post(messages), len(situation.actions))
            if ratings is not None:
                return (1 + ratings) / (1 + ratings.max())
        raise ModelError(f"{self.url}: {ATTEMPTS} replies in a row did not rate every action")

    def _post(self, messages: list[dict[str, str]]) -> bytes:
        # Errors quote nothing that the server sent, because servers echo keys.
        try:
            with self._pool.request(
                "POST",
                self.url,
                json={"model": self.model, "messages": messages},
                redirect=False,
                preload_content=False,
            ) as reply:
                if reply.status != 200:
                    hint = "the key" if reply.status in (401, 403) else "the URL and model name"
                    advice = "try again later" if reply.status in BUSY else f"check {hint}"
                    raise ModelError(f"{self.url}: HTTP {reply.status}; {advice}")
                return reply.read(MAX_REPLY_BYTES)
        except urllib3.exceptions.HTTPError as error:
            cause = type(getattr(error, "reason", error)).__name__
            raise ModelError(f"{self.url}: no answer ({cause})") from None


def _checked(url: str) -> str:
    # The URL appears in messages, so it must hold no secret.
    if not re.fullmatch(r"https?://[^@?#\s/][^@?#\s]*", url):
        raise SettingsError(
            "the endpoint must look like http://localhost:8000/v1, with no password or query"
        )
    return url


def _ratings(reply: bytes, count: int) -> np.ndarray | None:
    """The ratings (count,) in the reply's last JSON object, or None if it is malformed."""
    try:
        content = json.loads(reply)["choices"][0]["message"]["content"]
        ratings = RATINGS.validate_json(re.findall(r"\{[^{}]*\}", content)[-1])
        return np.array([ratings[number] for number in range(1, count + 1)])
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
