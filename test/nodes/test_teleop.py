import os
import select
import subprocess
import sys
import termios
from contextlib import contextmanager

import numpy as np
import pytest
from bag_tools import converted
from geometry_msgs.msg import Twist, Vector3
from ros_tools import assert_still, listen, wait_for_state
from sensor_msgs.msg import JointState, Joy
from std_msgs.msg import Float64

from promptdt_ros.errors import SettingsError
from promptdt_ros.msg import Reward
from promptdt_ros.robot.loading import load_profile
from promptdt_ros.srv import LoadDemo

TELEOP = [sys.executable, "-m", "promptdt_ros.cli.main", "teleop"]


def repeat(client, send, condition):
    client.wait(lambda: send() or client.spin(0.02) or condition(), "its effect", 20)


def moves(client, send, direction):
    """Repeats `send` until the tool has gone 1 cm, and checks which way."""
    start = client.tool
    repeat(client, send, lambda: np.linalg.norm(client.tool - start) > 0.01)
    assert np.dot(client.tool - start, direction) > 0.009


@contextmanager
def terminal(client, *words):
    ours, theirs = os.openpty()
    before, said = termios.tcgetattr(theirs), bytearray()
    words = [*TELEOP, *words, "--namespace", client.node.get_namespace()]
    process = subprocess.Popen(words, stdin=theirs, stdout=theirs, stderr=theirs)

    def shown(text):
        while select.select([ours], [], [], 0)[0]:
            said.extend(os.read(ours, 4096))
        return text in said.decode()

    def press(keys, answer=""):
        os.write(ours, keys.encode())
        client.wait(lambda: shown(answer), f"'{answer}'", 60)

    try:
        press("", "quit")
        yield press
        press("q")
        assert process.wait(20) == 0 and not shown("Traceback")
        assert termios.tcgetattr(theirs) == before
    finally:
        print(said.decode())
        process.kill()
        os.close(ours)
        os.close(theirs)


def test_the_terminal_jogs_records_discards_runs_and_stops(start_graph):
    _, client = start_graph()
    with terminal(client, "wave") as press:
        press("p", "refused")
        press("r", "recording 'wave'")
        press("x", "discarded 'wave'")
        press("g", "no gripper")
        press("r")
        moves(client, lambda: press("d"), [0, -1, 0])
        wait_for_state(client, "idle")  # letting go is enough
        assert_still(client)
        press("y", "marked as a success")
        press("r", "saved 'wave'")
        client.call(LoadDemo, "prompt_manager/load", name="key_7")
        client.spin(0.2)
        press("p")
        wait_for_state(client, "policy")
        press(" ", "stopped: the guard")
        press("z", "the guard is idle")
        press("r", "recording 'wave_2'")
        moves(client, lambda: press("\x1b[A"), [1, 0, 0])
    assert {"wave", "wave_2"} <= set(client.demos())  # leaving saved the open one


def test_the_terminal_grips_and_records_episodes_into_a_bag(start_graph, write_profile, tmp_path):
    grip = "gripper: {joint: finger, open: 0, closed: 1, type: topic, topic: grip}"
    arguments = {"profile": write_profile(grip, "jaco2"), "out": str(tmp_path / "bags")}
    _, client = start_graph("collect", False, ["policy"], **arguments)
    driver, pose = client.publisher(JointState, "/joint_states"), [0.0, 3.0, 3.0, 0.0, 0.0, 0.0]
    state = JointState(name=load_profile("jaco2").joints, position=pose)
    client.node.create_timer(0.01, lambda: driver.publish(state))
    with terminal(client, "007", "--bag") as press:
        both = "the terminal's and the gamepad's publishers"
        client.wait(lambda: client.node.count_publishers("teleop/gripper") == 2, both, 60)
        grips = listen(client, Float64, "teleop/gripper")
        press("g", "closing the gripper")
        press("r", "recording episode 0")
        client.spin(0.3)
        press("n", "marked as a failure")
        press("r", "s, a failure")
    assert [grip.data for grip in grips] == [1.0]
    assert {episode.task for episode in converted(tmp_path / "bags", None)[0]} == {"007"}


def test_the_terminal_says_when_nothing_hears_its_stop(start_graph):
    _, client = start_graph(ready=False, without=["guard", "policy"])
    with terminal(client) as press:
        press(" ", "no guard heard the stop")


def test_teleop_needs_a_terminal():
    done = subprocess.run(TELEOP, input="www", capture_output=True, text=True)
    assert done.returncode and "terminal" in done.stderr


def test_a_gamepad_moves_the_arm_only_under_its_dead_man_button(start_graph):
    _, client = start_graph(model="none")
    pad = client.publisher(Joy, "joy")
    rewards, grips = listen(client, Reward, "reward"), listen(client, Float64, "teleop/gripper")

    def send(*held, axes=(0.0, 1.0, 0.05, np.nan)):
        pad.publish(Joy(axes=axes, buttons=[int(button in held) for button in range(15)]))

    start = client.tool
    for _ in range(15):
        send(2)
        client.spin(0.02)
    assert np.linalg.norm(client.tool - start) < 5e-4 and not grips
    moves(client, lambda: send(9), [1, 0, 0])
    repeat(client, send, lambda: client.guard.state == "idle")  # the stick is still pushed
    moves(client, lambda: send(9, 2, axes=[0.0, 0.0, 0.0, -1.0]), [0, 0, -1])
    wait_for_state(client, "idle")  # the pad has dropped out
    assert_still(client)
    repeat(client, lambda: send(0), lambda: len(rewards) == 1)
    repeat(client, lambda: send(0, 1), lambda: len(rewards) == 2)
    assert [(r.value, r.done, r.success) for r in rewards] == [(1, True, True), (0, True, False)]
    assert [grip.data for grip in grips] == [1.0]

    plain = client.publisher(Twist, "teleop/cmd_vel")
    moves(client, lambda: plain.publish(Twist(linear=Vector3(y=0.1))), [0, 1, 0])
    repeat(client, lambda: send(4), lambda: client.guard.state == "stopped")


def test_a_button_with_two_uses_is_refused(write_profile):
    with pytest.raises(SettingsError, match="button 4 has two uses"):
        load_profile(write_profile("joy: {dead_man: 4}"))
