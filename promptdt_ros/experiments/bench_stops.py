"""How soon the guard stops a moving arm."""

from collections import defaultdict
from typing import Any

import numpy as np

from promptdt_ros.experiments.drills import Drills, travel_after_killing_the_guard
from promptdt_ros.experiments.variants import jaco_with
from promptdt_ros.nodes.rehearsal import private_graph
from promptdt_ros.progress import track
from promptdt_ros.robot.loading import load_profile

REPEATS = 5


def bench_stops(seed: int = 0) -> dict[str, Any]:
    """Each fault in mid-run, with joint states at 100 Hz, until the stop is heard."""
    rng, delays, travel = np.random.default_rng(seed), defaultdict(list), []
    for repeat in track(range(REPEATS), "faults"):
        with private_graph("jaco_dial", seed=seed + repeat) as graph:
            drills = Drills(*graph)
            for fault in drills.faults:
                delays[fault].append(1000 * drills.run(fault, rng.uniform(0, 0.05)).delay)
        with (
            jaco_with(command={"type": "trajectory"}) as profile,
            private_graph("jaco_dial", profile=profile, seed=seed + repeat) as graph,
        ):
            travel.append(travel_after_killing_the_guard(*graph, load_profile(profile)))
    return {
        "worst_ms": {fault: max(times) for fault, times in delays.items()},
        "median_ms": {fault: float(np.median(times)) for fault, times in delays.items()},
        "worst_travel_after_guard_kill_rad": max(travel),
    }
