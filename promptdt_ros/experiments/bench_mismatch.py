"""Dial on a bridge that is unlike the training simulation, through the real-time graph."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

from promptdt_ros.experiments.showcase import showcase
from promptdt_ros.experiments.variants import jaco_with
from promptdt_ros.sim.dial import TEST_KEYS

FAULTS = {
    "delay": 0.05,
    "loss": 0.05,
    "gain": 0.2,
    "speed": 0.5,
    "noise": 0.001,
    "wrap": True,
    "shuffle": True,
    "split": True,
}
TYPES = ("velocity", "position", "trajectory")
EPISODES = 25  # a key


def bench_mismatch(seed: int = 0) -> dict[str, Any]:
    """100 episodes for each joint-space command type, side by side. Takes about 20 minutes."""
    with ProcessPoolExecutor(len(TYPES), multiprocessing.get_context("spawn")) as pool:
        return dict(zip(TYPES, pool.map(partial(score, seed=seed), TYPES)))


def score(kind: str, seed: int, keys: str = TEST_KEYS, episodes: int = EPISODES) -> dict[str, Any]:
    """One scripted demo a key, given over the same faulty bridge."""
    with jaco_with(command={"type": kind}, simulation={"faults": FAULTS}) as profile:
        shown = [showcase(key, episodes, seed + int(key), profile=profile) for key in keys]
    runs = [run for result in shown for run in result.runs]
    return {
        "episodes": len(runs),
        "success_rate": sum(run["success"] for run in runs) / len(runs),
        "mean_steps": sum(run["steps"] for run in runs) / len(runs),
        "failures": [run for run in runs if not run["success"]],
    }
