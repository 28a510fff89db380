"""Bags made by the scripted expert through the ROS graph, and the same bags stripped."""

import time
from pathlib import Path

from promptdt_ros.data.bags.messages import JOINT_STATE
from promptdt_ros.data.bags.reader import find_bags
from promptdt_ros.data.bags.writer import EpisodeFile
from promptdt_ros.nodes.graph import describe_private
from promptdt_ros.nodes.processes import Processes


def record(profile: str, episodes: int, folder: Path, seed: int) -> Path:
    """Fill a new bag in `folder` with training tasks, in lockstep. Returns the bag."""
    before = set(folder.glob("*"))
    given = {"profile": profile, "episodes": episodes, "out": str(folder), "seed": seed}
    with Processes(describe_private("collect", given | {"lockstep": True})) as graph:
        while not graph.ended():
            time.sleep(0.1)
        if graph.by_name["expert"].poll() != 0:
            graph.check()
    return max(set(folder.glob("*")) - before)


def strip(bag: Path, out: Path) -> Path:
    """One file of the joint states alone: no markers, profile, commands or rewards."""
    file = EpisodeFile(out, {"/joint_states": JOINT_STATE})
    for _, logged, content in find_bags(bag)[0].messages(lambda c: c.type == JOINT_STATE):
        file.write("/joint_states", logged, content)
    file.finish()
    return out
