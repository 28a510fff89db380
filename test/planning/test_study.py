import json

import numpy as np
from typer.testing import CliRunner

from promptdt_ros.cli.main import build
from promptdt_ros.experiments.vias import study, summarise
from promptdt_ros.experiments.vias_runs import Run, act_directly
from promptdt_ros.experiments.vias_suites import METHODS, TUNING
from promptdt_ros.planning.critics import word_overlap
from promptdt_ros.planning.household import Household


def run(*checks):
    return Run(goal="", seed=0, checks=checks, questions=0, early_values=[], final_values=[])


def test_a_run_that_never_gets_there_counts_in_full():
    summary = summarise([run((0, 0.75), (100, 1.0), (200, 1.0)), run((0, 0.0), (900, 0.5))])
    assert (summary["mean_steps"], summary["runs_reached"]) == (500, 1)
    assert (summary["final_completion"], summary["steps_of_mean_curve"]) == (0.75, None)


def test_a_curve_never_looks_ahead():
    assert run((60, 0.5), (90, 1.0)).curve(np.array([59, 60, 89, 999])).tolist() == [0, 0.5, 0.5, 1]


def test_a_critic_that_never_repeats_itself_escapes_a_loop():
    route = ["go to the bathroom", "go to the sink", "take the towel", "put the towel on the sink"]

    def critic(situation):
        fond = {"go to the kitchen": 1.0} if "bathroom. " in situation.text else {}
        return np.array([fond.get(a, 0.5 * (a in route)) for a in situation.actions])

    world = Household("put the towel on the sink")
    assert act_directly(world, critic, repeat=True) == 0
    assert act_directly(world, critic, repeat=False) == 1


def test_a_study_reports_every_method_and_resumes(tmp_path):
    suite = TUNING._replace(goals=TUNING.goals[:1])
    llms, quick = {"a": word_overlap, "b": word_overlap}, {"steps": 70, "warmup_updates": 5}
    result = study(suite, llms, [0], quick, tmp_path)
    assert list(result["methods"]) == [*METHODS, "vias (b)"]
    assert json.loads((tmp_path / "result.json").read_text()) == result
    assert (tmp_path / "curves.png").exists() and (tmp_path / "q_values.png").exists()

    [kept] = (tmp_path / "runs").glob("dqn-*")
    kept.write_text(json.dumps(json.loads(kept.read_text()) | {"checks": [[700, 1.0]]}))
    assert study(suite, llms, [0], quick, tmp_path)["speedup"] == 10


def test_the_command_names_a_wrong_setting_before_it_starts(tmp_path):
    words = ["reproduce", "vias", "--out", str(tmp_path / "out"), "--set", "step=5"]
    assert "did you mean 'steps'" in str(CliRunner().invoke(build(), words).exception)
    assert not (tmp_path / "out").exists()
