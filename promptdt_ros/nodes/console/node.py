"""The console node: hands each page's requests to the graph, and the graph's state to the pages."""

import time
from typing import Annotated

import numpy as np
from geometry_msgs.msg import Twist, Vector3
from pydantic import Field
from rclpy.node import Node

from promptdt_ros.data.prompts import PromptSettings
from promptdt_ros.errors import GraphError, PromptDTError
from promptdt_ros.nodes.arm import resolve_profile
from promptdt_ros.nodes.common import start, steady_timer
from promptdt_ros.nodes.console.access import LOOPBACK
from promptdt_ros.nodes.console.actions import Actions
from promptdt_ros.nodes.console.control import Control
from promptdt_ros.nodes.console.request import Request
from promptdt_ros.nodes.console.scene import make_scene
from promptdt_ros.nodes.console.server import Server, Tab
from promptdt_ros.nodes.console.watch import Watch
from promptdt_ros.nodes.parameters import NodeSettings, Parameters
from promptdt_ros.policy.model import Model

TICK, FRAME, LISTING = 0.02, 0.05, 2.0  # s between twists, states, and looks at the demo folder


class ConsoleSettings(NodeSettings):
    host: Annotated[str, Field(description="Where to listen; others need a token")] = LOOPBACK
    port: Annotated[int, Field(ge=0, le=65535, description="0 takes any free port")] = 0
    model: Annotated[str, Field(description="The model whose keyframes are drawn")] = ""
    task: Annotated[str, Field(description="The simulator's task, for the scene")] = ""


class ConsoleNode(Node):
    def __init__(self) -> None:
        super().__init__("console")
        settings = Parameters(self, ConsoleSettings).values
        profile = resolve_profile(self, settings.profile)
        scene = make_scene(profile, settings.task)
        prompt = Model(settings.model).card.prompt if settings.model else PromptSettings()
        self._tabs: set[Tab] = set()
        self._watch = Watch(self, profile, scene, prompt, needed=lambda: self._tabs)
        self._actions, self._control = Actions(self, self._watch), Control()
        self._jogging = False
        self._twists = self.create_publisher(Twist, "teleop/cmd_vel", 10)
        robot = profile.model_dump(include={"name", "gripper", "simulation", "limits"})
        drawn = {"robot": robot, "parts": scene.parts if scene else []}
        self._server = Server(settings.host, settings.port, drawn)
        steady_timer(self, TICK, self._on_tick)
        steady_timer(self, FRAME, self._on_frame)
        steady_timer(self, LISTING, self._list_demos)
        # Not through the logger: /rosout would hand the token to the whole network.
        print(f"console: {self._server.address}", flush=True)

    def close(self) -> None:
        self._send(np.zeros(6))
        self._actions.close()

    def _on_tick(self) -> None:
        while not self._server.events.empty():
            tab, event, message = self._server.events.get()
            if event == "opened":
                self._tabs.add(tab)
                self._watch.arm.states.listen()
                self._list_demos()
            elif event == "closed":
                self._on_closed(tab)
            else:
                self._on_message(tab, message)
        self._send(self._control.twist(self._watch.tool, time.monotonic()))

    def _send(self, twist: np.ndarray) -> None:
        """One zero ends a jog, and then silence leaves other teleop sources alone."""
        if twist.any() or self._jogging:
            move, turn = (Vector3(x=x, y=y, z=z) for x, y, z in twist.reshape(2, 3).tolist())
            self._twists.publish(Twist(linear=move, angular=turn))
        self._jogging = bool(twist.any())

    def _on_message(self, tab: Tab, message: str | bytes) -> None:
        try:
            request = Request.from_message(message)
            if request.do == "jog":
                self._control.jog(tab, request)
            elif request.do == "take_control":
                self._control.take(tab, time.monotonic())
            else:
                if request.do not in ("stop", "cancel"):  # which any tab may ask for
                    self._control.claim(tab)
                start(self._act(tab, request))
        except PromptDTError as error:
            tab.send({"notice": {"text": str(error), "failed": True}})

    async def _act(self, tab: Tab, request: Request) -> None:
        try:
            notice = {"text": await getattr(self._actions, request.do)(request), "failed": False}
        except GraphError as error:
            notice = {"text": str(error), "failed": True}
        if notice["text"]:
            tab.send({"notice": notice})

    def _on_closed(self, tab: Tab) -> None:
        # Its stop button has gone with it.
        if self._control.holder is tab and self._actions.moving:
            start(self._act(tab, Request(do="cancel")))
        self._control.leave(tab)
        self._tabs.remove(tab)

    def _on_frame(self) -> None:
        if not self._tabs or self._watch.arm.joining:
            return
        actions, holder = self._actions, self._control.holder
        state = self._watch.state() | {"time": time.monotonic(), "demos": actions.demos}
        state |= {"recording": actions.recording, "moving": actions.moving}
        for tab in self._tabs:
            tab.show(state | {"watching": holder not in (None, tab)})

    def _list_demos(self) -> None:
        if self._tabs:
            start(self._actions.list_demos())
