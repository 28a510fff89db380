"""From an arm's profile to a scored model: generated tasks, training and evaluation."""

import json
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from promptdt_ros.errors import SettingsError
from promptdt_ros.experiments.evaluate import evaluate
from promptdt_ros.experiments.rows import write_text
from promptdt_ros.learn.checkpoint import check_free
from promptdt_ros.learn.recipe import make_recipe
from promptdt_ros.learn.trainer import train
from promptdt_ros.policy.model import SIMULATED, Model
from promptdt_ros.robot.profile import Profile
from promptdt_ros.settings import merge
from promptdt_ros.sim.collect import collect
from promptdt_ros.sim.own_arm import simulation_of

TASKS, UPDATES = 3000, 5000
CHANGES = {"updates": UPDATES, "sequence": 24, "model": {"layers": 2, "window": 1}}


def learn_arm(
    profile: Profile,
    folder: Path,
    episodes: int,
    seed: int,
    tasks: int | None = None,
    changes: Mapping[str, Any] | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """The tasks follow from the seed, so after a kill they are generated again."""
    if not profile.region:
        raise SettingsError(f"profile '{profile.name}' has no `region`: see promptdt arm profile")
    check_free(folder, overwrite)
    began, recipe = time.monotonic(), make_recipe(changes=merge(CHANGES, changes or {}))
    if not profile.simulation:
        profile = Profile.parse(merge(profile.model_dump(), simulation_of(profile)), profile.name)
    dataset = collect(profile, tasks or TASKS, seed)
    generated = time.monotonic()
    made_by = f"promptdt arm learn {profile.name} --tasks {tasks or TASKS} --seed {seed}"
    made_by += f" (with {json.dumps(changes)})" if changes else ""
    write_text(folder / SIMULATED, profile.as_json())
    figures = train(dataset, recipe, folder, seed, overwrite, [made_by])
    trained = time.monotonic()
    scores = evaluate(Model(folder), profile, episodes, seed)
    marks = {"generated": generated, "trained": trained, "evaluated": time.monotonic()}
    minutes = {name: (mark - began) / 60 for name, mark in marks.items()}
    return {
        "model": str(folder),
        "tasks": len(dataset.episodes),
        **figures,
        **scores,
        "minutes": minutes,
    }
