import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from promptdt_ros.errors import GraphError
from promptdt_ros.robot.guard import PERIOD, Guard
from promptdt_ros.robot.limits import Limiter
from promptdt_ros.robot.loading import load_profile
from promptdt_ros.robot.profile import Box
from promptdt_ros.sim.jaco import HOME

SIDEWAYS = [0, 0.05, 0, 0, 0, 0]
TURN = [0.3, 0, 0, 0, 0, 0]


class Rig:
    """A guard on an ideal arm, in steps of one guard period."""

    def __init__(self, profile, q=HOME):
        self.guard, self.q, self.now, self.frozen = Guard(profile), q.copy(), 0.0, False
        self.by_position = profile.command.type != "velocity"
        self.efforts, self.sent = [], []
        self.run(1)

    def run(self, ticks, send=None, states=True):
        for _ in range(ticks):
            self.now += PERIOD
            if states:
                self.guard.joints.update(self.guard.joints.names, self.q, self.efforts, self.now)
            if send:
                send(self.now)
            if drive := self.guard.tick(self.now, self.guard.joints.stale(self.now)):
                self.sent.append((self.q, drive))
                moved = drive.target if self.by_position else self.q + drive.velocity * PERIOD
                self.q = self.q if self.frozen else moved
        return drive

    def twist(self, values):
        return lambda now: self.guard.teleop_twist(values, now)

    def joints(self, values):
        return lambda now: self.guard.teleop_joints(self.guard.joints.names, values, now)

    def policy(self, values):
        return lambda now: self.guard.policy(values, now)


@pytest.fixture(scope="module", params=["velocity", "trajectory"])
def profile(request, jaco):
    command = jaco.command.model_copy(update={"type": request.param})
    return jaco.model_copy(update={"command": command})


numbers = st.floats(-2, 2) | st.sampled_from([0.0, 1e308, -1e308, 1e-300])
values = st.lists(numbers, min_size=6, max_size=6) | st.lists(st.floats(), max_size=7)
inputs = st.tuples(
    st.sampled_from(["twist", "joints", "policy", "reset", "freeze", "wait"]),
    values,
    st.integers(1, 120),
)


@settings(max_examples=60)
@given(script=st.lists(inputs, min_size=3, max_size=10), scale=st.sampled_from([1.0, 0.3]))
def test_no_sequence_of_inputs_gets_a_command_past_the_limits(profile, script, scale):
    box = Box(min=(-0.2, -0.12, 0.2), max=(0.52, 0.1, 0.72))
    limits = profile.limits.model_copy(update={"workspace": box, "speed_scale": scale})
    profile = profile.model_copy(update={"limits": limits})
    rig, limiter = Rig(profile), Limiter(profile)
    for kind, numbers, ticks in script:
        rig.frozen = kind == "freeze"
        if kind == "reset":
            rig.guard.reset()
        rig.run(ticks, getattr(rig, kind, rig.joints)(numbers) if kind != "wait" else None)
    last = np.zeros(6)
    for q, (velocity, target) in rig.sent:
        assert (np.abs(velocity) <= scale * limiter.speed + 1e-9).all()
        faster = np.where(velocity * last > 0, np.abs(velocity) - np.abs(last), np.abs(velocity))
        assert faster.max() <= limits.acceleration * PERIOD + 1e-9
        assert np.abs(target - q).max() <= 0.04
        assert limiter.clearances(np.array([q, target]))[0].min() > -1e-3
        tool_speed = np.linalg.norm(profile.chain.pose(q).jacobian[:3] @ velocity)
        assert tool_speed <= 1.1 * limits.tool_speed  # it is judged at the target, which leads
        last = velocity


@given(
    wish=st.lists(st.floats(-5, 5), min_size=6, max_size=6).filter(lambda v: np.abs(v).max() > 0.1)
)
def test_a_limit_slows_a_motion_and_never_bends_it(jaco, wish):
    rig = Rig(jaco)
    rig.run(150, rig.joints(wish))
    for _, (velocity, _) in rig.sent:
        assert velocity == pytest.approx(
            np.dot(velocity, wish) / np.dot(wish, wish) * np.array(wish), abs=1e-9
        )
        assert np.dot(velocity, wish) >= 0


def test_nothing_is_sent_until_asked_nor_once_at_rest(profile):
    rig = Rig(profile)
    rig.run(50, rig.twist([0] * 6))
    rig.run(50, rig.policy([0] * 6))
    assert not rig.sent
    assert rig.run(30, rig.twist(SIDEWAYS)).velocity.any()
    assert not rig.run(11).velocity.any()
    assert rig.run(10) is None
    assert rig.guard.state == "idle"


FAULTS = {
    "estop": lambda rig: (rig.guard.stop("estop"), rig.run(1)),
    "stale policy": lambda rig: rig.run(14),
    "stale joint states": lambda rig: rig.run(12, rig.policy(TURN), states=False),
    "not finite": lambda rig: rig.run(1, rig.policy([np.nan] * 6)),
    "5 values, not 6": lambda rig: rig.run(1, rig.policy([0.1] * 5)),
    "following error: j2n6s300_joint_1": lambda rig: (
        setattr(rig, "frozen", True),
        rig.run(50, rig.policy(TURN)),
    ),
    "effort limit of j2n6s300_joint_4": lambda rig: (
        setattr(rig, "efforts", [0, 0, 0, -21, 0, np.nan]),
        rig.run(5, rig.policy(TURN)),
    ),
}


@pytest.mark.parametrize("reason", FAULTS)
def test_a_fault_latches_one_measured_pose_until_reset_and_asked_again(profile, reason):
    rig = Rig(profile)
    rig.run(40, rig.policy(TURN))
    FAULTS[reason](rig)
    assert rig.guard.state == "stopped"
    assert reason in rig.guard.reason
    rig.frozen, rig.efforts = False, []
    rig.run(20, rig.twist(SIDEWAYS))
    moving = [drive for _, drive in rig.sent if drive.velocity.any()]
    holds = [drive for _, drive in rig.sent[len(moving) :]]
    assert holds
    assert np.abs(moving[-1].velocity).max() > 0.29  # no ramp down
    assert {tuple(drive.target) for drive in holds} <= {tuple(q) for q, _ in rig.sent}
    assert len({tuple(drive.target) for drive in holds}) == 1

    rig.run(5, rig.policy(TURN))
    rig.guard.reset()
    assert rig.run(50, rig.policy(TURN)) is None  # the old run does not pick up again
    rig.run(1, rig.policy([0] * 6))
    assert rig.run(5, rig.policy(TURN)).velocity.any()


def test_teleop_takes_the_arm_from_a_run_for_good_and_a_zero_twist_does_not(profile):
    rig = Rig(profile)
    rig.run(20, lambda now: (rig.policy(TURN)(now), rig.twist([0] * 6)(now)))
    assert rig.guard.state == "policy"
    rig.run(2, lambda now: (rig.twist(SIDEWAYS)(now), rig.policy(TURN)(now)))
    assert rig.guard.state == "teleop"
    assert rig.run(60, rig.policy(TURN)) is None


def test_an_arm_outside_its_limits_can_only_come_back(profile):
    box = Box(min=(-0.5, 0.03, 0.35), max=(0.8, 0.6, 1.0))
    limits = profile.limits.model_copy(update={"workspace": box})
    rig = Rig(profile.model_copy(update={"limits": limits}))
    start = profile.chain.tool(rig.q)
    rig.run(50, rig.twist([0, 0, -0.1, 0, 0, 0]))
    assert profile.chain.tool(rig.q) == pytest.approx(start)
    assert "tool at min z" in rig.guard.reason
    rig.run(100, rig.twist([0, 0.1, 0.1, 0, 0, 0]))
    assert (profile.chain.tool(rig.q) > box.min).all()


def test_a_joint_past_its_range_can_be_jogged_back(jaco):
    jaco = jaco.model_copy(update={"limits": jaco.limits.model_copy(update={"workspace": None})})
    rig = Rig(jaco, np.array([0, 0.7, 3, 0, 0, 0]))
    assert not rig.run(20, rig.joints([0, -0.3, 0, 0, 0, 0])).velocity.any()
    rig.run(80, rig.joints([0, 0.3, 0, 0, 0, 0]))
    assert rig.q[1] > jaco.chain.lower[1]


def test_a_position_target_crosses_the_wrap_without_a_jump(write_profile):
    rig = Rig(load_profile(write_profile("command: {type: position}")), np.array([3.1, *HOME[1:]]))
    for _ in range(60):
        rig.run(1, rig.joints(TURN))
        rig.q = np.array([(rig.q[0] + np.pi) % (2 * np.pi) - np.pi, *rig.q[1:]])
    assert rig.q[0] < 0
    assert np.abs(np.diff([drive.target[0] for _, drive in rig.sent])).max() < 0.004


def test_going_to_a_start_pose_is_slow_and_takes_the_short_way(profile):
    rig, goal = Rig(profile), HOME + 0.15
    rig.guard.go_to(goal + np.array([2 * np.pi, 0, 0, 0, 0, 0]), rig.now)
    rig.run(400)
    assert rig.guard.state == "idle"
    assert rig.q == pytest.approx(goal, abs=0.006)
    assert all(
        (np.abs(drive.velocity) <= 0.2501 * profile.chain.speed).all() for _, drive in rig.sent
    )


def test_hardware_needs_a_box_and_arming_and_starts_slow(write_profile):
    with pytest.raises(GraphError, match=r"limits\.workspace"):
        Guard(load_profile("jaco2")).arm(True)
    box = "limits: {workspace: {min: [-1, -1, 0], max: [1, 1, 1]}}"
    rig = Rig(load_profile(write_profile(box, extends="jaco2")))
    rig.guard.stop("estop")
    rig.guard.reset()
    assert rig.run(20, rig.joints(TURN)) is None
    rig.guard.arm(True)
    assert rig.run(20, rig.joints(TURN)).velocity[0] == pytest.approx(0.25 * 0.3)
