"""promptdt bench"""

import importlib
import pkgutil
from typing import Annotated

import typer

from promptdt_ros import experiments
from promptdt_ros.cli.common import Json, Seed, report
from promptdt_ros.errors import SettingsError

# Each is a module `bench_NAME` with a function of the same name.
_MODULES = [module.name for module in pkgutil.iter_modules(experiments.__path__)]
NAMES = [name.removeprefix("bench_") for name in _MODULES if name.startswith("bench_")]


def command(
    name: Annotated[str, typer.Argument(help=f"One of: {', '.join(NAMES)}.")] = "action",
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Measure speed, memory or safety figures on this computer.

    Example: promptdt bench action
    """
    if name not in NAMES:
        raise SettingsError(f"unknown benchmark '{name}'; known: {', '.join(NAMES)}")
    module = importlib.import_module(f"promptdt_ros.experiments.bench_{name}")
    report(getattr(module, f"bench_{name}")(seed), as_json)
