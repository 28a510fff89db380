"""A rosbag2 sqlite3 file, in the order in which it was written."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from promptdt_ros.data.bags.messages import Channel, Record, Wanted

MAGIC = b"SQLite format 3\0"


def read_sqlite(path: Path, wanted: Wanted) -> Iterator[Record]:
    # A killed recorder leaves its last messages in the -wal file, which `immutable` ignores.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)) as database:
        database.execute("PRAGMA writable_schema=ON")  # or a cut file is refused as a whole
        topics = database.execute("SELECT id, name, type FROM topics")
        found = {number: Channel.of(topic, kind) for number, topic, kind in topics}
        channels = {int(number): channel for number, channel in found.items() if wanted(channel)}
        if channels:
            chosen = f"topic_id IN ({','.join('?' * len(channels))})"
            query = f"SELECT topic_id, timestamp, data FROM messages WHERE {chosen} ORDER BY id"
            for number, time, content in database.execute(query, list(channels)):
                yield channels[number], time, content
