import shutil

import numpy as np
import pytest
import safetensors.torch
from hypothesis import given, settings
from hypothesis import strategies as st

from promptdt_ros.data.demos import DemoStore
from promptdt_ros.data.episode import Episode
from promptdt_ros.data.prompts import PromptSettings, prompt_source
from promptdt_ros.errors import MismatchError, ModelError
from promptdt_ros.experiments.bench_action import forward_pass
from promptdt_ros.experiments.evaluate import evaluate
from promptdt_ros.learn.transformer import Backbone
from promptdt_ros.policy.model import Model
from promptdt_ros.policy.policy import Policy
from promptdt_ros.policy.stepper import Stepper
from promptdt_ros.robot.loading import load_profile
from promptdt_ros.sim.envs import make_env
from promptdt_ros.sim.rollout import rollout


@pytest.fixture(scope="module")
def model():
    return Model("jaco_dial")


@pytest.fixture
def demos(model, jaco):
    return DemoStore(jaco, [model.demos])


@pytest.mark.parametrize("name", ["jaco_dial", "sawyer_reach"])
def test_a_shipped_model_is_small_and_solves_unseen_tasks_from_one_demo(name):
    model = Model(name)
    assert sum(path.stat().st_size for path in model.folder.rglob("*")) < 5e6
    result = evaluate(model, load_profile(model.card.robot), episodes=6, seed=5)
    assert (result["success_rate"], result["finished_rate"]) == (1, 1)


def test_the_prompt_alone_decides_which_key_is_pressed(model, jaco, demos):
    env, policy = make_env(jaco), Policy(model, jaco)
    for key in "0123456789":
        env.reset(seed=0, options={"task": "7"})
        policy.start([demos.load(f"key_{key}")])
        rollout(env, lambda q, _: policy.act(q))
        assert env.pressed == key


def test_the_shipped_graphs_match_the_shipped_weights(model, jaco, demos):
    backbone = Backbone(model.card).eval()
    backbone.load_state_dict(safetensors.torch.load_file(model.folder / "weights.safetensors"))
    prompt = prompt_source(demos.load("key_1"), jaco, model.card.prompt)
    rows = prompt_source(demos.load("key_2"), jaco, PromptSettings(kind="end")).rows
    (stepper := Stepper(model)).start(prompt)
    stepped = np.array([stepper.step(row[:6], np.nan, row[8:]).copy() for row in rows])
    assert stepped == pytest.approx(forward_pass(backbone, prompt, rows), abs=1e-4)


@settings(max_examples=20)
@given(seed=st.integers(0, 999), turns=st.integers(-2, 2))
def test_pace_pauses_and_whole_turns_do_not_change_the_prompt(model, jaco, demos, seed, turns):
    demo = demos.load("key_4")
    rows = np.repeat(np.arange(len(demo)), np.random.default_rng(seed).choice([1, 2, 9], len(demo)))
    joint_pos = demo.obs["joint_pos"][rows] + np.array([2 * np.pi * turns, 0, 0, 0, 0, 0])
    slow = Episode({"joint_pos": joint_pos}, demo.actions[rows] / 4)
    expected, found = (prompt_source(d, jaco, model.card.prompt).rows for d in (demo, slow))
    assert found == pytest.approx(expected, abs=1e-6)


def test_a_demo_with_more_presses_than_training_had_is_refused(model, jaco, demos):
    demo = demos.load("key_4")
    long = Episode(
        {"joint_pos": np.tile(demo.obs["joint_pos"], (7, 1))}, np.tile(demo.actions, (7, 1))
    )
    with pytest.raises(MismatchError, match="7 presses"):
        Policy(model, jaco).start([long])


@pytest.mark.parametrize(
    "file", ["settings.json", "step.onnx", "prompt.onnx", "weights.safetensors"]
)
@pytest.mark.parametrize("damage", ["gone", "cut", "empty"])
def test_a_damaged_model_names_the_file(model, tmp_path, file, damage):
    path = shutil.copytree(model.folder, tmp_path / "copy") / file
    content = path.read_bytes()
    path.unlink()
    if damage != "gone":
        path.write_bytes(content[: 500 if damage == "cut" else 0])
    with pytest.raises(ModelError, match=f"damaged: {file}"):
        Model(path.parent)


def test_a_demo_or_start_pose_outside_training_is_refused_with_the_reason(model, jaco, demos):
    demo, envelope = demos.load("key_4"), model.card.envelope
    turn = np.array([1.2, 0, 0, 0, 0, 0])
    with pytest.raises(MismatchError, match=r"a press of the demo is outside .* the tool's x"):
        Policy(model, jaco).start(
            [Episode({"joint_pos": demo.obs["joint_pos"] + turn}, demo.actions)]
        )
    start = demo.obs["joint_pos"][0]
    envelope.check_start(start + 2 * np.pi * np.array(jaco.continuous), jaco)
    with pytest.raises(MismatchError, match="the start pose is outside"):
        envelope.check_start(start + turn, jaco)
