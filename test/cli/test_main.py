import json
import subprocess
import sys

import pytest
from typer.main import get_command

from promptdt_ros.cli.main import build


def promptdt(*words, hidden=(), cwd=None):
    """Runs the command where the `hidden` packages are not installed."""
    script = f"import sys; sys.modules.update(dict.fromkeys({hidden!r}))\n"
    script += "from promptdt_ros.cli.main import main; main()"
    return subprocess.run(
        [sys.executable, "-c", script, *words], capture_output=True, text=True, cwd=cwd
    )


def test_every_command_has_an_example_and_help_loads_nothing_heavy():
    commands = get_command(build()).commands
    assert {"demo", "up", "run", "collect", "train", "eval", "bench", "doctor"} <= set(commands)
    for command in commands.values():
        for leaf in getattr(command, "commands", {"": command}).values():
            assert "promptdt " in leaf.help
    assert "Commands:" in promptdt("--help", hidden=("numpy", "pydantic")).stdout


def test_collect_and_eval_need_neither_ros_nor_torch(tmp_path):
    hidden = ("rclpy", "torch")
    collected = promptdt("collect", "--tasks", "1", "-o", "d.hdf5", hidden=hidden, cwd=tmp_path)
    assert "episodes: 1" in collected.stdout
    again = promptdt("collect", "--tasks", "1", "-o", "d.hdf5", cwd=tmp_path)
    assert "exists already" in again.stderr
    assert (
        "pip install '.[train]'"
        in promptdt("train", "d.hdf5", "-o", "m", hidden=hidden, cwd=tmp_path).stderr
    )
    scored = promptdt("eval", "jaco_dial", "--episodes", "2", "--json", hidden=hidden)
    assert json.loads(scored.stdout).items() >= {"success_rate": 1.0, "mean_return": 1.0}.items()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("eval jaco_dail", "did you mean 'jaco_dial'"),
        ("eval jaco_dial --robot sawyer_sim", "another robot"),
        ("train missing.hdf5 -o m", "missing.hdf5"),
        ("train d.hdf5 -o m --set updats=5", "did you mean 'updates'"),
        ("collect --robot gen3 -o d.hdf5", "is for hardware"),
        ("bench acton", "unknown benchmark"),
    ],
)
def test_a_mistake_is_one_line(words, cause, tmp_path):
    ended = promptdt(*words.split(), cwd=tmp_path)
    assert ended.returncode == 1
    assert cause in ended.stderr
    assert len(ended.stderr.splitlines()) == 1
