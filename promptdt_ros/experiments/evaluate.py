"""Scoring a model in simulation: one fresh scripted demo an episode, and no reward."""

from collections import deque
from collections.abc import Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from promptdt_ros.data.episode import Episode
from promptdt_ros.errors import MismatchError
from promptdt_ros.jobs import run_jobs
from promptdt_ros.policy.model import Model
from promptdt_ros.policy.policy import Policy
from promptdt_ros.robot.profile import Profile
from promptdt_ros.sim.base import ArmEnv
from promptdt_ros.sim.envs import shared_env
from promptdt_ros.sim.rollout import MAX_STEPS, Actor, demonstrate, rollout
from promptdt_ros.sim.tasks import Split
from promptdt_ros.sim.tracker import Tracker
from promptdt_ros.sim.trials import Trial

# Keeps the tasks drawn here apart from those that `collect` draws with the same seed.
STREAM = 1
STUCK, STUCK_STEPS = 0.01, 80  # a run that gets no further in m for so long is ended


class Contestant(NamedTuple):
    folder: str = ""  # of a model; with none, the plain tracker
    prompted: bool = True
    reward: bool = False
    memory: int = 0  # steps that it may attend to, if fewer than it was trained with

    def model(self) -> Model:
        model = Model(self.folder)
        shape, prompt = model.card.architecture, model.card.prompt
        changes = {
            "architecture": shape.model_copy(update={"window": self.memory or shape.window}),
            "prompt": prompt if self.prompted else prompt.model_copy(update={"kind": "none"}),
        }
        model.card = model.card.model_copy(update=changes)
        return model


def evaluate(
    model: Model,
    profile: Profile,
    episodes: int,
    seed: int,
    split: Split = "test",
    task: str | None = None,
    reward: bool = False,
    trial: Trial | None = None,
) -> dict[str, Any]:
    """Tasks are drawn from `split`, unless one is given. Every episode counts."""
    model.check(profile)
    trial = (trial or Trial()).model_copy(update={"split": split, "task": task or ""})
    return contest([Contestant(str(model.folder), reward=reward)], profile, trial, episodes, seed)[
        0
    ]


def contest(
    contestants: Sequence[Contestant], profile: Profile, trial: Trial, episodes: int, seed: int
) -> list[dict[str, Any]]:
    """Each one's scores on the same demos, start poses and disturbances."""
    trial.check(profile)
    work = partial(_episode, contestants, profile.model_dump_json(), trial, seed)
    return [_scores(results) for results in zip(*run_jobs(work, range(episodes), "evaluating"))]


def attempt(env: ArmEnv, policy: Policy, demo: Episode, reward: bool = False) -> Episode:
    """One run from the environment's present state. Raises MismatchError if it is refused."""
    return rollout(env, _actor(env, policy, demo, reward, seed=0), patience(env))


def _actor(env: ArmEnv, policy: Policy, demo: Episode | None, reward: bool, seed: int) -> Actor:
    policy.start([demo] if demo else [], seed, env.sensed)
    policy.card.envelope.check_start(env.joint_pos, env.profile, env.sensed)
    shape, recent = policy.card.architecture, deque[np.ndarray](maxlen=STUCK_STEPS)

    def act(joint_pos: np.ndarray, earned: float) -> np.ndarray | None:
        if reward or shape.needs_reward:
            policy.reward(earned)
        if env.done and not (shape.predicts_finish and env.success):  # it cannot say, or has failed
            return None
        recent.append(env.profile.chain.tool(joint_pos))
        if len(recent) == STUCK_STEPS and np.ptp(recent, axis=0).max() < STUCK and env.prompted:
            return None
        return policy.act(joint_pos, env.sensed)

    return act


def patience(env: ArmEnv) -> int:
    """Steps. A waypoint task may hold many stops, and one from sensors has a single goal."""
    return MAX_STEPS * (1 + ("stage" in env.profile.observed)) if env.prompted else MAX_STEPS // 2


@cache
def _policy(contestant: Contestant, profile_json: str) -> Policy:
    return Policy(contestant.model(), Profile.model_validate_json(profile_json))


def _episode(
    contestants: Sequence[Contestant], profile_json: str, trial: Trial, seed: int, number: int
) -> list[dict[str, Any]]:
    env, rng = shared_env(profile_json), np.random.default_rng([seed, number, STREAM])
    shown, asked = trial.draw(env, rng)
    demo = demonstrate(env, shown, rng) if env.prompted else None
    start, results = int(rng.integers(2**31)), []
    for contestant in contestants:
        env.reset(seed=start, options={"task": asked})
        steps, refused = patience(env), ""
        try:
            if contestant.folder or not demo:
                policy = _policy(contestant, profile_json)
                actor = _actor(env, policy, demo, contestant.reward, start)
            else:
                actor, steps = _tracking(env, demo), steps + len(demo)
        except MismatchError as error:
            actor, refused = lambda *_: None, str(error)
        run = rollout(env, trial.disturbed(env, actor, np.random.default_rng(start)), steps)
        results.append(
            {
                "task": env.task,
                "pressed": env.pressed,
                "demo_succeeded": demo and demo.success,
                "refused": refused,
                "success": run.success and not refused,
                "return": run.returns()[0],
                "steps": len(run),
                "finished": len(run) < steps,
            }
        )
    return results


def _tracking(env: ArmEnv, demo: Episode) -> Actor:
    tracker = Tracker(env.profile, demo, env.sensed)
    return lambda joint_pos, _: tracker(joint_pos)


def _scores(results: Sequence[dict[str, Any]]) -> dict[str, Any]:
    return {
        "episodes": len(results),
        "success_rate": float(np.mean([result["success"] for result in results])),
        "mean_return": float(np.mean([result["return"] for result in results])),
        "finished_rate": float(np.mean([result["finished"] for result in results])),
        "mean_steps": float(np.mean([result["steps"] for result in results])),
        "failures": [
            {key: result[key] for key in ("task", "pressed", "demo_succeeded", "refused")}
            for result in results
            if not result["success"]
        ],
    }
