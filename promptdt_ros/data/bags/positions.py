"""Decoding joint states quickly: a driver's messages differ only in their stamps and numbers."""

import struct
from typing import Any

from promptdt_ros.data.bags.messages import Channel, decoder

STAMP_END = 12  # bytes, in ROS 1 and in ROS 2


class PositionDecoder:
    """Of what it returns, only `name` and `position` are kept current, until the next call."""

    def __init__(self, channel: Channel) -> None:
        self._decode, self._ros1 = decoder(channel), channel.ros1
        self._layouts: dict[int, tuple[bytes, int, struct.Struct, Any]] = {}  # by message size

    def __call__(self, content: bytes, kind: str) -> Any:
        known = self._layouts.get(len(content))
        if known and content.startswith(known[0], STAMP_END):
            _, start, numbers, message = known
            message.position = numbers.unpack_from(content, start)
            return message
        message = self._decode(content, kind)
        message.position, start = message.position.tolist(), self._start(message)
        order = "<" if self._ros1 or content[1] else ">"
        if message.position:
            numbers = struct.Struct(f"{order}{len(message.position)}d")
            self._layouts[len(content)] = content[STAMP_END:start], start, numbers, message
        return message

    def _start(self, message: Any) -> int:
        """Where the positions begin: after the frame and the names, and two arrays' lengths."""
        sizes = [len(text.encode()) for text in (message.header.frame_id, *message.name)]
        if self._ros1:
            return STAMP_END + sum(4 + size for size in sizes) + 2 * 4
        # CDR ends a string with a zero and pads it to 4 bytes, and aligns doubles after byte 4.
        end = STAMP_END + sum(4 + (size + 4) // 4 * 4 for size in sizes) + 2 * 4
        return end + (end - 4) % 8
