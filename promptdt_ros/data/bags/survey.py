"""What a bag holds: each topic's count, rate and gaps."""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from statistics import median
from typing import Any

from rosbags.serde import SerdeError

from promptdt_ros.data.bags.messages import EPISODE, JOINT_STATE, PROFILE, Channel, decoder
from promptdt_ros.data.bags.reader import Bag
from promptdt_ros.robot.joint_states import STALE_AFTER, STALE_PERIODS

SAMPLE = 2000  # messages from which a rate, or the joints' names, are taken


@dataclass
class _Tally:
    count: int = 0
    last: int | None = None
    intervals: list[float] = field(default_factory=list)
    pauses: list[tuple[float, int]] = field(default_factory=list)  # s, and since when in ns


def survey(bag: Bag) -> dict[str, Any]:
    """The time between two of the recorder's episodes is no gap."""
    tallies = {channel: _Tally() for channel in bag.channels}
    first, last = 2**63, 0
    for channel, time, _ in bag.messages(lambda _: True):
        first, last, tally = min(first, time), max(last, time), tallies[channel]
        if channel.topic == EPISODE:
            for other in tallies.values():
                other.last = None
        if tally.last is not None and (interval := (time - tally.last) * 1e-9) > 0:
            if len(tally.intervals) < SAMPLE:
                tally.intervals.append(interval)
            if interval > STALE_AFTER:
                tally.pauses.append((interval, tally.last))
        tally.count, tally.last = tally.count + 1, time
    topics = {channel.topic: _topic(bag, channel, t, first) for channel, t in tallies.items()}
    found = {"files": len(bag.files), "seconds": max(last - first, 0) * 1e-9, "topics": topics}
    return found | ({"damage": bag.damage} if bag.damage else {})


def _topic(bag: Bag, channel: Channel, tally: _Tally, origin: int) -> dict[str, Any]:
    found: dict[str, Any] = {"type": channel.type, "messages": tally.count}
    if tally.intervals and channel.topic not in (EPISODE, PROFILE):
        period = median(tally.intervals)
        gaps = [pause for pause in tally.pauses if pause[0] > STALE_PERIODS * period]
        found |= {"rate_hz": 1 / period, "gaps": len(gaps)}
        if gaps:
            found["longest_gap"] = f"{max(gaps)[0]:.2f} s at {(max(gaps)[1] - origin) * 1e-9:.2f} s"
    if channel.type == JOINT_STATE:
        names: dict[str, None] = {}
        for _, _, content in islice(bag.messages(channel.__eq__), SAMPLE):
            with suppress(SerdeError):
                names |= dict.fromkeys(decoder(channel)(content, channel.type).name)
        found["joints"] = list(names)
    return found
