import json

import numpy as np
import pytest
from typer.testing import CliRunner

from promptdt_ros.cli.main import build
from promptdt_ros.data.demos import DemoStore
from promptdt_ros.errors import DataError
from promptdt_ros.planning.critics import word_overlap
from promptdt_ros.planning.plan import PlanError, find_plan, load_skills
from promptdt_ros.sim.dial import DialEnv
from promptdt_ros.sim.rollout import demonstrate


def plan(goal, keys, *names):
    return find_plan(load_skills(goal, keys, "jaco_dial", None, names, 0), word_overlap, 0)


def record(profile, name, code, description):
    demo = demonstrate(DialEnv(profile), code, np.random.default_rng(0))
    demo.description = description
    DemoStore(profile).save(name, demo)


def test_a_skill_is_judged_by_what_it_does_and_not_by_its_name(jaco):
    record(jaco, "dial 4", "2", "presses 4")
    record(jaco, "area code", "41", "")
    found = plan("dial 4 1 4", "414", "dial 4", "area code", "key_4")
    assert (found.skills, found.rehearsal_success) == (["area code", "key_4"], 1)


def test_a_key_that_no_demo_presses_is_named():
    with pytest.raises(PlanError, match="no demo that presses 1 after 4"):
        plan("dial 4 1", "41", "key_4", "key_5")


def test_a_damaged_demo_is_left_out_unless_it_was_asked_for(jaco, capsys):
    folder = DemoStore(jaco).folder
    folder.mkdir(parents=True)
    (folder / "broken.hdf5").write_text("not a demo")
    assert len(load_skills("dial 4", "4", "jaco_dial", None, [], 0).names) == 10
    assert "'broken' is left out" in capsys.readouterr().err
    with pytest.raises(DataError):
        load_skills("dial 4", "4", "jaco_dial", None, ["broken"], 0)


def test_any_goal_is_planned_with_keys_and_with_no_graph():
    words = ["plan", "ring the [front] desk", "--keys", "0 0", "--llm", "none", "--json"]
    result = CliRunner().invoke(build(), [*words, "--skill", "key_0", "--skill", "key_9"])
    assert json.loads(result.stdout)["skills"] == ["key_0", "key_0"]
