"""From a dataset to a model folder. Needs neither ROS nor MuJoCo."""

import hashlib
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch.utils.tensorboard import SummaryWriter

from promptdt_ros.data.dataset import Dataset
from promptdt_ros.data.keyframes import press_steps
from promptdt_ros.errors import DataError, ModelError
from promptdt_ros.learn.batches import Batches, split_by_task
from promptdt_ros.learn.checkpoint import Checkpoint
from promptdt_ros.learn.export import save_model
from promptdt_ros.learn.fine_tuning import continued
from promptdt_ros.learn.recipe import Recipe
from promptdt_ros.learn.transformer import Backbone
from promptdt_ros.learn.update import Updater, losses
from promptdt_ros.policy.card import CARD, WEIGHTS, Card
from promptdt_ros.policy.envelope import Envelope
from promptdt_ros.policy.model import Model
from promptdt_ros.progress import bar
from promptdt_ros.robot.signature import Signature

HELD_OUT_BATCHES = 8
LOG_EVERY = 10  # updates


def train(
    dataset: Dataset,
    recipe: Recipe,
    folder: Path,
    seed: int = 0,
    overwrite: bool = False,
    made_by: Sequence[str] = (),
    init: Model | None = None,
) -> dict[str, float]:
    """Train, fine-tune `init`, or resume an unfinished run in `folder`. Returns the last losses."""
    if not dataset.episodes:
        raise DataError("the dataset holds no episodes")
    if (folder / CARD).exists() and not overwrite and not (folder / "checkpoint.pt").exists():
        raise ModelError(f"{folder} holds a model already; add --overwrite to replace it")
    training, held_out = split_by_task(dataset, recipe.held_out)
    batches = Batches(training, recipe)
    checks = Batches(held_out, recipe) if held_out.episodes else None
    card = _card(training, batches, recipe, made_by)
    card = continued(init, card, dataset.profile) if init else card

    torch.manual_seed(seed)
    backbone = Backbone(card).to("cuda" if torch.cuda.is_available() else "cpu")
    before = {}
    if init:
        backbone.load_state_dict(safetensors.torch.load_file(init.folder / WEIGHTS))
        found = _held_out(backbone, checks, recipe) if checks else {}
        before = {f"{name}_before": value for name, value in found.items()}
    updater = Updater(backbone, recipe)
    run = f"{batches.normalisation()}{recipe}{seed}{init.card.sha256 if init else ''}"
    identity = hashlib.sha256(run.encode()).hexdigest()
    checkpoint = Checkpoint(folder / "checkpoint.pt", identity, backbone, updater.optimisers)
    if overwrite:
        checkpoint.path.unlink(missing_ok=True)
    done, figures = checkpoint.restore(), dict[str, float]()

    with SummaryWriter(folder / "tensorboard", purge_step=done) as log, bar() as progress:
        task = progress.add_task("training", total=recipe.updates, completed=done)
        for update in range(done, recipe.updates):
            # Seeded by the update's number, so that a resumed run repeats an unbroken one.
            rng = np.random.default_rng([seed, update])
            torch.manual_seed(int(rng.integers(2**62)))
            figures = updater(batches.draw(rng), update)
            if not math.isfinite(figures["loss"]):
                raise ModelError(f"the loss is not finite at update {update}: lower learning_rate")
            last = update + 1 == recipe.updates
            if due := last or (update + 1) % recipe.checkpoint_every == 0:
                figures |= _held_out(backbone, checks, recipe) if checks else {}
            if due and not last:
                checkpoint.save(update + 1)
            if due or update % LOG_EVERY == 0:
                for name, value in figures.items():
                    log.add_scalar(name, value, update)
            progress.update(task, advance=1, description=f"training, loss {figures['loss']:.4f}")
    save_model(backbone, card, folder)
    checkpoint.path.unlink(missing_ok=True)
    return figures | before | {"resumed_from": done}


def _card(training: Dataset, batches: Batches, recipe: Recipe, made_by: Sequence[str]) -> Card:
    profile = training.profile
    returns = [
        episode.rewards.sum() for episode in training.episodes if episode.rewards is not None
    ]
    if recipe.model.needs_reward and not returns:
        raise DataError("this preset needs rewards, and the dataset has none")
    demos = training.prompts or training.episodes
    return Card(
        architecture=recipe.model,
        prompt=recipe.prompt,
        action_size=batches.action_size,
        normalisation=batches.normalisation(),
        target_return=float(np.quantile(returns or [0], 0.9)),
        most_presses=max(len(press_steps(demo, profile)) for demo in demos),
        envelope=Envelope.of(training),
        signature=Signature.of(profile) if profile else None,
        robot=profile.name if profile else "",
        made_by=tuple(made_by),
    )


@torch.no_grad()
def _held_out(backbone: Backbone, checks: Batches, recipe: Recipe) -> dict[str, float]:
    rng = np.random.default_rng(0)
    found = [losses(backbone.eval(), checks.draw(rng), recipe) for _ in range(HELD_OUT_BATCHES)]
    return {
        f"held_out_{name}": float(sum(f[name] for f in found)) / len(found) for name in found[0]
    }
