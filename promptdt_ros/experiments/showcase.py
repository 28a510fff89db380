"""One scripted demo over teleop, then runs from new start poses, all through the ROS graph."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from promptdt_ros.errors import GraphError, MismatchError
from promptdt_ros.nodes import rehearsal
from promptdt_ros.nodes.arm import Arm
from promptdt_ros.nodes.client import Client
from promptdt_ros.policy.model import Model
from promptdt_ros.robot.loading import load_profile
from promptdt_ros.robot.profile import Profile
from promptdt_ros.robot.ticks import Ticker
from promptdt_ros.sim.animation import FRAME_RATE, Clip
from promptdt_ros.sim.envs import make_env
from promptdt_ros.sim.keypad import check_code, pose_after
from promptdt_ros.sim.operator import Operator
from promptdt_ros.sim.trials import draw_move

UNMOVED = pose_after(np.zeros(3))
ATTEMPTS = 3  # at the demo: the guard stops it if a busy computer stalls


@dataclass
class Showcase:
    demo_pressed: str = ""
    runs: list[dict[str, Any]] = field(default_factory=list)
    clips: list[Clip] = field(default_factory=list)

    @property
    def success_rate(self) -> float:
        return float(np.mean([run["success"] for run in self.runs]))


def showcase(
    code: str,
    episodes: int,
    seed: int,
    tell: Callable[[str], None] = lambda _: None,
    profile: str = "jaco_sim",
    moved: bool = False,
    **arguments: Any,
) -> Showcase:
    """The graph is given no task, so no reward exists. Success is judged by the keys pressed."""
    robot, result, lockstep = load_profile(profile), Showcase(), arguments.get("lockstep", False)
    most = Model(arguments.get("model", "jaco_dial")).card.most_presses
    if len(check_code(code)) > most:
        raise MismatchError(f"the code has {len(code)} keys; the model knows {most} at most")
    env = make_env(robot)
    env.reset(options={"task": code})
    graph = rehearsal.private_graph("jaco_dial", profile=profile, seed=seed, **arguments)
    with graph as (_, client):
        camera = _Camera(client, robot, lockstep)
        tell(f"The scripted operator shows {code} once, over teleop...")
        for left in reversed(range(ATTEMPTS)):
            result.clips = [camera.begin(f"Scripted demo of {code}, shown once")]
            operator = Operator(env.goals, robot.rate_hz, np.random.default_rng(seed))
            try:
                rehearsal.teach(client, "shown", operator, robot.rate_hz, lockstep)
                break
            except GraphError as error:
                if not (left and client.guard.state == "stopped"):
                    raise
                tell(f"{error}; starting it again")
                rehearsal.start_afresh(client)
        result.demo_pressed = client.pressed
        tell(f"demo: pressed {client.pressed or 'nothing'}")
        rng, change = np.random.default_rng(seed), "the pad moved" if moved else "a new start pose"
        for number in range(1, episodes + 1):
            camera.begin("")
            pad = pose_after(draw_move(rng) * moved)
            rehearsal.start_afresh(client)
            if moved:
                rehearsal.place_object(client, robot, pad)
            result.clips.append(camera.begin(f"Policy, run {number}: {change}", pad))
            ended = client.run("shown")
            client.spin(0.1)  # for a late press
            success = client.pressed == code and ended.outcome == "finished"
            result.runs.append(
                {"pressed": client.pressed, "success": success}
                | {name: getattr(ended, name) for name in ("outcome", "reason", "steps")}
            )
            tell(f"run {number}: pressed {client.pressed or 'nothing'}; {ended.reason}")
    return result


class _Camera:
    """Keeps the joint states that the graph really publishes, for the animation."""

    def __init__(self, client: Client, profile: Profile, lockstep: bool) -> None:
        self._client, self._arm = client, Arm(client.node, profile, lockstep, self._on_reading)
        self.begin("")
        client.wait(lambda: self._clip.joint_pos, "joint states")  # in lockstep, all is soon over

    def begin(self, title: str, pad: np.ndarray = UNMOVED) -> Clip:
        self._clip, self._ticker = Clip(title, [], [], pad), Ticker(FRAME_RATE)
        return self._clip

    def _on_reading(self) -> None:
        if self._ticker.due(self._arm.now()):
            self._clip.joint_pos.append(self._arm.joints.position)
            self._clip.pressed.append(self._client.pressed)
