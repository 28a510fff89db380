"""From a dataset to a model folder. Needs neither ROS nor MuJoCo."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch.utils.tensorboard import SummaryWriter

from promptdt_ros.data.dataset import Dataset
from promptdt_ros.errors import DataError, ModelError
from promptdt_ros.learn import ranks
from promptdt_ros.learn.batches import Batches, split_by_task
from promptdt_ros.learn.checkpoint import CHECKPOINT, Checkpoint, check_free
from promptdt_ros.learn.export import save_model
from promptdt_ros.learn.preparing import prepared
from promptdt_ros.learn.recipe import Recipe
from promptdt_ros.learn.training import Training
from promptdt_ros.learn.transformer import Backbone
from promptdt_ros.learn.update import losses
from promptdt_ros.policy.model import Model
from promptdt_ros.progress import bar

HELD_OUT_BATCHES = 8
LOG_EVERY = 10  # updates


@ranks.joined()
def train(
    dataset: Dataset,
    recipe: Recipe,
    folder: Path,
    seed: int = 0,
    overwrite: bool = False,
    made_by: Sequence[str] = (),
    init: Model | None = None,
) -> dict[str, float]:
    """Train, fine-tune `init`, or resume an unfinished run in `folder`. Returns the last losses.

    Under torchrun, every rank calls this, and the first writes.
    """
    if not dataset.episodes:
        raise DataError("the dataset holds no episodes")
    check_free(folder, overwrite)
    kept, held_out = split_by_task(prepared(dataset, recipe), recipe.held_out)
    training = Training(kept, recipe, seed, made_by, init)
    checks = Batches(held_out, recipe) if held_out.episodes else None
    backbone, batches = training.module, training.batches
    before = {}
    if init:
        found = _held_out(backbone, checks, recipe) if checks else {}
        before = {f"{name}_before": value for name, value in found.items()}
    run = f"{batches.normalisation()}{recipe}{seed}{init.card.sha256 if init else ''}"
    run += f" on {ranks.count()} ranks" * (ranks.count() > 1)
    identity = hashlib.sha256(run.encode()).hexdigest()
    checkpoint = Checkpoint(folder / CHECKPOINT, identity, backbone, training.optimisers)
    if overwrite:
        checkpoint.path.unlink(missing_ok=True)
    done, figures = checkpoint.restore(), dict[str, float]()
    if not ranks.agree(done):
        raise ModelError(
            f"the ranks find different checkpoints: {folder} must be one shared folder"
        )
    if ranks.rank():
        for update in range(done, recipe.updates):
            figures = training.update(update)
        return figures

    with SummaryWriter(folder / "tensorboard", purge_step=done) as log, bar() as progress:
        task = progress.add_task("training", total=recipe.updates, completed=done)
        for update in range(done, recipe.updates):
            figures = training.update(update)
            last = update + 1 == recipe.updates
            if due := last or (update + 1) % recipe.checkpoint_every == 0:
                figures |= _held_out(backbone, checks, recipe) if checks else {}
            if due and not last:
                checkpoint.save(update + 1)
            if due or update % LOG_EVERY == 0:
                for name, value in figures.items():
                    log.add_scalar(name, value, update)
            progress.update(task, advance=1, description=f"training, loss {figures['loss']:.4f}")
    save_model(backbone, training.card, folder)
    checkpoint.path.unlink(missing_ok=True)
    return figures | before | {"resumed_from": done}


@torch.no_grad()
def _held_out(backbone: Backbone, checks: Batches, recipe: Recipe) -> dict[str, float]:
    rng = np.random.default_rng(0)
    found = [losses(backbone.eval(), checks.draw(rng), recipe) for _ in range(HELD_OUT_BATCHES)]
    return {
        f"held_out_{name}": float(sum(f[name] for f in found)) / len(found) for name in found[0]
    }
