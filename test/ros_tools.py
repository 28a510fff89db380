"""Helpers for tests that talk to a running graph."""

import numpy as np
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter


def listen(client, kind, topic):
    """A list that fills with the topic's messages while the client spins."""
    heard = []
    client.node.create_subscription(kind, topic, heard.append, 1000)
    client.wait(lambda: client.node.count_publishers(topic), topic)
    client.spin(0.2)
    return heard


def publisher(client, kind, topic, qos=10):
    made = client.node.create_publisher(kind, topic, qos)
    client.wait(made.get_subscription_count, f"a subscriber to {topic}")
    client.spin(0.2)
    return made


def set_parameter(client, node, name, value):
    parameter = Parameter(name, value=value).to_parameter_msg()
    return client.call(SetParameters, f"{node}/set_parameters", parameters=[parameter]).results[0]


def jog_until(client, velocity, condition, timeout=20.0):
    def jogged():
        client.jog([*velocity, 0, 0, 0])
        client.spin(0.02)
        return condition()

    client.wait(jogged, "the jog's end", timeout)


def jog_by(client, velocity, distance):
    start = client.tool
    jog_until(client, velocity, lambda: np.linalg.norm(client.tool - start) > distance)
    wait_for_state(client, "idle")


def wait_for_state(client, state):
    client.wait(lambda: client.guard.state == state, f"the guard to be {state}")


def assert_still(client, tolerance=5e-4):
    client.spin(0.4)
    before = client.tool
    client.spin(0.4)
    assert np.linalg.norm(client.tool - before) < tolerance
