"""The ways to start a graph, as a user types them."""

import importlib.util
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from PIL import Image
from rcl_interfaces.srv import GetParameters

from promptdt_ros.files import shipped
from promptdt_ros.nodes.client import Client
from promptdt_ros.nodes.graph import describe

PROMPTDT = shutil.which("promptdt", path=Path(sys.executable).parent) or "promptdt"
LAUNCH = f"""
import launch
from launch.launch_description_sources import PythonLaunchDescriptionSource as Source
source = Source("{shipped("launch") / "jaco_dial.launch.py"}")
service = launch.LaunchService()
include = launch.actions.IncludeLaunchDescription(source, launch_arguments=[("task", "007")])
service.include_launch_description(launch.LaunchDescription([include]))
service.run()
"""
no_launch_ros = pytest.mark.skipif(
    not importlib.util.find_spec("launch_ros"), reason="launch_ros is not on PyPI"
)


@pytest.mark.parametrize(
    "command",
    [
        pytest.param([PROMPTDT, "up", "jaco_dial", "task:=007"], id="up"),
        pytest.param([sys.executable, "-P", "-c", LAUNCH], id="launch_ros", marks=no_launch_ros),
    ],
)
def test_the_graph_starts_runs_and_ends_on_ctrl_c(command, tmp_path):
    with (log := tmp_path / "log").open("w") as output:
        started = subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True)
    try:
        with Client() as client:
            client.wait_ready()
            task = client.call(GetParameters, "mujoco_bridge/get_parameters", names=["task"])
        ran = subprocess.run([PROMPTDT, "run", "key_0", "--json"], capture_output=True, text=True)
        nodes = psutil.Process(started.pid).children(recursive=True)
        maps = (found.path for node in nodes for found in node.memory_maps())
        segments = {path for path in maps if re.fullmatch("/dev/shm/fastrtps_[0-9a-f]+", path)}
    finally:
        os.killpg(started.pid, signal.SIGINT)
        started.wait(20)
    assert task.values[0].string_value == "007"
    assert json.loads(ran.stdout)["outcome"] == "finished"
    assert len(nodes) >= 4
    assert not [node for node in nodes if node.is_running()]
    assert len(segments) >= 4
    assert not [path for path in segments if Path(path).exists()]
    assert "Traceback" not in log.read_text()
    assert started.returncode == 0


def test_a_closed_client_leaves_no_thread_behind():
    def threads_after_a_client():
        with Client() as client:
            client.spin(0.05)
        return psutil.Process().num_threads()

    first = threads_after_a_client()  # Fast DDS keeps a few for the whole process
    assert threads_after_a_client() <= first


def test_killing_up_leaves_no_node_behind():
    started = subprocess.Popen([PROMPTDT, "up", "jaco_dial"], stdout=subprocess.PIPE)
    started.stdout.readline()
    nodes = psutil.Process(started.pid).children()
    started.kill()
    started.wait()
    _, alive = psutil.wait_procs(nodes, 10)
    assert nodes
    assert all(node.status() == psutil.STATUS_ZOMBIE for node in alive)


def test_a_simulated_graph_stays_on_this_machine_unless_asked():
    name = "ROS_AUTOMATIC_DISCOVERY_RANGE"
    assert describe("jaco_dial", {}).environment[name] == "LOCALHOST"
    assert describe("jaco_dial", {"network": "true"}).environment[name] == "SUBNET"
    assert name not in describe("hardware", {"profile": "gen3"}).environment


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("jaco_dail", "did you mean 'jaco_dial'"),
        ("jaco_dial lokstep:=true", "did you mean 'lockstep'"),
        ("jaco_dial task=7", "name:=value"),
        ("jaco_dial seed:=many", "seed"),
        ("jaco_dial task:=7a", "digits 0 to 9, not '7a'"),
        ("jaco_dial model:=sawyer_reach", "another robot"),
        ("hardware", "needs profile:="),
    ],
)
def test_a_mistake_names_its_cause(words, cause):
    ended = subprocess.run(
        [PROMPTDT, "up", *words.split()], capture_output=True, text=True, timeout=60
    )
    assert ended.returncode == 1
    assert cause in ended.stderr
    assert "Traceback" not in ended.stderr


def test_a_misspelt_node_parameter_is_named():
    command = [sys.executable, "-m", "promptdt_ros.nodes.main", "guard"]
    ended = subprocess.run(
        [*command, "--ros-args", "-p", "sped_scale:=0.1"],
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert "did you mean 'speed_scale'" in ended.stderr


def test_demo_shows_a_code_once_and_plots_it_where_there_is_no_opengl(tmp_path):
    command = [PROMPTDT, "demo", "--code", "609", "--episodes", "2", "--lockstep", "--json"]
    environment = os.environ | {"MUJOCO_GL": "disable"}
    ended = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, check=True)
    result = json.loads(ended.stdout)
    assert (result["demo_pressed"], result["success_rate"]) == ("609", 1.0)
    assert Image.open(tmp_path / result["picture"]).format == "PNG"
