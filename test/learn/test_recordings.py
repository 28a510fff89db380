"""Learning from bags: no demos, labels, rewards or task names."""

import json
import subprocess
import sys

import numpy as np
import pytest
from bag_tools import ARM, converted, positions, state, swing, write_bag
from hypothesis import given
from hypothesis import strategies as st

from promptdt_ros.data.dataset import Dataset, read_dataset, write_dataset
from promptdt_ros.data.demos import DemoStore
from promptdt_ros.data.episode import Episode
from promptdt_ros.data.keyframes import press_steps
from promptdt_ros.errors import MismatchError, SettingsError
from promptdt_ros.learn.batches import Batches, split_by_task
from promptdt_ros.learn.fine_tuning import continued
from promptdt_ros.learn.recipe import make_recipe
from promptdt_ros.learn.retell import retell
from promptdt_ros.learn.trainer import train
from promptdt_ros.policy.envelope import Envelope
from promptdt_ros.policy.model import Model
from promptdt_ros.policy.policy import Policy
from promptdt_ros.robot.commands import motion_actions


def swung(steps, pace=1.0):
    joint_pos = np.array([swing(pace * step / 20) for step in range(steps)])
    return Episode({"joint_pos": joint_pos}, motion_actions(ARM, joint_pos))


@given(st.integers(0, 2**31))
def test_a_retelling_keeps_the_press_and_starts_elsewhere(jaco, seed):
    store = DemoStore(jaco, [Model("jaco_dial").demos])
    demo, start = store.load("key_1"), positions(store.load("key_2"))[0]
    told = retell(demo, start, jaco, np.random.default_rng(seed))
    (before,), (after,) = (
        jaco.chain.tool(positions(e))[press_steps(e, jaco)] for e in (demo, told)
    )
    assert np.linalg.norm(before - after) < 0.008
    assert told is demo or not np.allclose(positions(told)[0], positions(demo)[0], atol=0.01)


def test_with_no_kinematics_a_retelling_keeps_the_end():
    told = retell(episode := swung(40), np.ones(3), ARM, np.random.default_rng(0))
    assert np.allclose(positions(told)[-1], positions(episode)[-1])
    assert np.abs(positions(told)[0] - positions(episode)[0]).min() > 0.3


def test_recorded_past_actions_say_nothing_of_the_next_and_labelled_ones_are_kept():
    def likeness(episode):
        batch = Batches(Dataset([episode], ARM), make_recipe()).draw(np.random.default_rng(0))
        return np.corrcoef(batch.rows[..., 0].ravel(), batch.targets[..., 0].ravel())[0, 1]

    episode = swung(400)
    assert abs(likeness(episode)) < 0.15
    episode.labels = episode.actions
    assert likeness(episode) > 0.95


@given(st.lists(st.integers(10, 40), min_size=1, max_size=30))
def test_something_is_always_held_out_and_no_step_is_in_both_parts(lengths):
    training, held = split_by_task(Dataset([swung(steps) for steps in lengths], ARM), 0.02)
    assert held.episodes and training.episodes
    assert sum(map(len, training.episodes + held.episodes)) == sum(lengths)


def test_an_old_bag_teaches_with_no_simulator_and_a_still_joint_is_harmless(tmp_path):
    events = []
    for number, start in enumerate(np.random.default_rng(0).uniform(-1, 1, (30, 3))):
        for time in np.arange(30) / 20:  # a way home in which joint c stays still, and then a gap
            pose = start * np.exp(-3 * time) * [1, 1, 0]
            events.append(state(2 * number + time, pose))
    episodes, _ = converted(write_bag(tmp_path / "old", events, "ros1"))
    episode = episodes[0]
    data = read_dataset(tmp_path / "converted.hdf5")
    data.episodes += [Episode(episode.obs, 1e3 + episode.actions, success=False)]
    write_dataset(tmp_path / "data.hdf5", data)
    script = "import sys, promptdt_ros.cli.main as cli\n"
    script += "sys.modules.update(mujoco=None, rclpy=None); cli.main()"
    words = [
        "train",
        "data.hdf5",
        "-o",
        "model",
        "--json",
        "--set",
        "updates=120",
        "--set",
        "batch=8",
    ]
    words += ["--set", "warmup=10", "--set", "model.layers=1"]
    done = subprocess.run([sys.executable, "-c", script, *words], cwd=tmp_path, capture_output=True)
    result = json.loads(done.stdout)
    assert result["failures_left_out"] == 1
    assert result["held_out_action_error"] < 0.6 * np.sqrt(
        np.mean([e.actions**2 for e in episodes])
    )

    (policy := Policy(Model(tmp_path / "model"), ARM)).start([episode])
    quiet = policy.act(positions(episode)[0])
    policy.start([episode])
    assert np.abs(policy.act(positions(episode)[0] + [0, 0, 1e-3]) - quiet).max() < 0.05


def test_a_fine_tuned_model_keeps_its_normalisation_and_may_run_where_either_data_was(jaco):
    init = Model("jaco_dial")
    demo = DemoStore(jaco, [init.demos]).load("key_1")
    turned = Episode({"joint_pos": positions(demo) + np.eye(6)[0] * 2}, demo.actions)
    new = init.card.model_copy(update={"envelope": Envelope.of(Dataset([turned], jaco))})
    with pytest.raises(MismatchError, match="outside"):
        init.card.envelope.check_demo(turned, jaco)
    card = continued(init, new.model_copy(update={"normalisation": None}), jaco)
    assert card.normalisation == init.card.normalisation
    for episode in (demo, turned):
        card.envelope.check_demo(episode, jaco)
        card.envelope.check_start(positions(episode)[0], jaco)


def test_fine_tuning_refuses_another_arm_or_another_architecture(tmp_path):
    init = Model("jaco_dial")
    with pytest.raises(SettingsError, match="those of the model"):
        make_recipe(changes={"model": {"width": 32}}, init=init.card)
    with pytest.raises(MismatchError, match="another robot"):
        train(Dataset([swung(40)], ARM), make_recipe(init=init.card), tmp_path, init=init)
