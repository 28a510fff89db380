"""What the graph is doing, gathered from its topics for the page."""

import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from std_msgs.msg import String

from promptdt_ros.data.keyframes import press_steps, travelled
from promptdt_ros.data.prompts import PromptSettings, keyframe_steps
from promptdt_ros.errors import DataError
from promptdt_ros.msg import GuardState, Prompt, Reward
from promptdt_ros.nodes.arm import Arm, subscribe_reward
from promptdt_ros.nodes.common import LATCHED
from promptdt_ros.nodes.prompt_message import from_message
from promptdt_ros.nodes.senses import Senses
from promptdt_ros.robot.profile import Profile

SILENCE = 2.0  # s without a report, after which a node counts as gone
KEYS_KEPT = 24


class Watch:
    def __init__(
        self, node: Node, profile: Profile, scene: Any, prompt: PromptSettings, needed: Callable
    ) -> None:
        self._profile, self._scene, self._prompt = profile, scene, prompt
        self._prefix = node.get_namespace().rstrip("/")
        self.arm = Arm(node, profile, False, lambda: None, needed=needed)
        self._tracking = Senses(node, profile, self.arm.joints, lambda: None).tracking
        self.pressed = ""
        self._presses = 0
        self._demo: dict[str, Any] | None = None
        self._earned: float | None = None  # all the reward so far
        self._reports: dict[str, tuple[float, Any]] = {}  # each with its time of arrival
        node.create_subscription(GuardState, "guard/state", self._on_guard, LATCHED)
        node.create_subscription(Prompt, "prompt", self._on_prompt, LATCHED)
        node.create_subscription(String, "keypad/pressed", self._on_key, 100)
        node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 10)
        subscribe_reward(node, profile, self._on_reward)

    def tool(self) -> np.ndarray:
        """(3,) in m. NaN without kinematics, and unless every joint's state is fresh."""
        if not self._profile.kinematics or self.arm.stale():
            return np.full(3, np.nan)
        return self._profile.chain.tool(self.arm.joints.position)

    def state(self) -> dict[str, Any]:
        joints = self.arm.joints
        state = {
            "guard": self._fresh("state"),
            "stale": self.arm.stale(),
            "pressed": {"keys": self.pressed, "count": self._presses},
            "demo": self._demo,
            "earned": self._earned,
            "latency": {name: self._fresh(name) for name in ("policy", "guard")},
        }
        if self._scene and np.isfinite(joints.position).all():
            # Rounded, so that an arm at rest sends nothing and the page draws nothing.
            q = joints.position.round(4)
            pose = np.round(self._tracking.pose if self._tracking else [], 4)
            frames = self._scene.frames(q, joints.gripper, pose)
            state["frames"] = _rounded(frames[:, :3].reshape(-1, 12))
            state["tool"] = _rounded(self._profile.chain.tool(joints.position))
        return state

    def _fresh(self, name: str) -> Any:
        heard_at, report = self._reports.get(name, (-math.inf, None))
        return report if time.monotonic() - heard_at < SILENCE else None

    def _on_guard(self, message: GuardState) -> None:
        report = {"state": message.state, "reason": message.reason, "scale": message.speed_scale}
        self._reports["state"] = time.monotonic(), report

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        for status in message.status:
            if status.name in (f"{self._prefix}/policy", f"{self._prefix}/guard"):
                values = {pair.key: pair.value for pair in status.values}
                latency = float(values["latency_ms"]) or None  # 0 means that there was no tick
                self._reports[status.name.rpartition("/")[2]] = time.monotonic(), latency

    def _on_key(self, message: String) -> None:
        self.pressed, self._presses = (self.pressed + message.data)[-KEYS_KEPT:], self._presses + 1

    def _on_reward(self, message: Reward) -> None:
        if math.isfinite(earned := (self._earned or 0.0) + message.value):
            self._earned = earned

    def _on_prompt(self, message: Prompt) -> None:
        try:
            demo = from_message(message, self._profile)
        except DataError:
            self._demo = None
            return
        self._demo = {"name": message.name, "seconds": len(demo) / self._profile.rate_hz}
        if self._scene:
            path = self._profile.chain.tool(demo.obs["joint_pos"])
            lengths, presses = travelled(path), press_steps(demo, self._profile)
            marked = keyframe_steps(demo, self._profile, self._prompt, lengths)
            drawn = np.union1d(np.unique(lengths, return_index=True)[1], marked)  # without pauses
            points: dict = {"path": drawn, "keyframes": marked, "presses": presses}
            self._demo |= {name: _rounded(path[steps]) for name, steps in points.items()}


def _rounded(values: np.ndarray) -> list:
    return values.round(4).tolist()
