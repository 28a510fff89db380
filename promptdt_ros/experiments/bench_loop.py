"""From a joint state to the robot's command, against bare rclpy nodes over the same three hops."""

import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from promptdt_ros.data.demos import DemoStore
from promptdt_ros.errors import GraphError
from promptdt_ros.nodes.client import Client
from promptdt_ros.nodes.graph import private_namespace
from promptdt_ros.nodes.ideal_arm import IdealArm
from promptdt_ros.nodes.rehearsal import private_graph
from promptdt_ros.policy.card import CARD
from promptdt_ros.policy.model import Model
from promptdt_ros.progress import track
from promptdt_ros.robot.loading import load_profile

RATES = [(100, 20), (100, 100), (500, 500)]  # Hz: of joint states, and of the policy
ROUNDS, RUNS = 3, 2  # the set-ups take turns, so that a busy moment slows all of them
BARE_TIME = 3.0  # s a round
WARM_UP = 0.5  # s in which a state may have waited for the relays to start
DEMO = "key_7"


def bench_loop(seed: int = 0) -> dict[str, Any]:
    """Latencies of the shipped Jaco model's graph, by the rate at which it acts."""
    delays: dict[int, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    missed = dict.fromkeys((rate for _, rate in RATES), 0)
    for state_hz, rate in track(RATES * ROUNDS, "timing loops", len(RATES) * ROUNDS):
        answered, late = _ours(state_hz, rate, np.random.default_rng(seed))
        delays[rate]["ours"] += answered
        missed[rate] += late
        for executor in ("default", "events"):
            delays[rate][executor] += _bare(state_hz, rate, executor)
    return {f"{rate}_hz": _figures(delays[rate], missed[rate]) for rate in delays}


def _figures(delays: dict[str, list[float]], missed: int) -> dict[str, float]:
    ours, bare, events = (1e6 * np.median(delays[name]) for name in ("ours", "default", "events"))
    return {
        "median_us": ours,
        "p99_us": 1e6 * np.quantile(delays["ours"], 0.99),
        "bare_us": bare,
        "bare_p99_us": 1e6 * np.quantile(delays["default"], 0.99),
        "ratio": ours / bare,
        "bare_events_executor_us": events,
        "ratio_to_events_executor": ours / events,
        "ticks": len(delays["ours"]),
        "missed_ticks": missed,
    }


def _ours(state_hz: int, rate: int, rng: np.random.Generator) -> tuple[list[float], int]:
    delays, missed = [], 0
    with tempfile.TemporaryDirectory() as folder:
        path, model = _at_rate(rate, Path(folder))
        profile = load_profile(path)
        start = DemoStore(profile, [model / "demos"]).load(DEMO).obs["joint_pos"][0]
        arguments = {"profile": str(path), "model": str(model), "console": True}
        with private_graph("jaco_dial", ["mujoco_bridge"], None, **arguments) as (_, client):
            arm = IdealArm(client, profile, state_hz)
            client.wait_ready()
            for _run in range(RUNS):
                arm.position = start + rng.uniform(-0.05, 0.05, len(start))
                client.spin(0.1)
                if (result := client.run(DEMO, BARE_TIME)).outcome in ("refused", "stopped"):
                    raise GraphError(f"at {rate} Hz the run was {result.outcome}: {result.reason}")
                delays += arm.delays()[: result.steps - 1]  # the rest bring the arm to a stop
                missed += result.missed_ticks
    return delays, missed


def _at_rate(rate: int, folder: Path) -> tuple[Path, Path]:
    """The shipped profile and model, relabelled. A step costs the same at any rate."""
    profile, shipped = folder / "profile.yaml", Model("jaco_dial")
    profile.write_text(f"extends: jaco_sim\nrate_hz: {rate}\nobject: null\n")
    assert shipped.card.signature
    signature = shipped.card.signature.model_copy(update={"rate_hz": rate})
    model = Path(shutil.copytree(shipped.folder, folder / "model"))
    (model / CARD).write_text(
        shipped.card.model_copy(update={"signature": signature}).model_dump_json()
    )
    return profile, model


def _bare(state_hz: int, rate: int, executor: str) -> list[float]:
    namespace = private_namespace()
    with ExitStack() as stack:
        for hop in ("policy", "guard"):
            program = [sys.executable, "-m", "promptdt_ros.nodes.relay", hop, executor]
            ros = ["--ros-args", "-r", f"__ns:={namespace}"]
            relay = stack.enter_context(subprocess.Popen([*program, str(state_hz // rate), *ros]))
            stack.callback(relay.terminate)
        client = stack.enter_context(Client(namespace))
        arm = IdealArm(client, load_profile("jaco_sim"), state_hz)
        client.spin(WARM_UP + BARE_TIME)
        return arm.delays()[round(WARM_UP * rate) :]
