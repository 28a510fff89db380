"""Who may reach the console."""

import hmac
import secrets
import socket
from collections.abc import Sequence

from promptdt_ros.errors import PromptDTError

LOOPBACK = "127.0.0.1"
LOCAL_NAMES = (LOOPBACK, "localhost")


class AccessError(PromptDTError):
    """A request came from somewhere else than the console's own page."""


class Access:
    """On any address but 127.0.0.1, every path starts with a token that is new at each start."""

    def __init__(self, host: str) -> None:
        self._host = socket.gethostname() if host == "0.0.0.0" else host
        self._root = "/" if host == LOOPBACK else f"/{secrets.token_urlsafe(16)}/"

    def address(self, port: int) -> str:
        return f"http://{self._host}:{port}{self._root}"

    def admit(self, path: str, hosts: Sequence[str], origins: Sequence[str]) -> str:
        """The name that `path` asks for, given a request's Host and Origin headers."""
        root, name = path[: len(self._root)], path[len(self._root) :]
        if not (root.isascii() and hmac.compare_digest(root, self._root)):
            raise AccessError("this console needs its token: open the address that it printed")
        # A site can point its own name at 127.0.0.1, and its pages then have our origin.
        if len(hosts) != 1 or (root == "/" and hosts[0].partition(":")[0] not in LOCAL_NAMES):
            raise AccessError(f"this console answers only to {' and '.join(LOCAL_NAMES)}")
        # Browsers let any page open a WebSocket, but always say which page it was.
        if any(origin != f"http://{hosts[0]}" for origin in origins):
            raise AccessError("a page from another origin may not use this console")
        return name.partition("?")[0]
