"""The simulated Jaco with some settings changed."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def jaco_with(**changes: Any) -> Iterator[str]:
    """The path of a profile that extends `jaco_sim`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "profile.yaml"
        path.write_text(json.dumps({"extends": "jaco_sim", **changes}))
        yield str(path)
