"""An MCAP file, front to back. The libraries' readers drop an unfinished chunk, or the file."""

import os
import struct
import zlib
from collections.abc import Iterator
from io import BytesIO
from typing import IO

from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode

from promptdt_ros.data.bags.framing import MAX_RECORD, Damaged, bounded, exactly, unpack
from promptdt_ros.data.bags.messages import Channel, Record, Wanted

MAGIC = b"\x89MCAP0\r\n"
HEAD = struct.Struct("<BQ")  # opcode, size
MESSAGE = struct.Struct("<H4xQ8x")  # channel, log time
FOOTER = struct.Struct("<Q12x8s")  # where the summary starts, magic
CHUNK = struct.Struct("<16xQII")  # unpacked size, checksum, size of the compression's name


def read_mcap(file: IO[bytes], wanted: Wanted) -> Iterator[Record]:
    schemas: dict[int, str] = {}
    channels: dict[int, Channel] = {}  # the wanted ones
    listed: set[int] = set()

    def unwrap(content: bytes) -> Iterator[Record]:
        at, end, message = 0, len(content), int(Opcode.MESSAGE)
        while at + HEAD.size <= end:
            opcode, size = HEAD.unpack_from(content, at)
            first = at + HEAD.size
            if (at := first + size) > end:
                return
            if opcode == message:
                number, time = MESSAGE.unpack_from(content, first)
                if number in channels:
                    yield channels[number], time, content[first + MESSAGE.size : at]
            elif opcode == Opcode.SCHEMA:
                schema = records.Schema.read(ReadDataStream(BytesIO(content[first:at])))
                schemas[schema.id] = schema.name
            elif opcode == Opcode.CHANNEL:
                found = records.Channel.read(ReadDataStream(BytesIO(content[first:at])))
                listed.add(found.id)
                kind = schemas.get(found.schema_id, "unknown")
                if wanted(made := Channel.of(found.topic, kind, found.message_encoding == "ros1")):
                    channels[found.id] = made

    # A finished file lists its channels at the end, which saves reading it to find them.
    if not list(unwrap(_summary(file))) and schemas and listed and not channels:
        return
    file.seek(len(MAGIC))
    while (head := exactly(file, HEAD.size))[0] != Opcode.DATA_END:
        opcode, size = HEAD.unpack(head)
        if not opcode:  # a power cut leaves zeros
            raise Damaged("it ends in zeros")
        content = file.read(bounded(size))
        yield from unwrap(_chunk(content, size) if opcode == Opcode.CHUNK else head + content)


def _summary(file: IO[bytes]) -> bytes:
    end = file.seek(max(file.seek(0, os.SEEK_END) - FOOTER.size, 0))
    start, magic = FOOTER.unpack(file.read().rjust(FOOTER.size))
    if magic != MAGIC or not max(end - MAX_RECORD, 0) < start < end:
        return b""
    return file.read(end - file.seek(start))


def _chunk(content: bytes, whole: int) -> bytes:
    size, checksum, name = CHUNK.unpack_from(content)
    compression = content[CHUNK.size : CHUNK.size + name].decode()
    unpacked = unpack(content[CHUNK.size + name + 8 :], compression, size)
    if checksum and len(content) == whole and zlib.crc32(unpacked) != checksum:
        raise Damaged("a chunk fails its checksum")
    return unpacked
