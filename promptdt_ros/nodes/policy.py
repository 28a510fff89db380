"""The policy node: joint states and rewards in, actions out. It never imports torch."""

import time
from typing import Annotated

from pydantic import Field
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn

from promptdt_ros.errors import GraphError, PromptDTError
from promptdt_ros.nodes.arm import resolve_profile
from promptdt_ros.nodes.diagnostics import Diagnostics
from promptdt_ros.nodes.parameters import NodeSettings, Parameters
from promptdt_ros.nodes.policy_action import RunServer
from promptdt_ros.nodes.policy_loop import PolicyLoop
from promptdt_ros.policy.model import Model
from promptdt_ros.policy.policy import Policy
from promptdt_ros.policy.run import STOPPED


class PolicySettings(NodeSettings):
    model: Annotated[str, Field(description="A model folder or a shipped name; may be empty")] = ""
    autostart: Annotated[bool, Field(description="Configure and activate at start-up")] = True
    wait_for_reward: Annotated[
        bool, Field(description="In lockstep, act only once the state's reward has come")
    ] = False
    default_timeout: Annotated[
        float, Field(ge=0.1, le=86400, description="Seconds for a goal whose timeout is 0")
    ] = 120.0


class PolicyNode(LifecycleNode):
    def __init__(self) -> None:
        super().__init__("policy")
        self._settings = Parameters(self, PolicySettings, live={"model", "default_timeout"})
        self._profile = resolve_profile(self, self._settings.values.profile)
        self._loop: PolicyLoop | None = None
        self._error: PromptDTError | None = None
        self._active = False
        self._diagnostics = Diagnostics(self, self._describe)
        self._server = RunServer(self, self._ready, lambda: self._settings.values.default_timeout)
        if self._settings.values.autostart:
            self.trigger_configure()
            if self._error:
                raise self._error
            self.trigger_activate()

    def close(self) -> None:
        if self._end_run("the policy is shutting down"):
            time.sleep(0.02)  # for the last command to leave

    def on_configure(self, _: LifecycleState) -> TransitionCallbackReturn:
        settings = self._settings.values
        try:
            self._error = None
            if settings.model:
                policy = Policy(Model(settings.model), self._profile)
                waits = settings.lockstep and settings.wait_for_reward
                self._loop = PolicyLoop(
                    self, self._profile, policy, self._diagnostics, settings.lockstep, waits
                )
        except PromptDTError as error:
            self._error = error
            self.get_logger().error(str(error))
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, _: LifecycleState) -> TransitionCallbackReturn:
        self._active = True
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, _: LifecycleState) -> TransitionCallbackReturn:
        self._active = False
        self._end_run("the policy node was deactivated")
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.on_deactivate(state)
        if self._loop:
            self._loop.destroy()
            self._loop = None
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_cleanup

    def _end_run(self, reason: str) -> bool:
        return bool(self._loop and self._loop.end(STOPPED, reason))

    def _ready(self) -> PolicyLoop:
        if not self._active:
            raise GraphError("the policy node is not active")
        if not self._loop:
            raise GraphError("no model is loaded: launch with model:=FOLDER")
        return self._loop

    def _describe(self) -> tuple[bool, str]:
        try:
            return True, "running" if self._ready().run else "ready"
        except GraphError as error:
            return not self._error, str(self._error or error)


create = PolicyNode
