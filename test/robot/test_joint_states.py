import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptdt_ros.robot.joint_states import JointMerger
from promptdt_ros.robot.loading import load_profile
from promptdt_ros.robot.observation import Observer
from promptdt_ros.robot.ticks import Ticker
from promptdt_ros.sim.jaco import HOME


@given(
    order=st.permutations(range(6)), cut=st.integers(0, 5), effort=st.sampled_from([[], [math.nan]])
)
def test_shuffled_split_and_padded_messages_equal_a_clean_one(jaco, order, cut, effort):
    joints = JointMerger(jaco)
    complete = []
    for part in (order[:cut], [], order[cut:]):
        names = [*(jaco.joints[i] for i in part), "finger"]
        complete.append(joints.update(names, [*HOME[part], 0.5], effort * len(names), 0.0))
    assert complete == [False, False, True]
    assert joints.position.tolist() == HOME.tolist()


@pytest.mark.parametrize("rate", [10, 30, 100, 1000])
@pytest.mark.parametrize("silence", ["left out", "nan"])
def test_a_silent_joint_is_stale_though_the_others_arrive(jaco, rate, silence):
    joints, timeout = JointMerger(jaco), max(0.1, 3 / rate)
    assert joints.stale(0.0) == "no joint states"
    for tick in range(rate + 1):
        joints.update(jaco.joints, HOME, [], tick / rate)
        assert tick < 1 or joints.stale((tick + 0.99) / rate) is None
    names = jaco.joints[: 5 if silence == "left out" else 6]
    joints.update(names, [*HOME[:5], math.nan][: len(names)], [], 1 + timeout)
    assert joints.stale(1 + 0.95 * timeout) is None
    assert joints.stale(1 + 1.05 * timeout) == "stale joint states for j2n6s300_joint_6"


@given(steps=st.lists(st.floats(-0.5, 1.5), min_size=1, max_size=40))
def test_a_wrapping_joint_never_jumps(jaco, steps):
    joints = JointMerger(jaco)
    for angle in 3.1 + np.cumsum([0, *steps]):
        joints.update(jaco.joints, [math.remainder(angle, math.tau), *HOME[1:]], [], 0.0)
        assert joints.position[0] == pytest.approx(angle)


def test_either_side_of_the_wrap_gives_the_same_observation(jaco):
    above, below = (Observer(jaco)(np.array([[angle, *HOME[1:]]])) for angle in (np.pi, -np.pi))
    assert above == pytest.approx(below, abs=1e-6)


def test_the_profile_maps_a_drivers_names_signs_and_zeros(write_profile):
    profile = load_profile(
        write_profile("driver: {j2n6s300_joint_2: {name: lift, sign: -1, offset: 3}}")
    )
    joints = JointMerger(profile)
    assert joints.update(profile.driver_joints, [0, 0.5, 1, 0, 0, 0], [], 0.0)
    assert (profile.driver_joints[1], joints.position[1]) == ("lift", 2.5)


@given(rate=st.integers(10, 1000), start=st.floats(0, 1e6))
def test_ticks_keep_the_profiles_rate_and_count_those_missed(rate, start):
    ticker = Ticker(20)
    acted = sum(bool(ticker.due(start + reading / rate)) for reading in range(2 * rate + 1))
    assert acted == min(41, 2 * rate + 1)
    assert acted + ticker.missed == 41
