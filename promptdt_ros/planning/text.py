"""Text as the Q-network sees it: hashed counts of words and word pairs, with no vocabulary."""

import re
import zlib
from functools import lru_cache
from itertools import pairwise

import numpy as np

FEATURES = 512


def words(text: str) -> list[str]:
    """Lower-case words, with each digit as a word of its own."""
    return re.findall(r"\d|[^\W\d_]+", text.casefold())


@lru_cache(maxsize=8192)
def encode(text: str) -> np.ndarray:
    """A vector (FEATURES,). The whole text is a term too, so that word order is never lost."""
    kept = [word for word in words(text) if word != "the"]
    terms = [*kept, *map(" ".join, pairwise(kept)), f"<{text}>"]
    slots = [zlib.crc32(term.encode()) % FEATURES for term in terms]
    return np.bincount(slots, minlength=FEATURES).astype(np.float32) / len(terms) ** 0.5
