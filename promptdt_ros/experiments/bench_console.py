"""What an open console page costs the control loop."""

import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from playwright.sync_api import Browser, sync_playwright
from rclpy.node import Node

from promptdt_ros.errors import GraphError, SettingsError
from promptdt_ros.msg import Command
from promptdt_ros.nodes.client import Client
from promptdt_ros.nodes.common import seconds
from promptdt_ros.nodes.graph import describe
from promptdt_ros.nodes.processes import Processes
from promptdt_ros.nodes.rehearsal import private_graph, reset
from promptdt_ros.progress import bar

ROUNDS, RUNS = 6, 2  # the two set-ups take turns, so that a busy moment slows both
LAPTOP: Any = {"width": 1280, "height": 720}


def bench_console(seed: int = 0) -> dict[str, Any]:
    """The control loop's latency with no console, and with its page open in Chromium."""
    without: list[float] = []
    with_page: list[float] = []
    with (
        chromium() as browser,
        private_graph("jaco_dial", seed=seed) as (_, client),
        bar() as shown,
    ):
        for _ in shown.track(range(ROUNDS), description="runs with and without the page"):
            without += _delays(client)
            with _console(client) as address, browser.new_page(viewport=LAPTOP) as page:
                page.goto(address)
                page.locator("#tool:not(:empty)").wait_for()
                page.screenshot()  # so that the first picture is drawn before the timing starts
                with_page += _delays(client)
    return {
        "median_ms_no_console": 1000 * median(without),
        "median_ms_page_open": 1000 * median(with_page),
        "rise": median(with_page) / median(without) - 1,
        "ticks_no_console": len(without),
        "ticks_page_open": len(with_page),
    }


def _delays(client: Client) -> list[float]:
    """For each tick of some runs: s from a joint state's stamp until the guard sent the answer."""
    with _kept(client, "policy/command") as answered, _kept(client, "applied_command") as sent:
        for _ in range(RUNS):
            client.trigger("guard/reset")
            reset(client)
            if (result := client.run("key_7", timeout=10)).outcome == "refused":
                raise GraphError(result.reason)
    return [sent[stamp] - stamp for stamp in answered.keys() & sent.keys()]


@contextmanager
def _kept(client: Client, topic: str) -> Iterator[dict[float, float]]:
    """When each stamp was first published. Read afterwards, so that timing it slows nothing."""
    node = Node(f"stopwatch_{topic.replace('/', '_')}", context=client.node.context)
    name = client.node.resolve_topic_name(topic)
    queue, times = node.create_subscription(Command, name, print, 10_000), dict[float, float]()
    yield times
    while taken := queue.handle.take_message(Command, False):
        message, info = taken
        times.setdefault(seconds(message.header.stamp), info["source_timestamp"] * 1e-9)
    node.destroy_node()


@contextmanager
def chromium() -> Iterator[Browser]:
    """Headless, and at a lower priority than the robot's nodes, since it draws on the CPU."""
    if not (program := shutil.which("chromium")):
        raise SettingsError("chromium is not on PATH: install it, as with apt install chromium")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        script = Path(folder) / "chromium"
        script.write_text(f'#!/bin/sh\nexec nice -n 10 {shlex.quote(program)} "$@"\n')
        script.chmod(0o700)
        with playwright.chromium.launch(executable_path=script) as browser:
            yield browser


def printed_address(client: Client, log: Path) -> str:
    """Wait for a console to print its address into `log`."""
    client.wait(lambda: "http://" in log.read_text(), "the console's address", 60)
    return re.findall(r"http://\S+", log.read_text())[0]


@contextmanager
def _console(client: Client) -> Iterator[str]:
    graph = describe("jaco_dial", {"namespace": client.node.get_namespace()})
    alone = graph._replace(nodes=[node for node in graph.nodes if node.name == "console"])
    with tempfile.NamedTemporaryFile() as log, Processes(alone, output=log):
        yield printed_address(client, Path(log.name))
