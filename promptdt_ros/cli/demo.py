"""promptdt demo"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from promptdt_ros.cli.common import Episodes, Json, Seed, report


def command(
    code: Annotated[str, typer.Option(help="The key to show, or up to six of them.")] = "7",
    episodes: Episodes = 3,
    seed: Seed = 0,
    model: Annotated[str, typer.Option(help="A model folder, or a shipped name.")] = "jaco_dial",
    lockstep: Annotated[bool, typer.Option("--lockstep", help="Faster than real time.")] = False,
    out: Annotated[Path, typer.Option("--out", "-o", help="The animation.")] = Path(
        "promptdt_demo.gif"
    ),
    as_json: Json = False,
) -> None:
    """Show the simulated Jaco a key once, and watch it press that key from new start poses.

    Example: promptdt demo --code 7 --episodes 5
    """
    from promptdt_ros.experiments.showcase import showcase
    from promptdt_ros.sim.animation import draw

    def tell(line: str) -> None:
        print(line, file=sys.stderr if as_json else sys.stdout, flush=True)

    result = showcase(code, episodes, seed, tell, model=model, lockstep=lockstep)
    tell("Drawing the runs...")
    summary = {"success_rate": result.success_rate, "picture": str(draw(result.clips, out))}
    details = {"code": code, "demo_pressed": result.demo_pressed, "runs": result.runs}
    report(summary | details if as_json else summary, as_json)
