"""The console's rules and geometry, with no graph."""

import base64

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptdt_ros.errors import GraphError
from promptdt_ros.nodes.console.access import Access, AccessError
from promptdt_ros.nodes.console.control import LEASE, Control
from promptdt_ros.nodes.console.request import Request
from promptdt_ros.nodes.console.scene import make_scene
from promptdt_ros.robot.loading import load_profile

HOST = "127.0.0.1:8080"
shares = st.floats(-1, 1)
jogs = st.builds(
    Request,
    do=st.just("jog"),
    direction=st.tuples(*[shares] * 6),
    target=st.none() | st.tuples(*[shares] * 3),
    speed=st.floats(0, 0.25),
)
UP = Request(do="jog", direction=(0, 0, 1, 0, 0, 0), speed=0.1)


def at_origin():
    return np.zeros(3)


@given(jogs, st.floats(-1, 1))
def test_a_jog_keeps_to_its_speed_its_way_and_its_lease(jog, now):
    control = Control()
    control.jog("tab", jog)
    twist = control.twist(at_origin, now)
    assert np.linalg.norm(twist[:3]) <= jog.speed + 1e-9
    assert twist[:3] @ (jog.target or jog.direction[:3]) >= 0
    assert 0 <= now <= LEASE or not twist.any()


@given(jogs)
def test_another_tab_changes_nothing_until_the_jog_has_ended(jog):
    control = Control()
    control.jog("first", UP)
    with pytest.raises(GraphError, match="another tab has control"):
        control.jog("second", jog)
    with pytest.raises(GraphError, match="another tab is jogging"):
        control.take("second", 0.1)
    control.leave("second")
    assert control.twist(at_origin, 0.1).tolist() == [0, 0, 0.1, 0, 0, 0]
    control.take("second", 2 * LEASE)
    with pytest.raises(GraphError, match="another tab has control"):
        control.jog("first", UP)


@given(
    st.text() | st.sampled_from(["null", f"https://{HOST}", f"http://{HOST}0", "http://localhost"])
)
def test_only_the_page_s_own_origin_and_name_are_admitted(other):
    access = Access("127.0.0.1")
    assert access.admit("/socket", [HOST], [f"http://{HOST}"]) == "socket"
    with pytest.raises(AccessError, match="another origin"):
        access.admit("/socket", [HOST], [other])
    with pytest.raises(AccessError, match="answers only to"):
        access.admit("/socket", ["rebound.example:8080"], ["http://rebound.example:8080"])


@given(st.text())
def test_another_address_admits_no_path_without_its_token(path):
    with pytest.raises(AccessError, match="token"):
        Access("0.0.0.0").admit(f"/{path}", [HOST], [])


@pytest.mark.parametrize(
    ("name", "tolerance"), [("gen3", 0.011), ("jaco2", 0.011), ("jaco_sim", 0.02)]
)
def test_the_drawn_arm_reaches_to_the_tool(name, tolerance):
    profile = load_profile(name)
    scene = make_scene(profile, "")
    for q in np.random.default_rng(0).uniform(-3, 3, (5, len(profile.joints))):
        frames, nearest = scene.frames(q), np.inf
        for part in scene.parts:
            vertices = np.frombuffer(base64.b64decode(part["vertices"]), "<f4").reshape(-1, 3)
            points = vertices @ frames[part["body"], :3, :3].T + frames[part["body"], :3, 3]
            nearest = min(nearest, np.linalg.norm(points - profile.chain.tool(q), axis=1).min())
        assert nearest < tolerance
