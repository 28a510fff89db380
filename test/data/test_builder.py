import numpy as np
from bag_tools import ARM
from hypothesis import given
from hypothesis import strategies as st

from promptdt_ros.data.builder import EpisodeBuilder

intervals = st.lists(st.floats(0.001, 0.045), min_size=5, max_size=200)


def built(times):
    """Each reading holds the time at which it came."""
    builder = EpisodeBuilder(ARM)
    for time in times:
        builder.add_positions([time, 0, 0], np.nan, time)
    return builder


@given(intervals)
def test_a_step_holds_the_last_reading_by_its_tick_and_never_a_later_one(steps):
    times = np.cumsum(steps)
    taken = built(times).build().obs["joint_pos"][:, 0]
    ticks = times[0] + np.arange(len(taken)) / 20 + 5e-6
    assert np.array_equal(taken, times[np.searchsorted(times, ticks) - 1])
    assert times[-1] < ticks[-1] + 1 / 20


@given(st.lists(st.floats(-0.012, 0.012), min_size=3, max_size=50))
def test_a_jittery_stream_at_the_profiles_rate_repeats_no_reading(jitter):
    times = np.arange(len(jitter)) / 20 + [0, *jitter[1:]]
    taken = built(times).build().obs["joint_pos"][:, 0]
    assert np.array_equal(taken, times[: len(taken)])
    assert len(taken) >= len(times) - 1


@given(intervals, st.lists(st.tuples(st.floats(-1, 11), st.integers(-5, 5)), min_size=1))
def test_no_reward_is_lost_whenever_it_comes(steps, rewards):
    builder = built(np.cumsum(steps))
    for time, value in rewards:
        builder.add_reward(value, None, now=time)
    assert builder.build().rewards.sum() == sum(value for _, value in rewards)


@given(st.permutations(range(10)))
def test_a_command_follows_its_state_and_a_reward_its_command_in_any_order_of_arrival(order):
    builder = built(np.arange(11) / 20)
    for step in order:
        builder.add_command([step, 0, 0], step / 20)
        builder.add_reward(step, False, now=(step + 1) / 20)
    episode = builder.build()
    assert episode.actions[:, 0].tolist() == episode.rewards.tolist() == [*range(10), 0]


def test_the_latest_ending_decides_success():
    builder = built([0, 0.05])
    builder.add_reward(1, success=True, done=True)
    builder.add_reward(0, success=False)
    assert builder.success is True
    builder.add_reward(0, success=False, done=True)
    assert builder.success is False
