"""promptdt convert"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from promptdt_ros.cli.common import Json, Overwrite, report

Start = Annotated[float, typer.Option(help="Skip this many seconds of each bag.")]
End = Annotated[float | None, typer.Option(help="Stop this many seconds into each bag.")]
SplitRest = Annotated[
    float | None, typer.Option(help="Split where the arm rests for this many seconds.")
]
OwnRobot = Annotated[
    str | None, typer.Option(help="A profile's file or name; by default, the one in the input.")
]


def command(
    inputs: Annotated[list[Path], typer.Argument(help="Bags, folders of bags, or datasets.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="The dataset to write.")],
    robot: OwnRobot = None,
    actions: Annotated[
        Literal["commands", "motion"] | None,
        typer.Option(help="By default, commands where they cover an episode."),
    ] = None,
    task: Annotated[str, typer.Option(help="The task's name, for every episode.")] = "",
    start: Start = 0.0,
    end: End = None,
    split_rest: SplitRest = None,
    stamps: Annotated[
        bool, typer.Option("--stamps", help="Time messages by their headers, not their arrival.")
    ] = False,
    keys: Annotated[
        list[str] | None, typer.Option("--key", help="An observation to take from a dataset.")
    ] = None,
    append: Annotated[bool, typer.Option("--append", help="Add to the dataset.")] = False,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Make a dataset of rosbags, or of RoboMimic, Minari or Prompt-DT data.

    Example: promptdt convert my_bag --robot my_arm.yaml -o data.hdf5 --split-rest 2
    """
    from promptdt_ros.data.bags.options import Options
    from promptdt_ros.data.convert import convert
    from promptdt_ros.robot.loading import load_profile

    cuts = {"start": start, "end": end, "split_rest": split_rest, "stamps": stamps}
    options = Options.parse(
        {"task": task, "actions": actions, "keys": keys or (), **cuts}, "options"
    )
    result = convert(
        inputs, out, load_profile(robot) if robot else None, options, append, overwrite
    )
    if not as_json:
        for name, lines in result.pop("notes").items():
            print(*(f"{name}: {line}\n" for line in lines), sep="", end="")
    report(result, as_json)
