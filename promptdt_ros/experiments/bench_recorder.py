"""What the recorder and the prompt manager lose: at 1 kHz, and when they are killed."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from sensor_msgs.msg import JointState

from promptdt_ros.data.bags.messages import JOINT_STATE, types
from promptdt_ros.data.bags.reader import find_bags
from promptdt_ros.data.demos import find_demos, read_demo
from promptdt_ros.nodes.client import Client
from promptdt_ros.nodes.graph import LOCAL_ONLY, describe_private, private_namespace
from promptdt_ros.nodes.processes import Processes
from promptdt_ros.progress import track
from promptdt_ros.srv import StartRecording

RATE, SECONDS, KILLS = 1000, 60, 5
STEP = 2**-12  # rad a message, so that a position says exactly which message it came in


class Counter:
    """A driver whose first joint counts its messages."""

    def __init__(self, client: Client, qos: Any = 1000, topic: str = "/joint_states") -> None:
        self._publisher, self.count = client.node.create_publisher(JointState, topic, qos), 0
        client.wait(lambda: client.node.count_subscribers(topic), "a subscriber", 60)
        client.wait(self._publisher.get_subscription_count, "a subscriber that matches")
        client.spin(0.3)

    @staticmethod
    def of(position: Sequence[float]) -> int:
        return round(position[0] / STEP)

    def send(self, seconds: float, rate: float, then: Callable[[], Any] = lambda: None) -> int:
        """Returns the last count."""
        began = time.monotonic()
        for number in range(round(seconds * rate)):
            time.sleep(max(began + number / rate - time.monotonic(), 0))
            self.count += 1
            position = [self.count * STEP, 0.0, 0.0]
            self._publisher.publish(JointState(name=list("abc"), position=position))
        then()
        return self.count


def counts(folder: Path) -> list[int]:
    found = find_bags(folder)[0].messages(lambda channel: channel.type == JOINT_STATE)
    decode: Any = types().deserialize_cdr
    return [Counter.of(decode(content, JOINT_STATE).position) for _, _, content in found]


def bench_recorder(seed: int = 0) -> dict[str, Any]:
    """Count the joint states lost in a minute at 1 kHz, and in `kill -9` of whoever records."""
    with _recording() as (_, client, counter, folder):
        first, last = counter.count + 1, counter.send(SECONDS, RATE)
        client.trigger("recorder/stop")
        lost = len(set(range(first, last + 1)) - set(counts(folder)))
    recorder, manager = [], []
    for seconds in track(np.random.default_rng(seed).uniform(1, 2, KILLS), "killing", KILLS):
        with _recording() as (processes, client, counter, folder):
            counter.send(0.1, RATE, then=lambda: client.start_recording("open"))
            last = counter.send(seconds, RATE)
            for process in processes.by_name.values():
                process.kill()
            for process in processes.by_name.values():
                process.wait()
            demo, _ = read_demo(find_demos([], folder / "demos")["open-recovered"])
            recorder.append((last - counts(folder)[-1]) / RATE)
            manager.append((last - Counter.of(demo.obs["joint_pos"][-1])) / RATE)
    killed = {"kills": KILLS, "recorder": max(recorder), "prompt_manager": max(manager)}
    return {"sent": SECONDS * RATE, "lost": lost, "most_seconds_lost_to_a_kill": killed}


@contextmanager
def _recording() -> Iterator[tuple[Processes, Client, Counter, Path]]:
    """On a topic of its own, so that no real arm's nodes hear it."""
    os.environ.update(LOCAL_ONLY)
    with tempfile.TemporaryDirectory() as scratch:
        folder, name = Path(scratch), private_namespace()
        text = f"{{name: counter, rate_hz: 20, joints: [a, b, c], joint_states: {name}/states}}"
        (profile := folder / "arm.yaml").write_text(text)
        graph = describe_private(
            "collect", {"profile": str(profile), "namespace": name}, ["policy"]
        )
        with Processes(graph, {"PROMPTDT_HOME": scratch}) as processes, Client(name) as client:
            client.wait(lambda: client.node.count_subscribers(f"{name}/states") == 2, "nodes", 60)
            (counter := Counter(client, topic=f"{name}/states")).send(0.5, RATE)
            client.call(StartRecording, "recorder/start")
            yield processes, client, counter, folder
