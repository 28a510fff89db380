import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptdt_ros.planning.agent import Agent, ViasSettings
from promptdt_ros.planning.critics import shuffled, word_overlap
from promptdt_ros.planning.household import Household
from promptdt_ros.planning.network import collate
from promptdt_ros.planning.replay import Replay, Step
from promptdt_ros.planning.vias import Learner
from promptdt_ros.planning.world import Outcome, Situation

COLOURS = ("red", "green", "blue")


class Lock:
    """Opens when its colours are chosen in order. A wrong one ends the episode."""

    starts, max_steps = 1, 10

    def __init__(self, code):
        self.code = code

    def reset(self, start):
        self.at = 0
        return Situation("stage 0", COLOURS)

    def step(self, action):
        right = action == self.code[self.at]
        self.at += right
        success = self.at == len(self.code)
        return Outcome(
            Situation(f"stage {self.at}", COLOURS), success, success or not right, success
        )

    def oracle(self, situation):
        return np.eye(3)[self.code[int(situation.text[-1])]]

    def liar(self, situation):
        return 1 - self.oracle(situation)


def train(world, critic, seed=0, **changes):
    quick = {"steps": 1500, "patience": 2, "warmup_updates": 60}
    learner = Learner(world, critic, ViasSettings(**quick | changes), seed)
    return learner, list(learner.train())


def test_plain_dqn_learns_the_discounted_return():
    learner, checks = train(Lock([2, 0]), None, patience=12, epsilon=1)
    assert checks[-1].completion == 1
    value = learner.agent.values(Situation("stage 0", COLOURS))
    assert value == pytest.approx([0, 0, learner.settings.discount], abs=0.05)


def test_a_right_critic_solves_the_task_in_the_warm_up_whose_steps_count():
    world = Lock([2, 0, 1, 1, 0, 2, 1])
    _, checks = train(world, world.oracle, warmup_steps=14)
    assert checks[0] == (14, 1.0)


def test_a_wrong_critic_cannot_fix_a_wrong_policy_in_place():
    world = Lock([2, 0])
    _, fading = train(world, world.liar, shaping=30, trust=1, shaping_steps=200)
    _, constant = train(world, world.liar, shaping=30, trust=1, shaping_steps=10**9, steps=600)
    assert fading[0].completion == 0
    assert fading[-1].completion == 1
    assert fading[-1].steps < constant[-1].steps
    assert constant[-1].completion == 0


def test_the_critic_is_asked_once_a_situation_and_not_after_shaping_ends():
    world, asked = Lock([2, 0, 1]), []
    train(world, lambda s: asked.append(s.text) or world.oracle(s), warmup_steps=2, shaping_steps=1)
    assert asked == ["stage 0", "stage 1"]


def test_a_seed_repeats_a_run_and_the_budget_holds():
    first, second = (train(Lock([1] * 9), None, 3, steps=77) for _ in range(2))
    assert first[1] == second[1]
    assert first[0].agent.replay.steps == second[0].agent.replay.steps
    assert len(first[0].agent.replay.steps) == 77


def test_replay_favours_large_errors_and_weighs_them_down():
    replay = Replay(10, np.random.default_rng(0))
    for _ in range(3):
        replay.add(Step(None, 0, None))
    replay.update(np.arange(3), np.array([0.01, -1.0, 0.01]))
    indices, weights = replay.sample(1000)
    assert set(indices) == {0, 1, 2}
    assert (indices == 1).mean() > 0.8
    assert weights[indices == 1].max() < weights[indices == 0].min() == 1


SITUATIONS = st.builds(Situation, st.text(), st.lists(st.text(), min_size=1, max_size=6).map(tuple))
AGENT = Agent(ViasSettings(), 0)


@given(st.lists(SITUATIONS, min_size=1, max_size=5))
def test_a_value_does_not_depend_on_the_rest_of_the_batch(situations):
    for row, situation in zip(AGENT.network(*collate(situations)).detach().numpy(), situations):
        count = len(situation.actions)
        assert row[:count] == pytest.approx(AGENT.values(situation), abs=1e-5)
        assert (row[count:] == -np.inf).all()


@given(SITUATIONS, st.integers(0, 99))
def test_shuffling_keeps_the_values_and_is_consistent(situation, seed):
    critic = shuffled(lambda s: np.arange(len(s.actions)), seed)
    assert sorted(critic(situation)) == list(range(len(situation.actions)))
    assert (critic(situation) == critic(situation)).all()


def test_word_overlap_reads_the_goal_alone():
    actions = ("go to the sofa", "take the cup", "put the cup on the bed")
    values = word_overlap(Situation("At the sofa. Goal: put the cup on the bed.", actions))
    assert values.tolist() == [0.25, 0.5, 1]


def test_the_network_stays_alive_through_a_long_wait_for_a_reward():
    learner, _ = train(Household("put the towel in the wardrobe"), None, steps=1200, epsilon_end=1)
    observations, *_ = collate(list(learner.agent.tries))
    hidden = learner.agent.network.observation[:-1](observations)
    assert (hidden > 0).any(dim=0).float().mean() > 0.25
