"""promptdt prompts"""

from pathlib import Path
from typing import Annotated

import typer

from promptdt_ros.cli.common import Json, Overwrite, report
from promptdt_ros.cli.convert import End, OwnRobot, SplitRest, Start
from promptdt_ros.errors import DataError, PromptDTError

command = typer.Typer(
    help="List, show, add and remove demos, with no graph.\n\nExample: promptdt prompts list",
    no_args_is_help=True,
)
Name = Annotated[str, typer.Argument(help="The demo's name.")]


@command.command("list")
def list_demos(as_json: Json = False) -> None:
    """List your demos, and those that come with the shipped models.

    Example: promptdt prompts list
    """
    from promptdt_ros.data.demos import read_demo
    from promptdt_ros.data.summary import describe_demo
    from promptdt_ros.files import shipped

    found: dict[str, dict] = {}
    for name, path in _paths().items():
        found[name] = {"shipped": path.is_relative_to(shipped("models"))}
        try:
            demo, profile = read_demo(path)
            found[name] |= {"robot": profile.name, **describe_demo(demo, profile)}
        except PromptDTError as error:
            found[name]["error"] = str(error)
    lines = {
        name: about.get("error")
        or f"{about['robot']}, {about['seconds']:.1f} s" + ", shipped" * about["shipped"]
        for name, about in found.items()
    }
    report({"demos": found} if as_json else lines, as_json)


@command.command()
def show(
    name: Name,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="By default, NAME.png.")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Plot a demo with its keyframes.

    Example: promptdt prompts show key_7
    """
    from promptdt_ros.data import plots
    from promptdt_ros.data.demos import named, read_demo
    from promptdt_ros.data.prompts import PromptSettings, keyframe_steps
    from promptdt_ros.data.summary import describe_demo

    demo, profile = read_demo(path := named(name, _paths()))
    steps = keyframe_steps(demo, profile, PromptSettings())
    figure = plots.plot_demo(demo, profile, steps, name)
    picture = plots.save(figure, out or Path(f"{name}.png"), overwrite)
    about = {"path": str(path), "robot": profile.name, **describe_demo(demo, profile)}
    report(about | {"keyframes": len(steps), "plot": picture}, as_json)


@command.command()
def add(
    name: Name,
    source: Annotated[Path, typer.Argument(help="A bag or a dataset.")],
    robot: OwnRobot = None,
    episode: Annotated[
        int | None, typer.Option(min=0, help="Which one, from 0, if there are several.")
    ] = None,
    start: Start = 0.0,
    end: End = None,
    split_rest: SplitRest = None,
) -> None:
    """Keep one episode of a bag or a dataset as a demo.

    Example: promptdt prompts add wave my_bag --robot my_arm.yaml --start 12 --end 20
    """
    from promptdt_ros.data.bags.options import Notes, Options
    from promptdt_ros.data.demos import DemoStore
    from promptdt_ros.data.sources import find_sources, read_source
    from promptdt_ros.robot.loading import load_profile

    options = Options.parse({"start": start, "end": end, "split_rest": split_rest}, "options")
    profile, notes = load_profile(robot) if robot else None, Notes()
    parts = (read_source(part, profile, options, notes) for part in find_sources(source))
    found = [one for part in parts for one in part if not one.prompt]
    if (episode or 0) >= len(found) or (episode is None and len(found) > 1):
        raise DataError(f"{source} has {len(found)} episodes; choose one, from 0, with --episode")
    if not (chosen := found[episode or 0]).profile:
        raise DataError(f"{source} holds no profile: name one with --robot")
    path = DemoStore(chosen.profile).save(name, chosen.episode)
    print(*notes.lines(), f"saved '{name}' in {path}", sep="\n")


@command.command()
def remove(name: Name) -> None:
    """Remove one of your demos. Its file goes to the folder `removed` beside them.

    Example: promptdt prompts remove wave
    """
    import uuid

    from promptdt_ros.data.demos import named
    from promptdt_ros.files import home

    if (path := named(name, _paths())).parent != home() / "demos":
        raise DataError(f"'{name}' comes with a model, and cannot be removed")
    (path.parent / "removed").mkdir(exist_ok=True)
    kept = path.rename(path.parent / "removed" / f"{name}.{uuid.uuid4().hex[:6]}.hdf5")
    print(f"removed '{name}'; its file is now {kept}")


def _paths() -> dict[str, Path]:
    from promptdt_ros.data.demos import find_demos
    from promptdt_ros.files import home, shipped

    return find_demos(sorted(shipped("models").glob("*/demos")), home() / "demos")
