"""A long spell of runs: does any node's memory grow, and how many ticks are missed?"""

import time
from collections import Counter
from typing import Any

import numpy as np
import psutil
from diagnostic_msgs.msg import DiagnosticArray

from promptdt_ros.nodes.rehearsal import private_graph, start_afresh
from promptdt_ros.progress import bar

DURATION, WARM_UP = 1200.0, 60.0  # s


def bench_soak(seed: int = 0) -> dict[str, Any]:
    """Runs back to back for 20 minutes, with joint states and commands at 100 Hz."""
    rng, outcomes = np.random.default_rng(seed), Counter[str]()
    missed: dict[str, int] = {}
    memory: list[list[float]] = []  # after warm-up: each node's resident MB after each run
    with private_graph("jaco_dial", seed=seed) as (processes, client), bar() as progress:

        def on_diagnostics(message: DiagnosticArray) -> None:
            for status in message.status:
                if status.hardware_id == processes.graph.namespace:
                    values = {pair.key: pair.value for pair in status.values}
                    missed[status.name.split("/")[-1]] = int(values["missed_ticks"])

        client.listen(DiagnosticArray, "/diagnostics", on_diagnostics)
        nodes = {name: psutil.Process(process.pid) for name, process in processes.by_name.items()}
        began, task = time.monotonic(), progress.add_task("seconds", total=DURATION)
        while (elapsed := time.monotonic() - began) < DURATION:
            start_afresh(client)
            outcomes[client.run(f"key_{rng.integers(10)}").outcome] += 1
            if elapsed > WARM_UP:
                memory.append([node.memory_info().rss / 1e6 for node in nodes.values()])
            progress.update(task, completed=elapsed)
        has_torch = any("torch" in part.path for part in nodes["policy"].memory_maps())
        cpu = {name: 100 * sum(node.cpu_times()[:2]) / elapsed for name, node in nodes.items()}
    return {
        "outcomes": dict(outcomes),
        "missed_ticks": missed,
        "memory_mb_after_a_minute": dict(zip(nodes, memory[0])),
        "memory_mb_at_the_end": dict(zip(nodes, memory[-1])),
        "cpu_percent_of_a_core": cpu,
        "policy_loaded_torch": has_torch,
    }
