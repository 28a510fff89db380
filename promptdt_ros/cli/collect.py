"""promptdt collect"""

from pathlib import Path
from typing import Annotated

import typer

from promptdt_ros.cli.common import Json, Overwrite, Robot, Seed, report
from promptdt_ros.errors import DataError


def command(
    out: Annotated[Path, typer.Option("--out", "-o", help="The dataset, or the bags' folder.")],
    robot: Robot = "jaco_sim",
    tasks: Annotated[int, typer.Option(min=1, help="How many training tasks to draw.")] = 2400,
    bags: Annotated[
        bool, typer.Option("--bags", help="Record through the ROS graph, into a new rosbag.")
    ] = False,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Make a training dataset in simulation, with a scripted expert.

    Example: promptdt collect --robot jaco_sim --tasks 500 -o dial.hdf5
    """
    from promptdt_ros.data.dataset import write_dataset
    from promptdt_ros.robot.loading import load_profile
    from promptdt_ros.sim.collect import collect

    if bags:
        from promptdt_ros.experiments.recordings import record

        report({"bag": str(record(robot, tasks, out, seed)), "episodes": tasks}, as_json)
        return
    if out.exists() and not overwrite:
        raise DataError(f"{out} exists already; add --overwrite to replace it")
    profile = load_profile(robot)
    dataset = collect(profile, tasks, seed)
    dataset.source = f"promptdt collect --robot {profile.name} --tasks {tasks} --seed {seed}"
    write_dataset(out, dataset, overwrite)
    counts = {"episodes": len(dataset.episodes), "demos": len(dataset.prompts)}
    report({"dataset": str(out), **counts, "steps": sum(map(len, dataset.episodes))}, as_json)
