"""Dial on a bridge that is unlike the training simulation, through the ROS graph."""

from typing import Any

from promptdt_ros.experiments.showcase import showcase
from promptdt_ros.experiments.variants import jaco_with
from promptdt_ros.progress import track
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
# Episodes a key. Lockstep repeats a lost state until it is answered, so real time is run too.
EPISODES = {"lockstep": 25, "real_time": 5}


def bench_mismatch(seed: int = 0) -> dict[str, Any]:
    """Each joint-space command type, on the four test keys. Takes about 20 minutes."""
    cases = [(mode, kind) for mode in EPISODES for kind in TYPES]
    return {f"{mode} {kind}": score(mode, kind, seed) for mode, kind in track(cases, "cases")}


def score(mode: str, kind: str, seed: int) -> dict[str, Any]:
    """One scripted demo a key, given over the same faulty bridge."""
    with jaco_with(command={"type": kind}, simulation={"faults": FAULTS}) as profile:
        shown = [
            showcase(
                key, EPISODES[mode], seed + int(key), profile=profile, lockstep=mode == "lockstep"
            )
            for key in TEST_KEYS
        ]
    runs = [run for result in shown for run in result.runs]
    return {
        "episodes": len(runs),
        "success_rate": sum(run["success"] for run in runs) / len(runs),
        "mean_steps": sum(run["steps"] for run in runs) / len(runs),
        "failures": [run for run in runs if not run["success"]],
    }
