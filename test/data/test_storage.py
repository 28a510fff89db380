"""Every way that a bag is stored or broken gives what was written."""

import shutil
import sqlite3
import struct

import numpy as np
import pytest
from bag_tools import SAMPLES, converted, encode, positions, state, states, swing, write_bag
from hypothesis import given
from hypothesis import strategies as st

from promptdt_ros.data.bags.messages import JOINT_STATE, OURS, Channel, types
from promptdt_ros.data.bags.positions import PositionDecoder
from promptdt_ros.data.bags.reader import find_bags
from promptdt_ros.errors import DataError, PromptDTError
from promptdt_ros.files import shipped
from promptdt_ros.robot.profile import Profile

EVENTS = states(0, 6)
EXPECTED = np.array([swing(step * 5 / 100) for step in range(120)])
KINDS = [
    *(("mcap", mode) for mode in (None, "file", "message", "storage")),
    *(("sqlite3", mode) for mode in (None, "file", "message")),
    *(("ros1", mode) for mode in (None, "bz2", "lz4")),
]
samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the sample bags are absent")


def only_file(bag):
    return find_bags(bag)[0].files[0]


@pytest.mark.parametrize(("storage", "compression"), KINDS)
def test_each_storage_reads_alike_as_a_folder_a_bare_file_or_without_metadata(
    tmp_path, storage, compression
):
    bag = write_bag(tmp_path / "bag", EVENTS, storage, compression)
    bag = bag.rename(bag.with_stem("it's #1? 50%"))
    assert np.array_equal(positions(converted(bag)[0][0]), EXPECTED)
    if bag.is_dir():
        (bag / "metadata.yaml").unlink()
    for path in (bag, only_file(bag)):
        (episode,), told = converted(path)
        assert np.array_equal(positions(episode), EXPECTED)
        assert "whole" not in told


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_a_split_bag_is_one_episode_with_part_10_after_part_9(tmp_path, storage):
    (bag := tmp_path / "bag").mkdir()
    for part in range(12):
        file = only_file(write_bag(tmp_path / f"p{part}", EVENTS[50 * part :][:50], storage))
        file.rename(bag / f"bag_{part}{file.suffix}")
    (episode,), _ = converted(bag)
    assert np.array_equal(positions(episode), EXPECTED)


def test_a_bag_with_no_type_definitions_is_read(tmp_path):
    bag = write_bag(tmp_path / "bag", EVENTS, "sqlite3")
    with sqlite3.connect(only_file(bag)) as database:
        database.executescript("DROP TABLE message_definitions; DROP TABLE schema")
    assert np.array_equal(positions(converted(bag)[0][0]), EXPECTED)


def test_what_a_killed_sqlite_recorder_left_in_its_log_is_read(tmp_path):
    bag = write_bag(tmp_path / "bag", EVENTS, "sqlite3")
    database = sqlite3.connect(only_file(bag))
    rows = database.execute("SELECT * FROM messages WHERE id > 10").fetchall()
    database.executescript("DELETE FROM messages WHERE id > 10; PRAGMA journal_mode=WAL")
    database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
    database.commit()
    killed = shutil.copytree(bag, tmp_path / "killed")
    database.close()
    assert np.array_equal(positions(converted(killed)[0][0]), EXPECTED)


@pytest.mark.parametrize("storage", ["mcap", "sqlite3", "ros1"])
def test_a_truncated_bag_is_read_up_to_the_cut_and_says_so(tmp_path, storage):
    file = only_file(write_bag(tmp_path / "bag", states(0, 30), storage))
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    (episode,), told = converted(file)
    assert len(episode) > 240
    assert np.array_equal(positions(episode)[:120], EXPECTED)
    assert "as far as it is whole" in told


@pytest.mark.parametrize(("storage", "compression"), KINDS)
def test_any_cut_or_changed_byte_gives_a_dataset_or_one_clear_error(tmp_path, storage, compression):
    file = only_file(write_bag(tmp_path / "bag", EVENTS[:30], storage, compression))
    whole, rng = file.read_bytes(), np.random.default_rng(0)
    for place in rng.integers(len(whole), size=12):
        changed = whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :]
        for content in (whole[:place], changed):
            file.write_bytes(content)
            try:
                assert all(np.isfinite(e.actions).all() for e in converted(file)[0])
            except PromptDTError as error:
                assert "\n" not in str(error)


def test_a_record_past_the_limit_is_refused(tmp_path):
    (file := tmp_path / "big.mcap").write_bytes(b"\x89MCAP0\r\n" + struct.pack("<BQ", 6, 2**40))
    with pytest.raises(DataError, match="limit of 256 MB"):
        converted(file)


@given(
    st.booleans(),
    st.text("ab_é", max_size=9),
    st.lists(st.text("ab_é", max_size=9), max_size=5),
    st.lists(st.floats(allow_nan=False), min_size=10, max_size=10),
)
def test_the_quick_decoder_agrees_with_the_message(ros1, frame, names, numbers):
    decode = PositionDecoder(Channel("/joint_states", JOINT_STATE, ros1))
    for listed, first in ((names, 0), (names, 5), (names[::-1], 0), (names[::-1], 5)):
        position = numbers[first : first + len(names)]
        fields = state(0, position, listed, frame=frame, stamp=first, effort=position[::-1])[3]
        message = decode(encode(JOINT_STATE, fields, ros1), JOINT_STATE)
        assert (message.name, list(message.position)) == (listed, position)


@pytest.mark.parametrize("kind", OURS)
def test_our_definitions_are_those_of_the_msg_files(kind):
    lines = (shipped("msg") / f"{kind.split('/')[-1]}.msg").read_text().splitlines()
    assert OURS[kind].split() == " ".join(line.partition("#")[0] for line in lines).split()
    assert kind in types().types


@samples
def test_the_pr2_bag_converts_for_any_subset_of_its_joints(tmp_path):
    (link := tmp_path / "pr2.bag").symlink_to(SAMPLES / "pr2_joint_states.bag")
    content = next(find_bags(link)[0].messages(lambda _: True))[2]
    names = types(True).deserialize_ros1(content, JOINT_STATE).name
    rng = np.random.default_rng(0)

    def convert(joints):
        (episode,), told = converted(link, Profile(name="pr2", rate_hz=20, joints=tuple(joints)))
        assert "one episode" in told
        return positions(episode)

    whole = convert(names)
    assert whole.shape == (320, 42)
    for chosen in np.split(rng.permutation(42), [1, 3, 10, 24]):
        assert np.array_equal(convert(names[joint] for joint in chosen), whole[:, chosen])


@samples
@pytest.mark.parametrize(
    ("name", "topic"),
    [("talker_mcap", "/topic"), ("talker_sqlite3", "/rosout"), ("split_mcap", "/HHH")],
)
def test_a_sample_with_no_joint_states_lists_its_topics(promptdt, name, topic):
    for robot in ([], ["--robot", "arm.yaml"]):
        error = promptdt("convert", SAMPLES / name, "-o", "data.hdf5", *robot)
        assert "no joint states" in error and topic in error
    assert topic in promptdt("inspect", SAMPLES / name)
