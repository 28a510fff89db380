"""A rosbag2 sqlite3 file, in the order in which it was written."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from promptdt_ros.data.bags.framing import Damaged
from promptdt_ros.data.bags.messages import Channel, Record, Wanted

MAGIC = b"SQLite format 3\0"
TOPICS = "SELECT id, name, type FROM topics WHERE typeof(name) = 'text' AND typeof(type) = 'text'"
MESSAGES = """SELECT topic_id, timestamp, data FROM messages
    WHERE topic_id IN ({}) AND typeof(timestamp) = 'integer' AND typeof(data) = 'blob'
    ORDER BY id"""


def read_sqlite(path: Path, wanted: Wanted) -> Iterator[Record]:
    with path.open("rb") as file:
        page = max(int.from_bytes(file.read(18)[16:]), 512)
    if not (torn := path.stat().st_size % page):
        yield from _read(path, wanted)
        return
    # sqlite3 would fill the torn last page with zeros, and those would pass for positions.
    with tempfile.TemporaryDirectory() as scratch:
        os.truncate(copy := shutil.copyfile(path, Path(scratch, "cut")), path.stat().st_size - torn)
        yield from _read(copy, wanted)
    raise Damaged("it is cut short")


def _read(path: Path, wanted: Wanted) -> Iterator[Record]:
    # A killed recorder leaves its last messages in the -wal file, which `immutable` ignores.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)) as database:
        database.execute("PRAGMA writable_schema=ON")  # or a cut file is refused as a whole
        found = {
            number: Channel.of(topic, kind) for number, topic, kind in database.execute(TOPICS)
        }
        if channels := {number: channel for number, channel in found.items() if wanted(channel)}:
            query = MESSAGES.format(",".join("?" * len(channels)))
            for number, time, content in database.execute(query, list(channels)):
                yield channels[number], time, content
