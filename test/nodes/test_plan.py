import json
import subprocess
import sys

import pytest
from std_msgs.msg import Bool

from promptdt_ros.cli.plan import carry_out
from promptdt_ros.errors import GraphError


def test_a_plan_is_carried_out_and_the_first_skill_that_fails_ends_it(start_graph):
    _, client = start_graph(lockstep=True)
    presses_what_a_goal_in_words_asks_for(client)
    client.pressed = ""
    stops_at_a_failure(client)


def presses_what_a_goal_in_words_asks_for(client):
    words = ["plan", "dial four one seven", "--llm", "none", "--run", "--json"]
    where = ["--namespace", client.node.get_namespace()]
    command = [sys.executable, "-m", "promptdt_ros.cli.main", *words, *where]
    result = json.loads(subprocess.check_output(command, timeout=300))
    assert result["skills"] == ["key_4", "key_1", "key_7"]
    client.wait(lambda: len(client.pressed) >= 3, "three presses")
    assert client.pressed == "417"


def stops_at_a_failure(client):
    with pytest.raises(GraphError, match="not run: the graph has no demo 'absent'"):
        carry_out(client, ["key_4", "absent"], "41")
    with pytest.raises(GraphError, match="skill 2 of 3, 'key_2': the keys pressed are 42"):
        carry_out(client, ["key_4", "key_2", "key_7"], "417")

    estop = client.publisher(Bool, "estop", 10)
    client.wait(lambda: estop.publish(Bool(data=True)) or client.guard.state == "stopped", "a stop")
    with pytest.raises(GraphError, match="skill 1 of 2, 'key_7': refused: the guard is stopped"):
        carry_out(client, ["key_7", "key_1"], "4271")
    assert client.pressed == "42"
