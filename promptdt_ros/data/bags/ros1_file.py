"""A ROS 1 bag, front to back. rosbags' reader needs the index, and holds all of it in memory."""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import IO

from promptdt_ros.data.bags.framing import Damaged, bounded, exactly, unpack
from promptdt_ros.data.bags.messages import Channel, Record, Wanted

MAGIC = b"#ROSBAG V2.0\n"
MESSAGE, CHUNK, CHUNK_INFO, CONNECTION = b"\x02", b"\x05", b"\x06", b"\x07"
SIZE, TIME = struct.Struct("<I"), struct.Struct("<II")


def read_ros1(file: IO[bytes], wanted: Wanted) -> Iterator[Record]:
    exactly(file, len(MAGIC))
    index = int.from_bytes(_header(file, exactly(file, SIZE.size))[0][b"index_pos"], "little")
    channels: dict[bytes, Channel] = {}
    if 0 < index < file.seek(0, os.SEEK_END):
        # A finished bag lists its channels at the end, which saves unpacking it to find them.
        file.seek(index)
        with suppress(Damaged, struct.error):
            if not list(_records(file, wanted, channels, outer=True)) and not channels:
                return
    file.seek(len(MAGIC))
    yield from _records(file, wanted, channels, outer=True)


def _records(
    file: IO[bytes], wanted: Wanted, channels: dict[bytes, Channel], outer: bool = False
) -> Iterator[Record]:
    while start := file.read(SIZE.size):
        fields, size = _header(file, start)
        if (kind := fields[b"op"]) == CHUNK and outer:
            # A chunk that was still being written has size 0, and its records follow as our own.
            packed, compression = file.read(bounded(size)), fields[b"compression"].decode()
            content = unpack(packed, compression, *SIZE.unpack(fields[b"size"]))
            yield from _records(BytesIO(content), wanted, channels)
            continue
        content = exactly(file, size)
        if kind == MESSAGE and (channel := channels.get(fields[b"conn"])):
            sec, nanosec = TIME.unpack(fields[b"time"])
            yield channel, sec * 10**9 + nanosec, content
        elif kind == CONNECTION:
            made = Channel.of(fields[b"topic"].decode(), _fields(content)[b"type"].decode(), True)
            if wanted(made):
                channels[fields[b"conn"]] = made
        elif kind == CHUNK_INFO:
            return
    if outer:
        raise Damaged("it is cut short")


def _header(file: IO[bytes], start: bytes) -> tuple[dict[bytes, bytes], int]:
    """The fields of the record that begins with `start`, and the size of its content."""
    header = exactly(file, SIZE.unpack(start)[0] + SIZE.size)
    return _fields(header[: -SIZE.size]), SIZE.unpack(header[-SIZE.size :])[0]


def _fields(header: bytes) -> dict[bytes, bytes]:
    fields, at, end = {}, 0, len(header)
    while at < end:
        first = at + 4
        at = first + SIZE.unpack_from(header, at)[0]
        name, _, fields[name] = header[first:at].partition(b"=")
    return fields
