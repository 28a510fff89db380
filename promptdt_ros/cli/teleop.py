"""promptdt teleop"""

import sys
from typing import Annotated

import typer

from promptdt_ros.cli.common import Namespace
from promptdt_ros.errors import SettingsError


def command(
    name: Annotated[str, typer.Argument(help="The demo's name; with --bag, the task's.")] = "",
    bag: Annotated[
        bool, typer.Option("--bag", help="Record episodes with the recorder, and not demos.")
    ] = False,
    speed: Annotated[float, typer.Option(min=0.005, max=0.25, help="Of a jog, in m/s.")] = 0.05,
    namespace: Namespace = "/promptdt",
) -> None:
    """Jog the arm of a running graph from this terminal, record it, and run the policy.

    Example: promptdt teleop key_seven
    """
    if not sys.stdin.isatty():
        raise SettingsError("teleop reads keys from a terminal, and its input is not one")
    from promptdt_ros.nodes.client import Client
    from promptdt_ros.nodes.keyboard import Keyboard

    with Client(namespace) as client:
        keyboard = Keyboard(client, name, bag, speed, lambda line: print(line, flush=True))
        client.demos()  # says so if there is no graph
        if bag:  # now, since no key is read while a call waits
            start = client.node.resolve_service_name("recorder/start")
            client.wait(lambda: client.node.count_services(start), "the collect graph's recorder")
        keyboard.attend(sys.stdin.fileno())
