import json
import resource

import numpy as np
import psutil
import pytest
from bag_tools import SMALLEST, converted, positions
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import deserialize_message
from ros_tools import assert_still, jog_by, listen
from rosbags.highlevel import AnyReader
from sensor_msgs.msg import JointState

from promptdt_ros.data.bags.messages import JOINT_STATE
from promptdt_ros.data.demos import DemoStore
from promptdt_ros.errors import GraphError, SettingsError
from promptdt_ros.experiments.bench_recorder import Counter, counts
from promptdt_ros.msg import Command
from promptdt_ros.nodes.common import optional_type
from promptdt_ros.nodes.graph import describe
from promptdt_ros.policy.model import Model
from promptdt_ros.policy.policy import Policy
from promptdt_ros.robot.loading import load_profile
from promptdt_ros.srv import StartRecording


def start(client, task=""):
    client.call(StartRecording, "recorder/start", name=task)


def the_bag(folder):
    (bag,) = (folder / "bags").iterdir()
    return bag


@pytest.fixture
def hand_guided(start_graph, tmp_path):
    """An arm with no kinematics, whose driver is the test. Joint a counts the messages."""

    def begin(*without, qos=1000):
        (profile := tmp_path / "arm.yaml").write_text(SMALLEST)
        arguments = {"profile": str(profile), "out": str(tmp_path / "bags")}
        processes, client = start_graph("collect", False, ("policy", *without), **arguments)
        return processes, client, Counter(client, qos)

    return begin


def test_in_lockstep_a_bag_holds_the_steps_that_the_policy_saw_bit_for_bit(
    start_graph, tmp_path, jaco
):
    arguments = {"model": "jaco_dial", "task": "7", "lockstep": True, "out": str(tmp_path / "bags")}
    _, client = start_graph("collect", **arguments)
    sent = listen(client, Command, "policy/command")
    client.wait(lambda: client.node.count_subscribers("applied_command") == 2, "the recorder")
    client.spin(0.3)
    start(client, "007")
    result = client.run("key_7")
    client.wait(lambda: len(sent) > result.steps, "the last command")
    assert "a success" in client.trigger("recorder/stop")

    (episode,), told = converted(the_bag(tmp_path), None)
    assert (episode.task, episode.success, episode.rewards.sum()) == ("007", True, 1)
    assert told == "actions come from commands"
    policy = Policy(model := Model("jaco_dial"), jaco)
    policy.start([DemoStore(jaco, [model.demos]).load("key_7")])
    assert result.steps > 20
    for step, live in enumerate(sent[: result.steps]):
        policy.reward(episode.rewards[step - 1] if step else 0.0)
        assert policy.act(positions(episode)[step]).tolist() == list(live.values)


def test_episodes_are_standard_rosbag2_and_replaying_them_moves_nothing(start_graph, tmp_path):
    _, client = start_graph("collect", False, ["policy"], out=str(tmp_path / "bags"))
    client.wait(lambda: client.pose.header.frame_id, "joint states", 60)
    with pytest.raises(GraphError, match="nothing is being recorded"):
        client.trigger("recorder/stop")
    client.demos()
    client.spin(0.5)
    for task, mark, end in [
        ("a", "success", "stop"),
        ("b", "success", "discard"),
        ("c", "failure", "stop"),
    ]:
        start(client, task)
        with pytest.raises(GraphError, match="being recorded"):
            start(client)
        jog_by(client, [0, 0.1, 0], 0.01)
        client.trigger(f"mark/{mark}")
        client.spin(0.1)
        client.trigger(f"recorder/{end}")
    episodes, _ = converted(bag := the_bag(tmp_path), None)
    assert {(e.task, e.success) for e in episodes} == {("a", True), ("c", False)}
    assert sum(e.rewards.sum() for e in episodes if e.rewards is not None) == 1
    assert sorted(path.name for path in bag.glob("*.mcap")) == ["episode_0.mcap", "episode_1.mcap"]

    assert_still(client)
    before, applied = client.tool, listen(client, Command, "applied_command")
    with AnyReader([bag]) as reader:
        players = {
            c.topic: client.node.create_publisher(
                optional_type(c.msgtype.replace("/", ".")), c.topic, 10
            )
            for c in reader.connections
        }
        client.spin(0.5)
        for connection, _, content in reader.messages():
            message = reader.deserialize(content, connection.msgtype)  # by the bag's definitions
            if connection.topic.endswith("profile"):
                assert json.loads(message.data)["name"] == "jaco_sim"
            players[connection.topic].publish(bytes(content))
        assert reader.topics["/recorded/applied_command"].msgcount > 0
    assert not any(player.get_subscription_count() for player in players.values())
    assert_still(client)
    assert not applied and np.linalg.norm(client.tool - before) < 5e-4


@pytest.mark.parametrize("qos", [1000, qos_profile_sensor_data], ids=["reliable", "best_effort"])
def test_a_fast_stream_is_recorded_and_a_kill_keeps_what_had_come(hand_guided, tmp_path, qos):
    processes, client, counter = hand_guided("prompt_manager", qos=qos)
    counter.send(0.6, 100)
    start(client, "whole")
    first, last = counter.count + 1, counter.send(1.0, 1000 if qos == 1000 else 100)
    client.trigger("recorder/stop")
    counter.send(0.1, 100)
    start(client, "open")
    counter.send(0.5, 100)
    bag = the_bag(tmp_path)
    client.wait(lambda: counts(bag)[-1] == counter.count, "the open episode to be on disk")
    processes.by_name["recorder"].kill()
    processes.by_name["recorder"].wait()

    with AnyReader([bag]) as reader:  # the finished episode, for any tool
        states = [m for m in reader.messages() if m[0].msgtype == JOINT_STATE]
    kept = [Counter.of(deserialize_message(bytes(m[2]), JointState).position) for m in states]
    assert set(range(first, last + 1)) <= set(kept)
    episodes, told = converted(bag, None)
    assert (episodes[0].task, episodes[-1].task) == ("whole", "open")
    assert "never stopped" in told


def limit_files(process, size):
    """A disk that is full, as far as this process can tell."""
    psutil.Process(process.pid).rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def test_a_full_disk_ends_the_episode_keeps_the_rest_and_recording_can_go_on(hand_guided, tmp_path):
    processes, client, counter = hand_guided("prompt_manager")
    for task, room in (("before", None), ("cut", 30_000), ("after", None)):
        limit_files(processes.by_name["recorder"], room or resource.RLIM_INFINITY)
        counter.send(0.3, 100)
        start(client, task)
        counter.send(0.6, 1000)
        if room:
            with pytest.raises(GraphError, match="File too large; what was written until then"):
                client.trigger("recorder/stop")
        else:
            client.trigger("recorder/stop")
    episodes, told = converted(the_bag(tmp_path), None)
    assert list(dict.fromkeys(episode.task for episode in episodes)) == ["before", "cut", "after"]
    assert "episode_1.mcap" in told and "episode_0" not in told and "episode_2" not in told


def test_a_hand_guided_demo_outlives_a_full_disk_and_a_kill(hand_guided, tmp_path):
    processes, client, counter = hand_guided("recorder")
    manager, store = (
        processes.by_name["prompt_manager"],
        DemoStore(load_profile(tmp_path / "arm.yaml")),
    )

    def record(name):
        counter.send(0.2, 100, then=lambda: client.start_recording(name))
        counter.send(1.0, 100)

    limit_files(manager, 3000)
    record("whole")
    with pytest.raises(GraphError, match="File too large"):
        client.trigger("prompt_manager/stop_recording")
    limit_files(manager, resource.RLIM_INFINITY)
    client.trigger("prompt_manager/stop_recording")
    whole = store.load("whole")
    assert np.allclose(whole.actions[:-1], np.diff(positions(whole), axis=0) * 20)
    assert np.ptp([Counter.of(row) for row in positions(whole)]) > 80

    record("open")
    client.demos()  # answered after the joint states before it
    assert list(store.paths()) == ["whole"]
    manager.kill()
    manager.wait()
    assert list(store.paths()) == ["open-recovered", "whole"]
    assert counter.count - Counter.of(positions(store.load("open-recovered"))[-1]) <= 20


def test_recording_is_refused_with_no_joint_states(hand_guided):
    _, client, _ = hand_guided("prompt_manager")
    with pytest.raises(GraphError, match="no joint states on /joint_states"):
        start(client)


def test_the_expert_never_drives_a_real_arm():
    with pytest.raises(SettingsError, match="episodes is for a simulation"):
        describe("collect", {"profile": "gen3", "episodes": 3})
