"""What MCAP and ROS 1 files share: sized records, in chunks that may be compressed or cut short."""

import bz2
from io import BytesIO
from typing import IO

import lz4.frame
import zstandard

MAX_RECORD = 2**28  # bytes in one message or chunk
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class Damaged(Exception):
    """The rest of a file cannot be read."""


def bounded(size: int) -> int:
    if size > MAX_RECORD:
        raise Damaged(f"a record is past the limit of {MAX_RECORD // 2**20} MB")
    return size


def exactly(file: IO[bytes], size: int) -> bytes:
    if len(content := file.read(bounded(size))) < size:
        raise Damaged("it is cut short")
    return content


def unpack(content: bytes, compression: str, size: int) -> bytes:
    """Up to `size` bytes. Of a chunk that is cut short, as much as can be had."""
    if compression in ("", "none"):
        return content
    if compression == "zstd":
        return zstandard.ZstdDecompressor().stream_reader(BytesIO(content)).read(bounded(size))
    if compression == "lz4":
        return lz4.frame.LZ4FrameDecompressor().decompress(content, bounded(size))
    if compression == "bz2":
        return bz2.BZ2Decompressor().decompress(content, bounded(size))
    raise Damaged(f"its compression {compression!r:.20} is unknown")
