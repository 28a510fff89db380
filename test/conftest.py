import os
import platform
import sys

import pytest
from hypothesis import HealthCheck, settings

from promptdt_ros.robot.loading import load_profile

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Where pip supplies ROS 2, a missing rclpy is a failure and never a skip.
if (sys.platform, platform.machine()) != ("linux", "x86_64"):
    collect_ignore = ["nodes"]

DOMAINS = iter(range(os.getpid(), sys.maxsize))


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test has its own data folder and ROS domain."""
    monkeypatch.setenv("PROMPTDT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path / "ros_log"))
    monkeypatch.setenv("ROS_DOMAIN_ID", str(10 + next(DOMAINS) % 40))


@pytest.fixture(scope="session")
def jaco():
    return load_profile("jaco_sim")


@pytest.fixture
def write_profile(tmp_path):
    """Writes a profile that extends a shipped one, and returns its path."""
    paths = (tmp_path / f"profile_{number}.yaml" for number in range(100))

    def write(text, extends="jaco_sim"):
        (path := next(paths)).write_text(f"extends: {extends}\n{text}")
        return str(path)

    return write
