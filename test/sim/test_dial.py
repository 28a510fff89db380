import gymnasium
import mujoco
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st

from promptdt_ros.data.keyframes import press_steps
from promptdt_ros.robot.limits import Limiter
from promptdt_ros.sim.collect import collect
from promptdt_ros.sim.dial import on_test_key
from promptdt_ros.sim.envs import make_env
from promptdt_ros.sim.expert import Expert
from promptdt_ros.sim.rollout import demonstrate, rollout

seeds = st.integers(0, 2**31 - 1)


@pytest.fixture(scope="module")
def env(jaco):
    return make_env(jaco)


def expert_run(env, task, goals_of=None):
    env.reset(seed=0, options={"task": goals_of or task})
    expert = Expert(env.profile, env.goals)
    env.reset(seed=0, options={"task": task})
    return rollout(env, lambda q, _: None if expert.finished else expert(q))


@pytest.mark.filterwarnings("ignore:.*(symmetric|infinity)")
@pytest.mark.parametrize(("name", "task"), [("Dial", "7"), ("Reach", "0,0.85,0.2")])
def test_it_is_a_gymnasium_environment_that_hides_its_goal(name, task):
    env = gymnasium.make(f"promptdt_ros/{name}-v0", task=task)
    check_env(env.unwrapped, skip_render_check=True)
    with_goal, _ = env.reset(seed=1)
    without, _ = env.reset(seed=1, options={"task": ""})
    assert list(with_goal) == ["joint_pos"]
    assert (with_goal["joint_pos"] == without["joint_pos"]).all()


@given(seed=seeds)
def test_starts_touch_nothing_and_the_profiles_chain_is_the_simulated_arm(env, seed):
    env.reset(seed=seed)
    assert env.data.ncon == 0
    tool = env.profile.chain.tool(env.joint_pos)
    assert tool == pytest.approx(env.data.site("hand/tool").xpos, abs=1e-5)


@pytest.mark.parametrize("code", [*"0123456789", "4477"])
def test_the_expert_presses_each_key_once_by_contact(env, code):
    run = expert_run(env, code)
    assert (env.pressed, run.success, run.rewards.sum()) == (code, True, 1.0)


@pytest.mark.parametrize("pressed", ["2", "21", "12", "11"])
def test_any_other_press_is_a_failure(env, pressed):
    assert not expert_run(env, "1", goals_of=pressed).success
    assert env.pressed == pressed


def test_the_operator_is_slow_and_hesitant_and_its_presses_are_found(env):
    demo = demonstrate(env, "585", np.random.default_rng(0))
    assert (env.pressed, len(press_steps(demo, env.profile))) == ("585", 3)
    assert len(demo) > 2 * len(expert_run(env, "585"))
    assert (~demo.actions.any(axis=1)).mean() > 0.15


@given(seed=seeds)
def test_no_training_goal_lies_on_a_test_key(env, seed):
    env.reset(options={"task": env.draw_task(np.random.default_rng(seed), "train")})
    assert env.goals
    assert not any(on_test_key(goal.point) for goal in env.goals)
    env.reset(options={"task": env.draw_task(np.random.default_rng(seed), "test")})
    assert on_test_key(env.goals[0].point)


def test_collection_repeats_from_its_seed(jaco):
    first, again, other = (collect(jaco, 3, seed) for seed in (0, 0, 1))
    assert (first.episodes[-1].actions == again.episodes[-1].actions).all()
    assert first.episodes[0].task != other.episodes[0].task


def test_where_the_arm_touches_itself_the_guard_has_no_room_left(env, jaco):
    limiter = Limiter(
        jaco.model_copy(update={"limits": jaco.limits.model_copy(update={"workspace": None})})
    )
    on_arm = env.model.geom_contype == 3
    lower, upper = jaco.chain.lower.clip(-np.pi), jaco.chain.upper.clip(max=2 * np.pi)
    touching = 0
    for q in np.random.default_rng(0).uniform(lower, upper, (3000, 6)):
        env.data.qpos[:6] = q
        mujoco.mj_fwdPosition(env.model, env.data)
        if on_arm[env.data.contact.geom].all(axis=1).any():
            touching += 1
            assert limiter.passed(q) == "self-collision"
    assert touching > 100
