"""Simulator, bags, convert, train, policy/run: `promptdt bench bags` at a small size."""

import numpy as np
from bag_tools import converted, positions

from promptdt_ros.data.dataset import Dataset
from promptdt_ros.data.keyframes import press_steps
from promptdt_ros.experiments.bench_bags import run_unseen
from promptdt_ros.experiments.recordings import record, strip
from promptdt_ros.learn.recipe import make_recipe
from promptdt_ros.learn.trainer import train
from promptdt_ros.policy.model import Model
from promptdt_ros.sim.dial import on_test_key


def test_the_experts_bags_fine_tune_a_model_that_presses_an_unseen_key(tmp_path, jaco):
    bag = record("jaco_sim", 3, tmp_path / "bags", seed=0)
    whole, _ = converted(bag, None)
    assert [(episode.success, episode.rewards.sum()) for episode in whole] == [(True, 1)] * 3
    for episode in whole:
        presses = jaco.chain.tool(positions(episode))[press_steps(episode, jaco)]
        assert not any(map(on_test_key, presses))

    stripped, told = converted(strip(bag, tmp_path / "states.mcap"), jaco)
    assert all(
        np.array_equal(positions(a), positions(b)) for a, b in zip(whole, stripped, strict=True)
    )
    assert "from motion" in told and not any(e.task or e.rewards is not None for e in stripped)

    init = Model("jaco_dial")
    recipe = make_recipe(changes={"updates": 10}, init=init.card)
    train(Dataset(whole, jaco), recipe, tmp_path / "model", init=init)
    assert Model(tmp_path / "model").card.sha256 != init.card.sha256
    assert Model(tmp_path / "model").demos == init.demos
    (run,) = run_unseen(tmp_path / "model", demos=1, runs=1, seed=0)
    assert run["success"], run
