"""The console node, through its WebSocket: lost connections, bad input and the token."""

import json
import socket
from contextlib import suppress
from urllib.parse import urlsplit

import psutil
import pytest
from ros_tools import assert_still, wait_for_state
from websockets import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from promptdt_ros.errors import SettingsError
from promptdt_ros.experiments.browser import printed_address
from promptdt_ros.nodes.console.server import MAX_BYTES, MAX_RATE, Server

UP = {"do": "jog", "direction": [0, 0, 1, 0, 0, 0], "speed": 0.02}


def open_tab(address):
    return connect(address.replace("http", "ws", 1) + "socket", proxy=None, max_queue=None)


def receive(tab, key):
    """The next value that comes under `key`. States come without pause, so the wait is counted."""
    for _ in range(1000):
        if key in (message := json.loads(tab.recv(20))):
            return message[key]
    pytest.fail(f"no {key} came")


def ask(tab, **request):
    tab.send(json.dumps(request))
    return receive(tab, "notice")["text"]


def jog(client, tab):
    """Answer states with a jog, as the page does, until the arm moves. Returns the last one."""
    height = client.tool[2]
    for _ in range(1000):
        tab.send(message := json.dumps(UP | {"seen": receive(tab, "time")}))
        client.spin(0.01)
        if client.guard.state == "teleop" and client.tool[2] > height + 0.003:
            return message
    pytest.fail("the arm did not move")


def listening(processes):
    found = psutil.Process(processes.by_name["console"].pid).net_connections("tcp")
    return [each.laddr.ip for each in found if each.status == psutil.CONN_LISTEN]


def test_a_lost_connection_ends_a_jog_and_a_run(start_graph, tmp_path):
    processes, client = start_graph(console=True)
    address = printed_address(client, tmp_path / "graph.log")
    assert listening(processes) == ["127.0.0.1"]
    with open_tab(address) as tab, open_tab(address) as other:
        last = jog(client, tab)
        wait_for_state(client, "idle")  # the connection is still open, but silent
        assert_still(client)
        before = client.tool
        tab.send(last)  # and what was held up in it arrives after all
        assert ask(other, **UP, seen=receive(other, "time")) == "another tab has control"
        client.spin(0.5)
        assert client.tool == pytest.approx(before, abs=5e-4)

        jog(client, tab)
        tab.socket.shutdown(socket.SHUT_RDWR)
        wait_for_state(client, "idle")
        assert_still(client)

        other.send(json.dumps({"do": "run", "name": "key_7"}))
        wait_for_state(client, "policy")
        assert ask(other, do="cancel") == "cancelled"
        wait_for_state(client, "idle")
        client.trigger("sim/reset")
        other.send(json.dumps({"do": "run", "name": "key_7"}))
        wait_for_state(client, "policy")
    wait_for_state(client, "idle")
    assert_still(client)
    assert client.pressed == ""

    client.trigger("sim/reset")
    with open_tab(address) as tab:
        tab.send(json.dumps({"do": "run", "name": "key_7"}))
        wait_for_state(client, "policy")
        processes.by_name["console"].terminate()
        wait_for_state(client, "stopped")
    assert client.guard.reason == "estop"


def test_a_token_and_bad_input(start_graph, tmp_path):
    alone = {"without": ["policy", "guard"], "ready": False, "model": "none"}
    processes, client = start_graph(console=True, console_host="127.0.0.2", **alone)
    address = printed_address(client, tmp_path / "graph.log")
    assert listening(processes) == ["127.0.0.2"]
    for path in ("/", f"/{'x' * 22}/"):
        with pytest.raises(InvalidStatus, match="403"):
            open_tab(urlsplit(address)._replace(path=path).geturl())

    with open_tab(address) as tab:
        for junk in ("", b"\xff", "[" * 2000, "[]", '{"do": "jog", "speed": NaN}'):
            tab.send(junk)
            assert receive(tab, "notice")["text"].startswith("request: ")
        assert ask(tab, do="stop") == "no guard heard the stop"
        client.demos()
        assert ask(tab, do="discard") == "nothing is being recorded"
    for flood, why in ((["x" * (MAX_BYTES + 1)], "too big"), (["x"] * 5 * MAX_RATE, "too many")):
        with open_tab(address) as tab, pytest.raises(ConnectionClosed, match=why):
            with suppress(ConnectionClosed):
                for message in flood:
                    tab.send(message)
            receive(tab, "the end")
    processes.check()


def test_two_consoles_get_a_port_each_and_a_taken_port_is_named():
    first, second = (urlsplit(Server("127.0.0.1", 0, {}).address).port for _ in range(2))
    assert first != second
    with pytest.raises(SettingsError, match=f"cannot listen on 127.0.0.1:{first}"):
        Server("127.0.0.1", first, {})
