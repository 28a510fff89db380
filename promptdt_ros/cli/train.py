"""promptdt train"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from promptdt_ros.cli.common import Json, Overwrite, Seed, report


def command(
    dataset: Annotated[Path, typer.Argument(help="An HDF5 dataset.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="The model folder to write.")],
    preset: Annotated[str, typer.Option(help="default or paper.")] = "default",
    settings: Annotated[Path | None, typer.Option(help="YAML laid over the preset.")] = None,
    changes: Annotated[
        list[str] | None, typer.Option("--set", help="One setting, as name=value.")
    ] = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train a model. Repeat the command to resume after a kill.

    Example: promptdt train dial.hdf5 -o my_model --set updates=2000 --set model.width=96
    """
    from promptdt_ros.data.dataset import read_dataset
    from promptdt_ros.learn.recipe import make_recipe
    from promptdt_ros.settings import parse_assignments

    recipe = make_recipe(preset, parse_assignments(changes or []), settings)
    data = read_dataset(dataset)
    words = ["promptdt", "train", dataset.name, "--preset", preset, "--seed", str(seed)]
    words += ["--settings", settings.name] if settings else []
    words += [word for change in changes or [] for word in ("--set", change)]
    made_by = [*filter(None, [data.source]), shlex.join(words)]

    from promptdt_ros.learn.trainer import train  # last: mistakes are reported before torch loads

    report({"model": str(out), **train(data, recipe, out, seed, overwrite, made_by)}, as_json)
