"""Fine-tuning a model by PPO in its own simulation, with its loss curves."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from matplotlib.figure import Figure

from promptdt_ros.data import plots
from promptdt_ros.errors import ModelError, SettingsError
from promptdt_ros.experiments.evaluate import patience
from promptdt_ros.experiments.rows import write_text
from promptdt_ros.learn.checkpoint import CHECKPOINT, Checkpoint, check_free
from promptdt_ros.learn.export import save_model
from promptdt_ros.learn.reinforce import EPISODES, Act, Reinforcer
from promptdt_ros.learn.transformer import Backbone
from promptdt_ros.policy.card import WEIGHTS
from promptdt_ros.policy.model import Model
from promptdt_ros.policy.policy import FINISH_TICKS
from promptdt_ros.progress import track
from promptdt_ros.robot.observation import Observer
from promptdt_ros.robot.profile import Profile
from promptdt_ros.sim.base import ArmEnv
from promptdt_ros.sim.envs import make_env
from promptdt_ros.sim.rollout import rollout

CURVES = "ppo.json"


def reinforce(
    model: Model, profile: Profile, folder: Path, rounds: int, seed: int, overwrite: bool = False
) -> dict[str, Any]:
    """After a kill, this goes on where it stopped."""
    model.check(profile)
    if folder.exists() and folder.samefile(model.folder):
        raise ModelError(f"{folder} is the model to start from; choose another --out")
    check_free(folder, overwrite)
    if (env := make_env(profile)).prompted:
        raise SettingsError(
            f"the tasks of '{profile.name}' come from demos, which PPO does not take"
        )
    torch.set_num_threads(1)
    backbone = Backbone(model.card)
    backbone.load_state_dict(safetensors.torch.load_file(model.folder / WEIGHTS))
    learner = Reinforcer(backbone, model.card, lambda act, seed: _play(env, act, seed), seed)
    identity = f"{model.card.sha256}{seed}"
    checkpoint = Checkpoint(folder / CHECKPOINT, identity, backbone, learner.optimisers)
    if overwrite:
        checkpoint.path.unlink(missing_ok=True)
    if (done := checkpoint.restore()) > rounds:
        raise SettingsError(f"{folder} has had {done} rounds already; ask for that many, or more")
    curves = json.loads((folder / CURVES).read_bytes())[:done] if done else []
    for number in track(range(done, rounds), "reinforcing"):
        curves.append(learner.round(number))
        write_text(folder / CURVES, json.dumps(curves))
        checkpoint.save(number + 1)
    picture = plots.save(_plot(curves), folder / "ppo.png", True)
    made_by = (*model.card.made_by, f"promptdt reinforce --rounds {rounds} --seed {seed}")
    save_model(backbone, model.card.model_copy(update={"made_by": made_by}), folder)
    checkpoint.path.unlink()
    return {"model": str(folder), "episodes": rounds * EPISODES, "plot": picture, **curves[-1]}


def _play(env: ArmEnv, act: Act, seed: int) -> np.ndarray:
    rng, observe, beliefs = np.random.default_rng(seed), Observer(env.profile), list[float]()
    env.reset(seed=seed, options={"task": env.draw_task(rng, "train")})

    def actor(joint_pos: np.ndarray, _reward: float) -> np.ndarray | None:
        sensed = env.sensed
        state = observe(joint_pos[None], {key: values[None] for key, values in sensed.items()})[0]
        action, belief = act(state, sensed)
        beliefs.append(belief)
        if env.profile.grips:
            action[-1] = np.sign(action[-1])
        return None if len(beliefs) > 1 and min(beliefs[-FINISH_TICKS:]) > 0 else action

    rewards, steps = rollout(env, actor, patience(env)).rewards, len(beliefs)
    assert rewards is not None
    return np.append(rewards[: steps - 1], rewards[steps - 1 :].sum())


def _plot(curves: list[dict[str, float]]) -> Figure:
    figure = Figure((10, 2.8), layout="constrained")
    for axes, name in zip(figure.subplots(1, 3), ("return", "actor_loss", "critic_loss")):
        axes.plot(EPISODES * np.arange(1, len(curves) + 1), [found[name] for found in curves])
        axes.set(title=name.replace("_", " ").capitalize(), xlabel="Episodes")
    return figure
