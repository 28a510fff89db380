"""The prompt manager: records, loads and chooses among demos, and publishes the one in use.

It also hosts the gamepad and the success marks, which are too small for a process each.
"""

from functools import partial
from typing import Annotated

from builtin_interfaces.msg import Time
from pydantic import Field
from rclpy.node import Node
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from promptdt_ros.data.demos import DemoStore, recover
from promptdt_ros.data.episode import Episode
from promptdt_ros.data.journal import Journal
from promptdt_ros.data.keyframes import press_steps
from promptdt_ros.data.waypoints import waypoint_steps
from promptdt_ros.errors import GraphError, PromptDTError
from promptdt_ros.msg import Command, Prompt, Reward
from promptdt_ros.nodes.arm import Arm, resolve_profile, subscribe_reward
from promptdt_ros.nodes.chooser import Chooser
from promptdt_ros.nodes.common import DISCOVERY, LATCHED, Waiter, seconds, serve
from promptdt_ros.nodes.gamepad import Gamepad
from promptdt_ros.nodes.markers import demo_markers
from promptdt_ros.nodes.marks import Marks
from promptdt_ros.nodes.on_demand import OnDemand
from promptdt_ros.nodes.parameters import NodeSettings, Parameters
from promptdt_ros.nodes.prompt_message import to_message
from promptdt_ros.nodes.senses import Senses
from promptdt_ros.policy.model import Model
from promptdt_ros.robot.joy import JoyMapping
from promptdt_ros.srv import ListDemos, LoadDemo, StartRecording

LONGEST_DEMO = 600.0  # s


class PromptManagerSettings(NodeSettings):
    model: Annotated[str, Field(description="The model whose own demos are listed too")] = ""


class PromptManager(Node):
    def __init__(self) -> None:
        super().__init__("prompt_manager")
        settings = Parameters(self, PromptManagerSettings).values
        profile = self._profile = resolve_profile(self, settings.profile)
        shipped = [Model(settings.model).demos] if settings.model else []
        self._store = DemoStore(profile, shipped)
        recover(self._store.folder)
        self._name, self._lockstep = "", settings.lockstep
        self._journal: Journal | None = None
        self._waiter = Waiter(self)
        recording = None if settings.lockstep else lambda: self._journal
        self._arm = Arm(self, profile, settings.lockstep, self._on_reading, needed=recording)
        self._senses = Senses(self, profile, self._arm.joints, self._on_pose)
        self._prompts = self.create_publisher(Prompt, "prompt", LATCHED)
        self._markers = self.create_publisher(MarkerArray, "markers", LATCHED)
        hear = partial(self.create_subscription, Command, "applied_command", self._on_command, 100)
        self._commands = OnDemand(self, hear, recording)
        subscribe_reward(self, profile, self._on_reward)
        serve(self, StartRecording, "prompt_manager/start_recording", self._start)
        serve(self, Trigger, "prompt_manager/stop_recording", self._stop)
        serve(self, Trigger, "prompt_manager/discard", lambda _: self._discard())
        self.create_service(ListDemos, "prompt_manager/list", self._list)
        self.create_service(LoadDemo, "prompt_manager/load", self._load)
        Chooser(self, profile, self._waiter, lambda name: self._use(name, self._store.load(name)))
        Gamepad(self, profile.joy or JoyMapping(), Marks(self, self._arm).mark)

    def close(self) -> None:
        if self._journal:
            self._save_unasked("shutting down")

    def _on_reading(self) -> None:
        if not (journal := self._journal) or self._full:
            return
        joints = self._arm.joints
        journal.add("positions", joints.position.tolist(), joints.gripper, self._arm.now())
        if journal.error:
            warning = f"{journal.path}: {journal.error.strerror}; a kill would now lose the rest"
            self.get_logger().error(warning, throttle_duration_sec=5)
        if self._full:
            self._save_unasked(f"a demo lasts {LONGEST_DEMO:g} s at most")

    @property
    def _full(self) -> bool:
        return len(self._open_recording().builder) >= LONGEST_DEMO * self._profile.rate_hz

    def _on_pose(self) -> None:
        if self._journal and (tracking := self._senses.tracking):
            self._journal.add(
                "sensed", "object_pose", tracking.pose, self._time(self._senses.stamp)
            )

    def _on_command(self, message: Command) -> None:
        if self._journal:
            self._journal.add("command", list(message.values), self._time(message.header.stamp))

    def _on_reward(self, message: Reward) -> None:
        if self._journal:
            # A profile's reward topic gives bare numbers, which say nothing of success.
            judged = message.done or message.success or not self._profile.reward
            success = message.success if judged else None
            self._journal.add(
                "reward", message.value, success, message.done, self._time(message.header.stamp)
            )

    def _time(self, stamp: Time) -> float:
        """In lockstep, topics overtake each other, and only stamps give the order."""
        return (self._lockstep and seconds(stamp)) or self._arm.now()

    async def _start(self, request: StartRecording.Request) -> str:
        self._commands.listen()  # first, so that the guard knows of it before a reading comes
        self._arm.states.listen()
        await self._waiter.until(lambda: not self._unready(), DISCOVERY)
        if self._journal:
            raise GraphError(f"'{self._name}' is being recorded; stop or discard it first")
        self._store.check_free(request.name)
        if stale := self._unready():
            raise GraphError(f"cannot record: {stale}")
        self._arm.joints.rebase()
        self._name, self._journal = request.name, self._store.begin(request.name)
        self._on_reading()
        self._on_pose()
        return f"recording '{self._name}'"

    def _unready(self) -> str | None:
        return self._arm.stale() or self._senses.unready()

    def _stop(self, _: Trigger.Request) -> str:
        """Where a watched object ends up is the task, so that has to be seen."""
        if self._journal and (lost := self._senses.lost()):
            raise GraphError(f"still recording, since {lost}: bring it into view, and stop again")
        return self._save()

    def _save(self) -> str:
        builder = self._open_recording().builder
        demo = builder.build()
        if not self._store.moves(demo):
            self._discard()
        # Any other failure leaves the recording open, so that saving can be tried again.
        path = self._store.save(self._name, demo)
        self._discard()
        self._use(self._name, demo)
        notes = [f"saved '{self._name}' in {path}: {len(demo) / self._profile.rate_hz:.1f} s"]
        if self._profile.observation.presses:
            notes.append(f"presses: {len(press_steps(demo, self._profile))}")
        if "stage" in self._profile.observed:
            notes.append(f"waypoints: {len(waypoint_steps(demo, self._profile))}")
        if builder.longest_gap > 2 * self._arm.joints.timeout:
            notes.append(f"joint states were missing for {builder.longest_gap:.1f} s of it")
        return ", ".join(notes)

    def _save_unasked(self, why: str) -> None:
        try:
            self.get_logger().warning(f"{why}: {self._save()}")
        except (PromptDTError, OSError) as error:
            self.get_logger().error(f"{why}: {error}")

    def _discard(self) -> str:
        self._open_recording().remove()
        self._journal = None
        return f"discarded '{self._name}'"

    def _open_recording(self) -> Journal:
        if not self._journal:
            raise GraphError("nothing is being recorded")
        return self._journal

    def _list(self, _: ListDemos.Request, response: ListDemos.Response) -> ListDemos.Response:
        response.names = list(self._store.paths())
        return response

    def _load(self, request: LoadDemo.Request, response: LoadDemo.Response) -> LoadDemo.Response:
        try:
            response.prompt = self._use(request.name, self._store.load(request.name))
            response.success, response.message = True, f"loaded '{request.name}'"
        except PromptDTError as error:
            response.message = str(error)
        return response

    def _use(self, name: str, demo: Episode) -> Prompt:
        message = to_message(name, demo, self._profile)
        self._prompts.publish(message)
        if self._profile.kinematics:
            self._markers.publish(demo_markers(self._profile, demo))
        return message


create = PromptManager
