"""convert, inspect and prompts, as a user types them."""

import json
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from bag_tools import ARM, SMALLEST, encode, positions, reward, states, swing, write_bag
from PIL import Image

from promptdt_ros.data.bags.messages import JOINT_STATE
from promptdt_ros.data.bags.writer import BagWriter
from promptdt_ros.data.dataset import read_dataset
from promptdt_ros.data.demos import DemoStore

CONVERT = ("convert", "--robot", "arm.yaml", "-o", "data.hdf5")


@pytest.fixture
def bags(tmp_path):
    events = [*states(0, 2), *states(3, 4), reward(1, 2.0)]
    write_bag(tmp_path / "first", events)
    write_bag(tmp_path / "second", states(0, 3, lambda t: swing(2 * t)), "sqlite3")


def test_append_numbers_on_refuses_a_bag_twice_and_nothing_is_overwritten_unasked(promptdt, bags):
    assert "episodes: 2" in promptdt(*CONVERT, "first")
    before = Path("data.hdf5").read_bytes()
    shutil.copy("first/first.mcap", "copy.mcap")
    assert "exists already" in promptdt(*CONVERT, "second")
    assert "is in data.hdf5 already" in promptdt(*CONVERT, "second", "copy.mcap", "--append")
    assert "already" in promptdt(*CONVERT, "second", "second", "--overwrite")
    assert "also an input" in promptdt(*CONVERT, "data.hdf5", "--overwrite")
    Path("fast.yaml").write_text(SMALLEST.replace("20", "50"))
    assert "rate_hz" in promptdt(*CONVERT, "second", "--append", "--robot", "fast.yaml")
    assert Path("data.hdf5").read_bytes() == before

    for span in (["--end", 1], ["--start", 1]):
        assert "added: 1" in promptdt("convert", "second", "-o", "data.hdf5", "--append", *span)
    assert "already" in promptdt(*CONVERT, "second", "--append", "--start", 2)
    with h5py.File("data.hdf5") as file:
        assert list(file["data"]) == [f"demo_{number}" for number in range(4)]
        assert file["data"].attrs["total"] == 40 + 20 + 21 + 40


def test_a_recorders_bag_that_has_grown_adds_only_its_new_episodes(promptdt):
    bag = BagWriter(Path("bag"), ARM, {"/recorded/joint_states": JOINT_STATE})

    def record(start, task):
        file = bag.start(task, start * 10**9)
        for time, _, kind, fields in states(start, start + 1):
            file.write("/recorded/joint_states", round(time * 1e9), encode(kind, fields))
        bag.stop(file, success=task == "007")

    record(1, "007")
    promptdt("convert", "bag", "-o", "data.hdf5")
    record(2, "other")
    assert "added: 1" in promptdt("convert", "bag", "-o", "data.hdf5", "--append")
    episodes = read_dataset(Path("data.hdf5")).episodes
    assert [(e.task, e.success) for e in episodes] == [("007", True), ("other", False)]


def test_a_full_disk_leaves_the_dataset_as_it_was(promptdt, bags):
    promptdt(*CONVERT, "first")
    before, files = Path("data.hdf5").read_bytes(), set(Path().iterdir())
    done = subprocess.run(
        [sys.executable, "-B", "-m", "promptdt_ros.cli.main", *CONVERT, "second", "--append"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)),
        capture_output=True,
        text=True,
    )
    assert done.stderr.strip() == "error: [Errno 27] File too large: 'data.hdf5'"
    assert (Path("data.hdf5").read_bytes(), set(Path().iterdir())) == (before, files)


def test_a_profile_as_people_save_it_converts_alike(promptdt, bags):
    promptdt(*CONVERT, "first")
    clean = read_dataset(Path("data.hdf5"))
    saved = SMALLEST.replace("20", "2e1").replace("/joint", "joint").replace("\n", "\r\n")
    Path("arm.yaml").write_bytes(saved.encode("utf-8-sig"))
    promptdt(*CONVERT, "first", "--overwrite")
    again = read_dataset(Path("data.hdf5"))
    assert again.profile == clean.profile
    assert np.array_equal(again.episodes[0].actions, clean.episodes[0].actions)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["gone"], "no such file"),
        (["arm.yaml"], "not a dataset"),
        (["first", "--start", 2, "--end", 1], "end must be after start"),
        (["first", "--split-rest", "nan"], "split_rest"),
        (["first", "--append", "--overwrite"], "choose one"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(promptdt, bags, words, cause):
    assert cause in promptdt(*CONVERT, *words)
    assert not Path("data.hdf5").exists()


def test_inspect_gives_rates_gaps_returns_and_plots(promptdt, bags):
    about = json.loads(promptdt("inspect", "first", "--json", "--plot", "bag.png"))
    topic = about["topics"]["/joint_states"]
    assert (topic["messages"], round(topic["rate_hz"]), topic["gaps"]) == (300, 100, 1)
    assert topic["longest_gap"] == "1.01 s at 1.99 s"
    promptdt(*CONVERT, "first", "--task", "$wave_")
    assert "$wave_: episodes 2, mean_return 2" in promptdt(
        "inspect", "data.hdf5", "--plot", "d.png"
    )
    assert json.loads(promptdt("inspect", "key_7", "--json"))["presses"] == 1
    assert "kind: model" in promptdt("inspect", "jaco_dial", "--plot", "model.png")
    assert "exists already" in promptdt("inspect", "jaco_dial", "--plot", "model.png")
    for name in ("bag.png", "d.png", "model.png"):
        assert np.array(Image.open(name)).std() > 5


def test_prompts_add_list_show_and_remove(promptdt, bags):
    add = ("prompts", "add", "wave", "first", "--robot", "arm.yaml")
    assert "2 episodes" in promptdt(*add)
    assert "saved" in promptdt(*add, "--episode", 1)
    assert "exists already" in promptdt(*add, "--episode", 0)
    assert np.array_equal(positions(DemoStore(ARM).load("wave"))[0], swing(3.0))
    promptdt(*CONVERT, "second")
    assert "cannot be a demo's name" in promptdt("prompts", "add", "../out", "data.hdf5")
    assert "saved" in promptdt("prompts", "add", "fast", "data.hdf5")
    assert {"wave", "fast", "key_7"} <= json.loads(promptdt("prompts", "list", "--json"))[
        "demos"
    ].keys()
    for name in ("wave", "key_7"):
        assert json.loads(promptdt("prompts", "show", name, "--json"))["keyframes"] > 2
        assert np.array(Image.open(f"{name}.png")).std() > 5
    assert "cannot be removed" in promptdt("prompts", "remove", "key_7")
    assert "removed 'wave'" in promptdt("prompts", "remove", "wave")
    assert list(DemoStore(ARM).paths()) == ["fast"]
