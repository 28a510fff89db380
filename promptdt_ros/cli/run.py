"""promptdt run"""

from typing import Annotated

import typer

from promptdt_ros.cli.common import Json, Namespace, report


def command(
    demo: Annotated[str, typer.Argument(help="A demo's name; by default, the one in use.")] = "",
    timeout: Annotated[float, typer.Option(min=0, help="Seconds; 0 is the node's default.")] = 0,
    from_start: Annotated[
        bool, typer.Option("--from-start", help="First go slowly to the demo's start pose.")
    ] = False,
    namespace: Namespace = "/promptdt",
    as_json: Json = False,
) -> None:
    """Have the policy of a running graph repeat a demo. Ctrl-C cancels the run.

    Example: promptdt run key_7
    """
    from promptdt_ros.nodes.client import Client
    from promptdt_ros.srv import LoadDemo

    with Client(namespace) as client:
        if from_start:
            if demo:
                client.call(LoadDemo, "prompt_manager/load", name=demo)
            client.go_to_start()
        result = client.run(demo, timeout)
        found = {name: getattr(result, name) for name in result.get_fields_and_field_types()}
        report(found | ({"pressed": client.pressed} if client.pressed else {}), as_json)
    if result.outcome not in ("succeeded", "finished"):
        raise typer.Exit(1)
