"""The whole offline workflow: simulator, bags, convert, train, and `policy/run` on unseen keys."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from promptdt_ros.data.convert import convert
from promptdt_ros.data.dataset import read_dataset
from promptdt_ros.experiments.recordings import record, strip
from promptdt_ros.learn.recipe import make_recipe
from promptdt_ros.learn.trainer import train
from promptdt_ros.nodes import rehearsal
from promptdt_ros.progress import track
from promptdt_ros.robot.loading import load_profile
from promptdt_ros.sim.dial import TEST_KEYS
from promptdt_ros.sim.envs import make_env
from promptdt_ros.sim.operator import Operator

ROBOT = "jaco_sim"
EPISODES = 800
DEMOS, RUNS = 50, 2  # runs of each demo


def bench_bags(seed: int = 0) -> dict[str, Any]:
    """Train on recorded bags, whole and stripped to joint states, and press unseen keys."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        bag = record(ROBOT, EPISODES, folder / "bags", seed)
        return {
            "whole": teach_from(bag, folder / "whole", seed),
            "stripped": teach_from(strip(bag, folder / "states.mcap"), folder / "stripped", seed),
        }


def teach_from(bag: Path, folder: Path, seed: int) -> dict[str, Any]:
    profile = load_profile(ROBOT)
    converted = convert([bag], data := folder / "data.hdf5", profile)
    figures = train(read_dataset(data), make_recipe(), model := folder / "model", seed)
    runs = run_unseen(model, DEMOS, RUNS, seed)
    return {
        "episodes": converted["episodes"],
        "held_out_action_error": figures["held_out_action_error"],
        "runs": len(runs),
        "success_rate": float(np.mean([run["success"] for run in runs])),
        "failures": [run for run in runs if not run["success"]],
    }


def run_unseen(model: Path, demos: int, runs: int, seed: int, timeout: float = 20) -> list[dict]:
    """Scripted demos over teleop. A run must press that key alone, and end by itself."""
    profile, rng, results = load_profile(ROBOT), np.random.default_rng(seed), []
    env = make_env(profile)
    arguments = {"model": str(model), "lockstep": True, "seed": seed, "console": False}
    with rehearsal.private_graph("jaco_dial", **arguments) as (_, client):

        def reset() -> None:
            rehearsal.start_afresh(client)

        for number in track(range(demos), "running"):
            env.reset(options={"task": (key := TEST_KEYS[number % len(TEST_KEYS)])})
            reset()
            operator = Operator(env.goals, profile.rate_hz, rng)
            rehearsal.teach(client, f"shown_{number}", operator, profile.rate_hz, lockstep=True)
            for _ in range(runs):
                reset()
                outcome = client.run(f"shown_{number}", timeout).outcome
                client.spin(0.1)  # for a late press
                success = (client.pressed, outcome) == (key, "finished")
                results.append(
                    {"key": key, "pressed": client.pressed, "outcome": outcome, "success": success}
                )
    return results
