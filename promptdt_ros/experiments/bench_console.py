"""What an open console page costs the control loop, and how soon a lost one stops a jog."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from playwright.sync_api import Browser, Page

from promptdt_ros.errors import GraphError
from promptdt_ros.experiments.browser import LAPTOP, chromium, printed_address
from promptdt_ros.nodes.client import Client
from promptdt_ros.nodes.common import seconds
from promptdt_ros.nodes.graph import describe
from promptdt_ros.nodes.processes import Processes
from promptdt_ros.nodes.rehearsal import private_graph, reset, start_afresh
from promptdt_ros.nodes.stopwatch import publication_times
from promptdt_ros.progress import bar

ROUNDS, RUNS = 6, 2  # the two set-ups take turns, so that a busy moment slows both
STOPS = 3
MUTE = "() => { WebSocket.prototype.send = () => {} }"  # as when the network drops everything


def bench_console(seed: int = 0) -> dict[str, Any]:
    """The control loop's latency with no console, and with its page open in Chromium."""
    without: list[float] = []
    with_page: list[float] = []
    closed, silent = [], []
    with (
        chromium() as browser,
        private_graph("jaco_dial", seed=seed) as (_, client),
        bar() as shown,
    ):
        for _ in shown.track(range(ROUNDS), description="runs with and without the page"):
            without += _delays(client)
            with _console(client) as address, _page(browser, address):
                with_page += _delays(client)
        with _console(client) as address:
            for _ in range(STOPS):
                with _page(browser, address) as page:
                    closed.append(_stop_time(client, page, page.close))
                with _page(browser, address) as page:
                    silent.append(_stop_time(client, page, partial(page.evaluate, MUTE)))
    return {
        "median_ms_no_console": 1000 * median(without),
        "median_ms_page_open": 1000 * median(with_page),
        "rise": median(with_page) / median(without) - 1,
        "ticks_no_console": len(without),
        "ticks_page_open": len(with_page),
        "longest_stop_s_tab_closed": max(closed),
        "longest_stop_s_connection_silent": max(silent),
    }


def _delays(client: Client) -> list[float]:
    """For each tick of some runs: s from a joint state's stamp until the guard sent the answer."""
    with (
        publication_times(client, "policy/command") as answered,
        publication_times(client, "applied_command") as sent,
    ):
        for _ in range(RUNS):
            start_afresh(client)
            if (result := client.run("key_7", timeout=10)).outcome == "refused":
                raise GraphError(result.reason)
    return [sent[stamp] - stamp for stamp in answered.keys() & sent.keys()]


def _stop_time(client: Client, page: Page, fault: Callable[[], Any]) -> float:
    """The s from a `fault` in the middle of a jog until the guard has the arm at rest."""
    reset(client)
    height = client.tool[2]
    page.keyboard.down("e")
    client.wait(lambda: client.tool[2] > height + 0.02, "the jog")
    client.wait(lambda: client.guard.state == "teleop", "the jog")
    began = time.time()
    fault()
    client.wait(lambda: client.guard.state != "teleop", "the jog's end")
    return seconds(client.guard.header.stamp) - began


@contextmanager
def _page(browser: Browser, address: str) -> Iterator[Page]:
    with browser.new_page(viewport=LAPTOP) as page:
        page.goto(address)
        page.locator("#tool:not(:empty)").wait_for()
        page.screenshot()  # so that the first picture is drawn before any timing starts
        yield page


@contextmanager
def _console(client: Client) -> Iterator[str]:
    graph = describe("jaco_dial", {"namespace": client.node.get_namespace()})
    alone = graph._replace(nodes=[node for node in graph.nodes if node.name == "console"])
    with tempfile.NamedTemporaryFile() as log, Processes(alone, output=log):
        yield printed_address(client, Path(log.name))
