"""The hardware graph and the doctor. A bridge in another namespace stands in for the driver."""

import pytest
from rclpy.qos import qos_profile_sensor_data
from ros_tools import assert_still, jog_by, jog_until, listen, wait_for_state
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from std_srvs.srv import SetBool
from trajectory_msgs.msg import JointTrajectory

from promptdt_ros.errors import GraphError, SettingsError
from promptdt_ros.nodes.common import LATCHED, optional_type, stamp_of
from promptdt_ros.nodes.doctor import Doctor
from promptdt_ros.nodes.graph import describe
from promptdt_ros.robot.loading import load_profile
from promptdt_ros.sim.jaco import HOME

TOPICS = "joint_states: /arm/joint_states\ncommand: {topic: /arm/commands}\n"
BOX = "limits: {workspace: {min: [-0.5, -0.6, 0.09], max: [0.8, 0.6, 1]}}\n"


def urdf_of(profile):
    def words(values):
        return " ".join(map(str, values))

    parts = ['<robot name="arm"><link name="link_0"/>']
    for number, (name, link) in enumerate(zip(profile.joints, profile.kinematics.links)):
        lower, upper = link.range or (0, 0)
        parts.append(
            f'<link name="link_{number + 1}"/><joint name="{name}" type="{link.type}">'
            f'<parent link="link_{number}"/><child link="link_{number + 1}"/>'
            f'<origin xyz="{words(link.xyz)}" rpy="{words(link.rpy)}"/><axis xyz="0 0 1"/>'
            f'<limit lower="{lower}" upper="{upper}" velocity="{link.speed}"/></joint>'
        )
    return "".join(parts) + "</robot>"


@pytest.fixture
def driver(start_graph, write_profile, jaco):
    profile, rest = (
        write_profile("command: {type: trajectory}"),
        ("guard", "policy", "prompt_manager"),
    )
    _, client = start_graph(namespace="arm", profile=profile, ready=False, without=rest)
    client.node.create_publisher(String, "/robot_description", LATCHED).publish(
        String(data=urdf_of(jaco))
    )
    client.wait(lambda: client.node.count_publishers("joint_states"), "the driver", 60)
    return client


def test_from_a_running_driver_to_a_first_demo_with_no_model(start_graph, write_profile, driver):
    kinematics = "kinematics: {topic: /robot_description, base: link_0, tip: link_6}\n"
    _, client = start_graph("hardware", profile=write_profile(TOPICS + BOX + kinematics, "jaco2"))
    commands = listen(client, JointTrajectory, "/arm/commands")
    client.jog([0, 0, 0.1, 0, 0, 0])
    assert_still(client)
    assert (client.guard.state, client.guard.speed_scale, commands) == ("disarmed", 0.25, [])

    client.call(SetBool, "guard/arm", data=True)
    assert_still(client)
    client.start_recording("up")
    jog_by(client, [0, 0, 0.2], 0.03)
    client.trigger("prompt_manager/stop_recording")
    assert client.demos() == ["up"]
    assert "no model" in client.run("up").reason
    client.call(SetBool, "guard/arm", data=False)
    wait_for_state(client, "disarmed")


def test_the_shipped_model_runs_on_the_hardware_profile(start_graph, write_profile, driver):
    _, client = start_graph(
        "hardware", profile=write_profile(TOPICS + BOX, "jaco2"), model="jaco_dial"
    )
    assert "guard/arm" in client.run("key_9").reason
    client.call(SetBool, "guard/arm", data=True)
    assert client.run("key_9").outcome == "finished"
    driver.wait(lambda: driver.pressed, "the press")
    assert driver.pressed == "9"


def test_a_best_effort_driver_with_no_stamps_is_heard_and_arming_needs_a_box(start_graph, jaco):
    _, client = start_graph("hardware", profile="jaco2", ready=False)
    states = client.node.create_publisher(JointState, "/joint_states", qos_profile_sensor_data)
    message = JointState(name=jaco.joints[::-1], position=HOME[::-1].tolist())
    client.node.create_timer(0.01, lambda: states.publish(message))
    client.wait_ready()
    assert client.tool == pytest.approx(jaco.chain.tool(HOME))
    with pytest.raises(GraphError, match=r"limits\.workspace"):
        client.call(SetBool, "guard/arm", data=True)


def test_a_simulation_and_a_real_arm_never_share_a_profile():
    with pytest.raises(SettingsError, match="belongs in hardware"):
        describe("jaco_dial", {"profile": "jaco2"})
    with pytest.raises(SettingsError, match="belongs in jaco_dial"):
        describe("hardware", {"profile": "jaco_sim"})


def test_the_doctor_names_each_fault_and_sends_nothing(write_profile, driver):
    def problems(text, model=None):
        profile = load_profile(write_profile(text, "jaco2"))
        findings = Doctor(driver, profile).examine(1.0, model)
        return " | ".join(f.message for f in findings if f.level == "problem")

    base = "kinematics: {base: link_0}\n"
    assert problems(TOPICS + BOX + base, "jaco_dial") == ""
    assert driver.node.count_publishers("/arm/commands") == 0

    found = problems(base, "sawyer_reach")
    assert "nothing arrives on /joint_states; JointState topics: /arm/joint_states" in found
    assert "no controller takes JointTrajectory" in found
    assert "limits.workspace" in found
    assert "another robot" in found

    driver.node.create_publisher(JointTrajectory, "/arm/commands", 10)
    driver.node.create_subscription(JointTrajectory, "/arm/commands", print, LATCHED)
    found = problems(TOPICS + BOX + base + "driver: {j2n6s300_joint_2: {sign: -1}}")
    assert "a second commander" in found
    assert "QoS" in found
    assert "j2n6s300_joint_3 is up to" in found
    assert "lacks elbow" in problems(
        TOPICS + BOX + base + "driver: {j2n6s300_joint_3: {name: elbow}}"
    )


def test_staleness_is_judged_rightly_whatever_the_stamps_and_the_clock_do(
    start_graph, write_profile, jaco
):
    profile = write_profile(BOX, "jaco2")
    _, client = start_graph("hardware", profile=profile, use_sim_time=True, ready=False)
    states = client.node.create_publisher(JointState, "/joint_states", 10)
    clock = client.node.create_publisher(Clock, "/clock", 10)
    arm = {"position": HOME.tolist(), "time": 500.0, "reports": True}

    def drive():
        arm["time"] += 0.01
        clock.publish(Clock(clock=stamp_of(arm["time"])))
        message = JointState(name=jaco.joints, position=arm["position"])
        message.header.stamp = client.node.get_clock().now().to_msg()  # the wall's
        if arm["reports"]:
            states.publish(message)

    client.node.create_timer(0.01, drive)
    client.wait_ready()
    topic = "/joint_trajectory_controller/joint_trajectory"
    client.listen(JointTrajectory, topic, lambda m: arm.update(position=m.points[0].positions))
    client.call(SetBool, "guard/arm", data=True)
    for jump in (-400, 1000):
        goal = client.tool[2] + 0.01
        jog_until(client, [0, 0, 0.1], lambda goal=goal: client.tool[2] > goal - 0.005)
        arm["time"] += jump
        jog_until(client, [0, 0, 0.1], lambda goal=goal: client.tool[2] > goal)
        assert client.guard.state == "teleop"
    arm["reports"] = False
    jog_until(client, [0, 0, 0.1], lambda: client.guard.state == "stopped")
    assert client.guard.reason == "stale joint states"


def test_a_missing_interface_package_is_named():
    with pytest.raises(SettingsError, match="install ros-jazzy-absent-msgs"):
        optional_type("absent_msgs.action.Grip")
