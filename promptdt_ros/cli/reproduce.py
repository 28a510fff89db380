"""`promptdt reproduce`: the papers' experiments."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from promptdt_ros.cli.common import Json, Seed, report
from promptdt_ros.cli.plan import DEFAULT_LLM, Endpoint, LlmTimeout

command = typer.Typer(help="Run the papers' experiments.", no_args_is_help=True)


@command.command()
def vias(
    out: Annotated[Path, typer.Option(help="Folder for results. A study in it is resumed.")],
    seed: Seed = 0,
    seeds: Annotated[int, typer.Option(min=1, max=100, help="How many seeds, from --seed up.")] = 1,
    suite: Annotated[
        Literal["household", "jaco", "tuning"], typer.Option(help="The goals.")
    ] = "household",
    llm: Annotated[
        list[str] | None,
        typer.Option(
            help=f"A model's name or folder; repeat it to compare. [default: {DEFAULT_LLM}]"
        ),
    ] = None,
    endpoint: Endpoint = None,
    llm_timeout: LlmTimeout = 60,
    changes: Annotated[
        list[str] | None, typer.Option("--set", help="A setting of every method, as name=value.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Compare VIAS with plain DQN, its ablations and the LLM acting directly.

    Example: promptdt reproduce vias --seed 0 --out runs/vias
    """
    from promptdt_ros.experiments.vias import study
    from promptdt_ros.experiments.vias_suites import SUITES
    from promptdt_ros.planning.llm import llm_critic
    from promptdt_ros.settings import parse_assignments

    chosen = SUITES[suite]
    llms = {
        name: llm_critic(name, chosen.guide, endpoint, llm_timeout) for name in llm or [DEFAULT_LLM]
    }
    settings = parse_assignments(changes or [])
    report(study(chosen, llms, range(seed, seed + seeds), settings, out), as_json)
