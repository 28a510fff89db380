import threading
import time
from contextlib import ExitStack

import pytest
from _pytest.runner import runtestprotocol

from promptdt_ros.nodes.client import Client
from promptdt_ros.nodes.graph import describe_private
from promptdt_ros.nodes.processes import Processes

STALLS = [0.0]  # when this process woke from a pause that the guard would not have sat out


def watch_for_stalls():
    while True:
        slept = time.monotonic()
        time.sleep(0.05)
        if (woke := time.monotonic()) - slept > 0.15:
            STALLS.append(woke)


threading.Thread(target=watch_for_stalls, daemon=True).start()


def pytest_runtest_protocol(item, nextitem):
    """The guard rightly stops the arm when the computer stalls. Such a failure gets one retry."""
    if item.path.parent.name != "nodes":
        return None
    item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
    began, reports = time.monotonic(), runtestprotocol(item, log=False, nextitem=nextitem)
    stalled = any("stopped: stale" in text for _, text in reports[-1].sections)
    stalled |= STALLS[-1] > began
    if stalled and any(report.failed for report in reports):
        item.warn(
            pytest.PytestWarning("failed after a stall or a stale-input stop, and was run again")
        )
        reports = runtestprotocol(item, log=False, nextitem=nextitem)
    for report in reports:
        item.ihook.pytest_runtest_logreport(report=report)
    item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
    return True


@pytest.fixture
def start_graph(tmp_path):
    """Starts real node processes, and returns them with a client. No node may print a traceback."""
    log = tmp_path / "graph.log"
    with log.open("a") as output, ExitStack() as stack:

        def start(name="jaco_dial", ready=True, without=(), **arguments):
            graph = describe_private(name, arguments, without)
            processes = stack.enter_context(Processes(graph, output=output))
            client = stack.enter_context(Client(graph.namespace))
            if ready:
                client.wait(lambda: processes.check() or client.guard.state, "the guard", 60)
                client.wait_ready(bridge="mujoco_bridge" in processes.by_name)
            return processes, client

        yield start
    print(log.read_text())
    assert "Traceback" not in log.read_text()
