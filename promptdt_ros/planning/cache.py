"""A critic's values on disk, so that no question is paid for twice."""

import hashlib
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np

from promptdt_ros.errors import DataError
from promptdt_ros.planning.critics import Critic
from promptdt_ros.planning.world import Situation


def cached(critic: Critic, identity: str, path: Path) -> Critic:
    """`critic` behind an SQLite file that processes may share. It holds only hashes and numbers.

    `identity` must differ between critics that would answer differently.
    """

    def run(statement: str, *parameters: str) -> list[tuple[str]]:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(path, timeout=30)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS v1 (question PRIMARY KEY, answer)")
                return database.execute(statement, parameters).fetchall()
        except sqlite3.Error as error:
            raise DataError(f"{path}: {error}. It is only a cache, and may be deleted") from None

    def values(situation: Situation) -> np.ndarray:
        question = hashlib.sha256(json.dumps([identity, situation]).encode()).hexdigest()
        if rows := run("SELECT answer FROM v1 WHERE question = ?", question):
            return np.array(json.loads(rows[0][0]))
        answer = critic(situation)
        run("REPLACE INTO v1 VALUES (?, ?)", question, json.dumps(answer.tolist()))
        return answer

    return values
