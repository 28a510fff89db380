"""promptdt inspect"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from promptdt_ros.cli.common import Json, Overwrite, as_line, report
from promptdt_ros.cli.convert import OwnRobot
from promptdt_ros.errors import DataError

MOST_TASKS = 20  # listed in text


def command(
    thing: Annotated[str, typer.Argument(help="A bag, dataset, demo or model: a path or a name.")],
    robot: OwnRobot = None,
    plot: Annotated[Path | None, typer.Option(help="Also draw it, as .png, .svg or .pdf.")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Show what a bag, dataset, demo or model holds.

    Example: promptdt inspect my_bag --plot my_bag.png
    """
    from promptdt_ros.data.demos import NAME
    from promptdt_ros.files import home, shipped
    from promptdt_ros.policy.card import CARD

    places = [Path(thing)]
    if NAME.fullmatch(thing):
        places += [shipped("models") / thing, home() / "demos" / f"{thing}.hdf5"]
        places += sorted(shipped("models").glob(f"*/demos/{thing}.hdf5"))
    path = next(filter(Path.exists, places), places[0])
    found, draw = _model(path) if (path / CARD).exists() else _data(path, robot)
    if plot:
        from promptdt_ros.data import plots

        found["plot"] = plots.save(draw(plots), plot, overwrite)
    report(found if as_json else _readable(found), as_json)


def _model(folder: Path) -> tuple[dict[str, Any], Callable]:
    from promptdt_ros.policy.model import Model

    card = (model := Model(folder)).card
    found = {"kind": "model", "path": str(model.folder)}
    found |= card.model_dump(mode="json", exclude={"normalisation", "signature", "sha256"})
    if card.signature:
        found |= card.signature.model_dump(mode="json", include={"joints", "action", "rate_hz"})
        found |= card.signature.observation.model_dump(mode="json", include={"keys"})
    found |= {"demos": sorted(path.stem for path in model.demos.glob("*.hdf5"))}  # type: ignore[dict-item]
    spread = card.normalisation
    return found, lambda plots: plots.plot_normalisation(spread.mean, spread.scale, folder.name)


def _data(path: Path, robot: str | None) -> tuple[dict[str, Any], Callable]:
    from promptdt_ros.data.dataset import Dataset
    from promptdt_ros.data.foreign import read_any
    from promptdt_ros.data.prompts import PromptSettings, keyframe_steps
    from promptdt_ros.data.sources import find_sources
    from promptdt_ros.data.summary import describe_bag, describe_dataset
    from promptdt_ros.robot.loading import load_profile

    parts, whole = {}, Dataset([])
    for source in find_sources(path):
        if isinstance(source, Path):
            data = read_any(source)
            demo = len(data.episodes) == 1 and data.profile and source.parent.name == "demos"
            parts[str(source)] = {"kind": "demo" if demo else "dataset"} | describe_dataset(data)
        else:
            about, data = describe_bag(source, load_profile(robot) if robot else None)
            parts[str(source.path)] = {"kind": "bag"} | about
        whole = Dataset(whole.episodes + (data.episodes or data.prompts), data.profile)

    def draw(plots: Any) -> Any:
        if not whole.episodes:
            raise DataError(f"{path}: no episode to plot")
        if len(whole.episodes) > 1 or not whole.profile:
            return plots.plot_dataset(whole, path.name)
        steps = keyframe_steps(whole.episodes[0], whole.profile, PromptSettings())
        return plots.plot_demo(whole.episodes[0], whole.profile, steps, path.name)

    return (parts if len(parts) > 1 else parts.popitem()[1]), draw


def _readable(value: Any, name: str = "") -> Any:
    if isinstance(value, list) and name == "notes":
        return "; ".join(map(str, value)) or "none"
    if not isinstance(value, dict):
        return value
    if name == "tasks":
        lines = {task: as_line(figures) for task, figures in list(value.items())[:MOST_TASKS]}
        return lines | (
            {"...": f"{len(value)} in all; --json lists them"} if len(value) > MOST_TASKS else {}
        )
    return {key: _readable(inner, key) for key, inner in value.items()}
