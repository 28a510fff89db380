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
        elif isinstance(value, list) and any(isinstance(item, Mapping) for item in value):
            print(f"{indent}{name}:", *(f"{indent}  {as_line(item)}" for item in value), sep="\n")
        else:
            print(f"{indent}{name}: {as_line(value)}")


def as_line(value: Any) -> str:
    """For a person to read."""
    if isinstance(value, Mapping):
        return ", ".join(f"{name} {as_line(item) or 'none'}" for name, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(as_line, value)) or "none"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
