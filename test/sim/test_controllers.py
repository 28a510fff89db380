import math

import numpy as np
import pytest

from promptdt_ros.robot.loading import load_profile
from promptdt_ros.sim import controllers
from promptdt_ros.sim.controllers import Rejected
from promptdt_ros.sim.jaco import HOME
from promptdt_ros.sim.robot import SimulatedRobot

POSE = HOME.tolist()


@pytest.mark.parametrize(
    ("joints", "points", "start", "cause"),
    [
        (5, [(0.1, POSE[:5], [])], 0, "joints"),
        (6, [], 0, "empty"),
        (6, [(0.1, POSE, [0.1] * 6)], 0, "velocity is not zero"),
        (6, [(0.1, POSE, [])], -0.2, "past"),
        (6, [(0.1, POSE, []), (0.1, POSE, [])], 0, "strictly increase"),
        (6, [(0.1, POSE[:5], [])], 0, "5 values"),
    ],
)
def test_trajectories_are_rejected_as_the_real_controller_does(jaco, joints, points, start, cause):
    with pytest.raises(Rejected, match=cause):
        controllers.trajectory(jaco, jaco.joints[:joints], points, start)


@pytest.mark.parametrize(
    ("twist", "frame", "age", "cause"),
    [(0.1, "base_link", 0.2, "stale"), (0.1, "", 0, "frame"), (1.5, "base_link", 0, "unitless")],
)
def test_twists_are_rejected_as_servo_does(jaco, twist, frame, age, cause):
    with pytest.raises(Rejected, match=cause):
        controllers.servo(jaco, [twist] * 6, frame, age)


@pytest.mark.parametrize("data", [[0.1] * 5, [math.nan] * 6])
def test_a_forward_controller_rejects_a_misshapen_command(jaco, data):
    with pytest.raises(Rejected):
        controllers.forward(jaco, data)


def test_a_velocity_persists_a_twist_lapses_and_a_trajectory_ends(jaco):
    def moved(plan_from):
        robot = SimulatedRobot(jaco, "", 0)
        start = robot.env.joint_pos
        robot.command(plan_from(start))
        robot.advance(1.0)
        return robot.env.joint_pos - start, np.abs(robot.env.data.qvel[:6]).max()

    way, speed = moved(lambda _: controllers.forward(jaco, [0.2, 0, 0, 0, 0, 0]))
    assert (way[0], speed) == pytest.approx((0.2, 0.2), abs=0.015)
    way, speed = moved(lambda _: controllers.servo(jaco, [0, 0.2, 0, 0, 0, 0], "base_link", 0))
    assert 0.005 < np.abs(way).max() < 0.03
    assert speed < 1e-3
    names = jaco.joints[::-1]
    way, speed = moved(lambda q: controllers.trajectory(jaco, names, [(0.5, q[::-1] + 0.1, [])], 0))
    assert way == pytest.approx([0.1] * 6, abs=1e-3)
    assert speed < 1e-2


def test_the_sawyers_chain_is_meta_worlds_arm_and_its_goals_never_overlap():
    env = SimulatedRobot(load_profile("sawyer_sim"), "", 0).env
    assert env.profile.chain.tool(env.joint_pos) == pytest.approx(env._world.tcp_center, abs=1e-3)
    rng = np.random.default_rng(0)
    train, test = (
        {
            tuple(np.floor(np.array(env.draw_task(rng, split).split(","), float) / 0.05))
            for _ in range(500)
        }
        for split in ("train", "test")
    )
    assert not train & test
