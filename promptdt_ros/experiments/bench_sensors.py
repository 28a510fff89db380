"""The models that work from sensors, through the real-time ROS graph."""

import time
from typing import Any

from promptdt_ros.nodes import rehearsal
from promptdt_ros.policy.run import SUCCEEDED

RUNS = 5
TASKS = {"jaco_dial_memory": "6", "gen3_stack": "stack"}


def bench_sensors(seed: int = 0) -> dict[str, Any]:
    """The rate includes each run's start and end, so it is a little under the profile's."""
    found = {}
    for name, task in TASKS.items():
        results, spent = [], 0.0
        with rehearsal.private_graph(name, task=task, seed=seed) as (_, client):
            for _ in range(RUNS):
                rehearsal.start_afresh(client)
                began = time.monotonic()
                results.append(client.run("", timeout=20))
                spent += time.monotonic() - began
        steps = sum(result.steps for result in results)
        found[name] = {
            "runs": RUNS,
            "failures": [result.reason for result in results if result.outcome != SUCCEEDED],
            "steps": steps,
            "missed_ticks": sum(result.missed_ticks for result in results),
            "rate_hz": steps / spent,
        }
    return found
