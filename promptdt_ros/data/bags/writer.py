"""The recorder's bag: rosbag2 in MCAP, split into one file an episode.

metadata.yaml lists the finished files, so the bag stays valid whatever becomes of the open one.
"""

import json
import os
import uuid
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from mcap.writer import CompressionType, Writer

from promptdt_ros.data.bags.messages import EPISODE, PROFILE, STRING, types
from promptdt_ros.files import atomic
from promptdt_ros.robot.profile import Profile


class EpisodeFile:
    def __init__(self, path: Path, topics: Mapping[str, str]) -> None:
        """`topics` gives each topic's type."""
        self.path, self.counts = path, Counter[str]()
        self.first, self.last = 2**63, 0  # ns
        self._file = path.open("xb")
        self._writer = Writer(self._file, compression=CompressionType.NONE)
        self._writer.start("ros2", "promptdt_ros")
        schemas = {
            kind: self._writer.register_schema(kind, "ros2msg", _definition(kind))
            for kind in dict.fromkeys(topics.values())
        }
        self._channels = {
            topic: self._writer.register_channel(
                topic, "cdr", schemas[kind], {"offered_qos_profiles": ""}
            )
            for topic, kind in topics.items()
        }

    def write(self, topic: str, time: int, content: bytes) -> None:
        """`time` is in ns, and `content` is CDR."""
        self._writer.add_message(self._channels[topic], time, content, time)
        self.counts[topic] += 1
        self.first, self.last = min(self.first, time), max(self.last, time)

    def write_text(self, topic: str, time: int, text: str) -> None:
        self.write(topic, time, bytes(types().serialize_cdr(types().types[STRING](text), STRING)))

    def flush(self) -> None:
        """What is written so far now outlives this process."""
        self._writer.flush()

    def finish(self) -> None:
        self._writer.finish()
        self._file.flush()
        os.fsync(self._file.fileno())
        self._file.close()

    def abandon(self) -> None:
        with suppress(OSError):  # closing tries once more to write, which a full disk refuses
            self._file.close()


class BagWriter:
    def __init__(self, folder: Path, profile: Profile, topics: Mapping[str, str]) -> None:
        self.folder, self._profile = folder, profile
        self._topics = {PROFILE: STRING, EPISODE: STRING, **topics}
        self._finished: list[tuple[str, int, int, int]] = []
        self._counts, self._number = Counter[str](), 0

    def __len__(self) -> int:
        return len(self._finished)

    def start(self, task: str, time: int) -> EpisodeFile:
        self.folder.mkdir(parents=True, exist_ok=True)
        while (path := self.folder / f"episode_{self._number}.mcap").exists():
            self._number += 1
        file = EpisodeFile(path, self._topics)
        file.write_text(PROFILE, time, self._profile.as_json())
        marker = {"event": "start", "task": task, "id": uuid.uuid4().hex}
        file.write_text(EPISODE, time, json.dumps(marker))
        return file

    def stop(self, file: EpisodeFile, success: bool | None) -> None:
        file.write_text(EPISODE, file.last, json.dumps({"event": "stop", "success": success}))
        file.finish()
        self._finished.append((file.path.name, file.first, file.last, file.counts.total()))
        self._counts += file.counts
        with atomic(self.folder / "metadata.yaml", replace=True) as scratch:
            # JSON is YAML, and is quick enough to write again after each of a thousand episodes.
            scratch.write_text(json.dumps({"rosbag2_bagfile_information": self._metadata()}))

    def _metadata(self) -> dict[str, Any]:
        names, firsts, lasts, counts = zip(*self._finished)
        plain = {"serialization_format": "cdr", "offered_qos_profiles": ""}
        return {
            "version": 5,  # Humble's, which later releases read too
            "storage_identifier": "mcap",
            **_span(min(firsts), max(lasts), sum(counts)),
            "topics_with_message_count": [
                {
                    "topic_metadata": {"name": topic, "type": kind, **plain},
                    "message_count": self._counts[topic],
                }
                for topic, kind in self._topics.items()
            ],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": names,
            "files": [{"path": name, **_span(*rest)} for name, *rest in self._finished],
        }


def _span(first: Any, last: Any, count: Any) -> dict[str, Any]:
    return {
        "starting_time": {"nanoseconds_since_epoch": first},
        "duration": {"nanoseconds": last - first},
        "message_count": count,
    }


@cache
def _definition(kind: str) -> bytes:
    return types().generate_msgdef(kind, ros_version=2)[0].encode()
