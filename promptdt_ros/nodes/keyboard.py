"""Teleop from a terminal's keys.

A terminal never reports that a key is let go, so a jog lasts only while the key repeats.
"""

import os
import re
import select
import termios
import time
import tty
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

import numpy as np
from std_msgs.msg import Float64

from promptdt_ros.errors import GraphError
from promptdt_ros.nodes.caller import MATCHING
from promptdt_ros.nodes.client import Client
from promptdt_ros.nodes.common import DISCOVERY, estop_publisher, send_stop
from promptdt_ros.srv import StartRecording

HELP = """\
  w s  x     a d  y     e c  z     i k  roll     j l  pitch     u o  yaw     + -  speed
  g  gripper      r  record, or save      x  discard      y n  mark success, failure
  p  run the demo in use      space  stop      z  clear a stop      q  quit"""
JOGS = "wsadecikjluo"  # + and - of each of a twist's six axes
ARROWS = {"\x1b[A": "w", "\x1b[B": "s", "\x1b[D": "a", "\x1b[C": "d"}
ESCAPE = re.compile(r"\x1b(\[[0-9;]*.|O.)")  # other special keys end in letters too
HOLD = 0.12  # s after a key's last repeat
TURN = 5.0  # rad/s for each m/s
SLOWEST, FASTEST = 0.005, 0.25  # m/s


class Keyboard:
    def __init__(self, client: Client, name: str, bag: bool, speed: float, tell: Callable) -> None:
        """It records demos called `name` or, with `bag`, episodes of that task."""
        self._client, self._name, self._bag, self._tell = client, name, bag, tell
        self._speed, self._recording, self._closed = speed, False, False
        self._twist, self._until = np.zeros(6), 0.0
        self._goal: Any = None
        self._result: Any = None
        self._estop, self._gripper = estop_publisher(client.node), client.gripper
        self._commands: dict[str, Callable[[], str]] = {
            "r": self._record,
            "x": lambda: self._end("discard"),
            "g": self._grip,
            "y": lambda: client.trigger("mark/success"),
            "n": lambda: client.trigger("mark/failure"),
            "p": self._run,
            " ": self._stop,
            "z": lambda: client.trigger("guard/reset"),
            "+": lambda: self._scale(1.5),
            "=": lambda: self._scale(1.5),
            "-": lambda: self._scale(1 / 1.5),
        }

    def attend(self, terminal: int) -> None:
        """Until `q`, Ctrl-C or the terminal's end. A run is then cancelled, a recording saved."""
        self._meet_guard()
        settings, told = termios.tcgetattr(terminal), ""
        tty.setcbreak(terminal)
        self._tell(HELP)
        try:
            while self._read(terminal):
                self._tick()
                guard = self._client.guard
                if told != (told := f"{guard.state}: {guard.reason}" * bool(guard.reason)) and told:
                    self._tell(told)
        finally:
            with suppress(termios.error):  # the terminal may be gone
                termios.tcsetattr(terminal, termios.TCSAFLUSH, settings)
            self._leave()

    def _meet_guard(self) -> None:
        """So that the first key is heard. An arm with no kinematics has no guard to meet."""
        client = self._client
        with suppress(GraphError):
            client.wait(
                lambda: client.guard.state and self._estop.get_subscription_count(), "", DISCOVERY
            )
            client.spin(MATCHING)

    def _read(self, terminal: int) -> bool:
        if not select.select([terminal], [], [], 0)[0]:
            return True
        typed = os.read(terminal, 4096).decode(errors="ignore")
        keys = ESCAPE.sub(lambda found: ARROWS.get(found[0], ""), typed).lower()
        for key in " " if " " in keys else dict.fromkeys(keys):
            if key in JOGS:
                axis, backwards = divmod(JOGS.index(key), 2)
                speed = self._speed * (TURN if axis > 2 else 1) * (-1 if backwards else 1)
                self._twist, self._until = speed * np.eye(6)[axis], time.monotonic() + HOLD
            elif key in self._commands:
                self._do(self._commands[key])
        return bool(typed) and "q" not in keys

    def _do(self, command: Callable[[], str]) -> None:
        self._release()
        try:
            self._tell(command())
        except GraphError as error:
            self._tell(f"error: {error}")

    def _tick(self) -> None:
        if time.monotonic() < self._until:
            self._client.jog(self._twist)
        else:
            self._release()
        self._client.spin(0.02)
        if self._result and self._result.done():
            ended, self._result = self._result.result().result, None
            self._tell(f"{ended.outcome}: {ended.reason}")

    def _release(self) -> None:
        if self._until:
            self._client.jog([0] * 6)
            self._until = 0.0

    def _leave(self) -> None:
        self._release()
        if self._result:
            self._goal.cancel_goal_async()
            self._client.wait(self._result.done, "the run to be cancelled")
        if self._recording:
            self._tell(self._end("stop"))

    def _record(self) -> str:
        if self._recording:
            return self._end("stop")
        service, name = "recorder/start", self._name
        if not self._bag:
            stem, taken = self._name or "demo", self._client.demos()
            names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
            service, name = (
                "prompt_manager/start_recording",
                next(n for n in names if n not in taken),
            )
        try:
            message = self._client.call(StartRecording, service, name=name).message
        except GraphError as error:
            self._recording = "being recorded" in str(error)  # so that the next press saves it
            raise
        self._recording = True
        return message

    def _end(self, how: str) -> str:
        self._recording = False
        if self._bag:
            return self._client.trigger(f"recorder/{how}")
        return self._client.trigger(f"prompt_manager/{how.replace('stop', 'stop_recording')}")

    def _grip(self) -> str:
        if not self._gripper.get_subscription_count():
            raise GraphError("the profile has no gripper")
        self._closed = not self._closed
        self._gripper.publish(Float64(data=float(self._closed)))
        return f"{'closing' if self._closed else 'opening'} the gripper"

    def _run(self) -> str:
        if not self._result:
            self._goal = self._client.start("")
            self._result = self._goal.get_result_async()
        return "running; space or any jog stops it"

    def _stop(self) -> str:
        send_stop(self._estop)
        return "stop sent; z clears it"

    def _scale(self, factor: float) -> str:
        self._speed = min(max(self._speed * factor, SLOWEST), FASTEST)
        return f"speed: {self._speed:.3f} m/s"
