import numpy as np
from bag_tools import ARM, positions, swing
from hypothesis import given
from hypothesis import strategies as st

from promptdt_ros.data.demos import DemoStore


def record(store, name):
    journal = store.begin(name)
    for time in np.arange(100) / 100:
        journal.add("positions", swing(time).tolist(), np.nan, time)
        journal.add("reward", 1.0, None, False, time)
    return journal


def test_a_recording_is_left_alone_while_its_writer_lives(tmp_path):
    journal = record(DemoStore(ARM, folder=tmp_path), "wave")
    assert not DemoStore(ARM, folder=tmp_path).paths()
    assert journal.path.exists()


def test_a_demo_loads_whatever_the_gamepads_mapping(tmp_path):
    profile = ARM.parse(ARM.model_dump() | {"joy": {"dead_man": 4, "stop": None}}, "test")
    store = DemoStore(profile, folder=tmp_path)
    store.save("wave", record(store, "wave").builder.build())
    assert len(store.load("wave")) == 20


@given(st.floats(0.2, 1))
def test_a_journal_cut_anywhere_gives_the_steps_before_the_cut(tmp_path_factory, share):
    store = DemoStore(ARM, folder=tmp_path_factory.mktemp("demos"))
    journal = record(store, "wave")
    whole, content = journal.builder.build(), journal.path.read_bytes()
    journal.remove()
    kept = content[: round(share * len(content))]
    for _ in range(2):  # killed twice, under one name
        journal.path.write_bytes(kept)
        store.paths()
    assert list(store.paths()) == ["wave-recovered", "wave-recovered1"]
    demo = store.load("wave-recovered")
    assert len(demo) >= (kept.count(b'["positions"') - 1) // 5
    assert np.array_equal(positions(demo), positions(whole)[: len(demo)])
    assert not journal.path.exists()
