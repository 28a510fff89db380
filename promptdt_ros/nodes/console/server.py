"""The page and its WebSocket, served on a thread that shares only a queue with the node."""

import asyncio
import json
import logging
import mimetypes
import socket
import threading
import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from websockets import CloseCode, ConnectionClosed, Headers, Request, Response
from websockets.asyncio.server import ServerConnection, broadcast, serve

from promptdt_ros.errors import SettingsError
from promptdt_ros.nodes.console.access import Access, AccessError

MAX_BYTES = 2048  # in a message
MAX_RATE = 200  # messages a second
MAX_TABS = 8
HEADERS = {
    # Only our own scripts run, and no other site can frame the page to steal a click.
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "Connection": "close",
}


class Tab:
    """One open page."""

    def __init__(self, connection: ServerConnection) -> None:
        self._connection = connection
        self._shown: dict[str, Any] = {}

    def show(self, state: Mapping[str, Any]) -> None:
        """Send the entries that have changed. Never blocks, however slow the page is."""
        changes = {key: value for key, value in state.items() if self._shown.get(key, ...) != value}
        self._shown |= changes
        self.send(changes)

    def send(self, message: Mapping[str, Any]) -> None:
        connection = self._connection
        connection.loop.call_soon_threadsafe(broadcast, [connection], json.dumps(message))


class Server:
    """`events` gets (tab, "opened" | "asked" | "closed", message)."""

    def __init__(self, host: str, port: int, scene: Mapping[str, Any]) -> None:
        try:
            self._socket = socket.create_server((host, port))
        except OSError as error:
            raise SettingsError(f"cannot listen on {host}:{port}: {error.strerror}") from None
        self._access = Access(host)
        self.address = self._access.address(self._socket.getsockname()[1])
        self.events: SimpleQueue[tuple[Tab, str, str | bytes]] = SimpleQueue()
        page = Path(__file__).with_name("page")
        self._files = {path.name: path.read_bytes() for path in page.iterdir()}
        self._files["scene.json"] = json.dumps(scene).encode()
        threading.Thread(target=asyncio.run, args=[self._serve()], daemon=True).start()

    async def _serve(self) -> None:
        server = await serve(
            self._listen,
            sock=self._socket,
            process_request=self._answer,
            compression=None,
            max_size=MAX_BYTES,
            ping_interval=1,
            ping_timeout=4,
            close_timeout=0.5,
            # It logs a traceback for each connection that a browser opens ahead of need.
            logger=logging.Logger("console", logging.CRITICAL),
        )
        await server.serve_forever()

    def _answer(self, connection: ServerConnection, request: Request) -> Response | None:
        """A file or a refusal. None lets the WebSocket open."""
        hosts, origins = map(request.headers.get_all, ("Host", "Origin"))
        try:
            name = self._access.admit(request.path, hosts, origins) or "index.html"
        except AccessError as error:
            return connection.respond(HTTPStatus.FORBIDDEN, f"{error}\n")
        if name == "socket":
            full = len(connection.server.connections) >= MAX_TABS
            return connection.respond(429, f"{MAX_TABS} tabs are open\n") if full else None
        if name not in self._files:
            return connection.respond(HTTPStatus.NOT_FOUND, "no such page\n")
        kind = {"Content-Type": f"{mimetypes.guess_type(name)[0]}; charset=utf-8"}
        return Response(200, "OK", Headers(HEADERS | kind), self._files[name])

    async def _listen(self, connection: ServerConnection) -> None:
        tab, times = Tab(connection), deque([-1.0], maxlen=MAX_RATE)
        self.events.put((tab, "opened", ""))
        with suppress(ConnectionClosed):
            async for message in connection:
                times.append(time.monotonic())
                if times[-1] - times[0] < 1:
                    await connection.close(CloseCode.POLICY_VIOLATION, "too many messages")
                    break
                self.events.put((tab, "asked", message))
        self.events.put((tab, "closed", ""))
