"""Scoring a model in simulation: one fresh scripted demo an episode, and no reward."""

from functools import cache, partial
from typing import Any

import numpy as np

from promptdt_ros.errors import MismatchError
from promptdt_ros.jobs import run_jobs
from promptdt_ros.policy.model import Model
from promptdt_ros.policy.policy import Policy
from promptdt_ros.robot.profile import Profile
from promptdt_ros.sim.base import Split
from promptdt_ros.sim.envs import shared_env
from promptdt_ros.sim.rollout import MAX_STEPS, demonstrate, rollout

# Keeps the tasks drawn here apart from those that `collect` draws with the same seed.
STREAM = 1


def evaluate(
    model: Model,
    profile: Profile,
    episodes: int,
    seed: int,
    split: Split = "test",
    task: str | None = None,
    reward: bool = False,
) -> dict[str, Any]:
    """Tasks are drawn from `split`, unless one is given. Every episode counts."""
    model.check(profile)
    work = partial(
        _episode, str(model.folder), profile.model_dump_json(), seed, split, task, reward
    )
    results = run_jobs(work, range(episodes), "evaluating")
    return {
        "episodes": episodes,
        "success_rate": float(np.mean([result["success"] for result in results])),
        "mean_return": float(np.mean([result["return"] for result in results])),
        "finished_rate": float(np.mean([result["steps"] < MAX_STEPS for result in results])),
        "mean_steps": float(np.mean([result["steps"] for result in results])),
        "failures": [
            {key: result[key] for key in ("task", "pressed", "demo_succeeded", "refused")}
            for result in results
            if not result["success"]
        ],
    }


@cache
def _policy(folder: str, profile_json: str) -> Policy:
    return Policy(Model(folder), Profile.model_validate_json(profile_json))


def _episode(
    folder: str,
    profile_json: str,
    seed: int,
    split: Split,
    task: str | None,
    reward: bool,
    number: int,
) -> dict[str, Any]:
    env, policy = shared_env(profile_json), _policy(folder, profile_json)
    rng = np.random.default_rng([seed, number, STREAM])
    demo = demonstrate(env, task or env.draw_task(rng, split), rng)
    env.reset(seed=int(rng.integers(2**31)))
    refused = ""
    try:
        policy.start([demo], seed)
        policy.card.envelope.check_start(env.joint_pos, env.profile)
    except MismatchError as error:
        refused = str(error)

    def act(joint_pos: np.ndarray, earned: float) -> np.ndarray | None:
        if reward or policy.card.architecture.needs_reward:
            policy.reward(earned)
        return policy.act(joint_pos)

    run = rollout(env, act, 0 if refused else MAX_STEPS)
    return {
        "task": env.task,
        "pressed": env.pressed,
        "demo_succeeded": demo.success,
        "refused": refused,
        "success": run.success and not refused,
        "return": run.returns()[0],
        "steps": len(run),
    }
