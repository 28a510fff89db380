"""promptdt doctor"""

from typing import Annotated

import typer

from promptdt_ros.cli.common import Json, Namespace, Robot, report


def command(
    robot: Robot,
    model: Annotated[str | None, typer.Option(help="A model to check against the profile.")] = None,
    seconds: Annotated[float, typer.Option(min=0.5, max=3600, help="How long to listen.")] = 3.0,
    namespace: Namespace = "/promptdt",
    as_json: Json = False,
) -> None:
    """Listen to an arm without moving it, and say what is wrong.

    Example: promptdt doctor --robot my_arm.yaml
    """
    from promptdt_ros.nodes.client import Client
    from promptdt_ros.nodes.doctor import PROBLEM, Doctor
    from promptdt_ros.robot.loading import load_profile

    profile = load_profile(robot)
    with Client(namespace) as client:
        findings = Doctor(client, profile).examine(seconds, model)
    healthy = all(finding.level != PROBLEM for finding in findings)
    if as_json:
        report({"healthy": healthy, "findings": [finding._asdict() for finding in findings]}, True)
    else:
        print("\n".join(f"{level:8} {subject}: {message}" for level, subject, message in findings))
    raise typer.Exit(0 if healthy else 1)
