"""The text Q-network."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from promptdt_ros.planning.text import FEATURES, encode
from promptdt_ros.planning.world import Situation

Batch = tuple[Tensor, Tensor, Tensor]


def collate(situations: Sequence[Situation]) -> Batch:
    """Observations (B, F), the distinct actions (N, F), and each situation's indices into them.

    The indices (B, A) are padded with -1 where a situation has fewer than A actions.
    """
    menus = dict.fromkeys(situation.actions for situation in situations)
    width = max(map(len, menus))
    slots: dict[str, int] = {}
    rows = {
        menu: [slots.setdefault(action, len(slots)) for action in menu] + [-1] * (width - len(menu))
        for menu in menus
    }
    return (
        torch.from_numpy(np.array([encode(situation.text) for situation in situations])),
        torch.from_numpy(np.array([encode(action) for action in slots])),
        torch.from_numpy(np.array([rows[situation.actions] for situation in situations])),
    )


class QNetwork(nn.Module):
    """Q(o, a) is the product of an embedding of the observation and one of the action."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.observation = nn.Sequential(
            nn.Linear(FEATURES, width),
            # Without this, nearly every unit dies in a long wait for the first reward.
            nn.LayerNorm(width, elementwise_affine=False),
            nn.ReLU(),
            nn.Linear(width, width),
        )
        self.action = nn.Linear(FEATURES, width)

    def forward(self, observations: Tensor, actions: Tensor, indices: Tensor) -> Tensor:
        """Q-values (B, A) of a collated batch, with -inf as padding."""
        pairs = self.observation(observations) @ self.action(actions).T
        return pairs.gather(1, indices.clamp(min=0)).masked_fill(indices < 0, -torch.inf)
