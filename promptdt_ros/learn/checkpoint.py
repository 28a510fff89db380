"""What a killed training run needs to go on as if nothing had happened."""

from pathlib import Path

import torch
from torch import nn

from promptdt_ros.errors import ModelError
from promptdt_ros.files import atomic
from promptdt_ros.policy.card import CARD

CHECKPOINT = "checkpoint.pt"


def check_free(folder: Path, overwrite: bool) -> None:
    """A finished model is replaced only when asked. An unfinished run may go on."""
    if (folder / CARD).exists() and not overwrite and not (folder / CHECKPOINT).exists():
        raise ModelError(f"{folder} holds a model already; add --overwrite to replace it")


class Checkpoint:
    def __init__(
        self, path: Path, identity: str, model: nn.Module, optimisers: list[torch.optim.Optimizer]
    ) -> None:
        """`identity` stands for the data, settings and seed: only the same run may resume."""
        self.path, self._identity = path, identity
        self._parts: list[nn.Module | torch.optim.Optimizer] = [model, *optimisers]

    def save(self, updates: int) -> None:
        states = [part.state_dict() for part in self._parts]
        with atomic(self.path, replace=True) as scratch, scratch.open("wb") as file:
            torch.save({"identity": self._identity, "updates": updates, "states": states}, file)

    def restore(self) -> int:
        """The number of updates made so far."""
        if not self.path.exists():
            return 0
        try:
            saved = torch.load(self.path, map_location="cpu", weights_only=True)
        except Exception:  # torch raises many kinds for a damaged file
            raise ModelError(f"{self.path} is damaged; add --overwrite to start again") from None
        if saved["identity"] != self._identity:
            raise ModelError(
                f"{self.path.parent} holds an unfinished run with other data, settings or seed; "
                "repeat its command to resume it, or add --overwrite to start again"
            )
        for part, state in zip(self._parts, saved["states"]):
            part.load_state_dict(state)
        return saved["updates"]
