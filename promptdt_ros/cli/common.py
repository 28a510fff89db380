"""Options and output that commands share."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

import typer

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Seed of every random choice.")]
Episodes = Annotated[int, typer.Option(min=1, help="How many episodes.")]
Namespace = Annotated[str, typer.Option(help="Namespace of the running graph.")]
Robot = Annotated[str, typer.Option(help="A robot profile: a YAML file, or a shipped name.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")]


def report(result: Mapping[str, Any], as_json: bool, indent: str = "") -> None:
    """Print a result as JSON, or as a line per value."""
    if as_json:
        print(json.dumps(result))
        return
    for name, value in result.items():
        if isinstance(value, Mapping):
            print(f"{indent}{name}:")
            report(value, False, indent + "  ")
        else:
            print(f"{indent}{name}: {f'{value:.4g}' if isinstance(value, float) else value}")
