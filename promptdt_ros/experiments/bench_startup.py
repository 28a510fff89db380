"""How long a user waits for `promptdt --help`, and for a graph to be ready."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from statistics import median
from typing import Any

from promptdt_ros.experiments.timing import timed
from promptdt_ros.nodes.client import Client
from promptdt_ros.nodes.graph import GRAPHS, LOCAL_ONLY, private_namespace
from promptdt_ros.progress import track

PROMPTDT = [sys.executable, "-m", "promptdt_ros.cli.main"]
REPEATS = 3


def bench_startup(seed: int = 0) -> dict[str, Any]:
    """Medians. Each graph that ships with a model is started, console included."""
    show_help = partial(subprocess.run, [*PROMPTDT, "--help"], capture_output=True, check=True)
    found = {"help_s": median(timed(show_help, 3 * REPEATS))}
    os.environ.update(LOCAL_ONLY)
    shipped = [name for name, (_, defaults) in GRAPHS.items() if "model" in defaults]
    for name in track(shipped, "launching", len(shipped)):
        found[f"{name}_ready_s"] = median(_launch(name, seed) for _ in range(REPEATS))
    return found


def _launch(name: str, seed: int) -> float:
    """From `promptdt up` until the guard has joint states and the policy takes goals."""
    namespace = private_namespace()
    words = [*PROMPTDT, "up", name, f"namespace:={namespace}", f"seed:={seed}"]
    with tempfile.TemporaryDirectory() as home, Client(namespace) as client:
        began, environment = time.perf_counter(), os.environ | {"PROMPTDT_HOME": home}
        with subprocess.Popen(words, env=environment, stdout=subprocess.DEVNULL) as graph:
            try:
                client.wait_ready(bridge=True)
                return time.perf_counter() - began
            finally:
                graph.terminate()
