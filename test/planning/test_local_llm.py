import pytest
import torch

from promptdt_ros.errors import ModelError
from promptdt_ros.planning import guides
from promptdt_ros.planning.local_llm import LocalLLM
from promptdt_ros.planning.world import Situation

SITUATION = Situation(
    "You are in the kitchen, at the table. You hold the milk. Goal: put the milk on the table.",
    ("go to the sink", "go to the living room", "put the milk on the table"),
)


@pytest.fixture(scope="module")
def llm():
    """The real model, which the first run downloads (270 MB)."""
    return LocalLLM("HuggingFaceTB/SmolLM2-135M-Instruct", guides.HOUSEHOLD)


def test_the_model_prefers_the_action_that_reaches_the_goal(llm):
    values = llm(SITUATION)
    assert values[2] == 1
    assert 0 < values[:2].min() <= values[:2].max() < 1


def test_one_pass_over_the_tree_equals_a_plain_pass_for_each_action(llm):
    tokenizer, model, _ = llm._loaded
    question = f"{llm.preamble}{SITUATION.text}\nAction:"
    known = len(tokenizer(question).input_ids)
    expected = []
    for action in SITUATION.actions:
        tokens = tokenizer(f"{question} {action}\n", return_tensors="pt").input_ids
        with torch.inference_mode():
            logits = model(tokens).logits[0, known - 1 : -1].float()
        expected.append(logits.log_softmax(-1).gather(1, tokens[0, known:, None]).sum().item())
    llm.log_likelihoods(Situation("An earlier question must leave no trace.", ("wait",)))
    # The weights have 8 significant bits.
    assert llm.log_likelihoods(SITUATION) == pytest.approx(expected, abs=0.4)


def test_a_folder_without_a_model_is_one_line(tmp_path):
    with pytest.raises(ModelError, match=r"^cannot load the language model [^\n]*$"):
        LocalLLM(str(tmp_path), guides.HOUSEHOLD)(SITUATION)
    with pytest.raises(ModelError, match="no language model folder"):
        LocalLLM(str(tmp_path / "absent"), guides.HOUSEHOLD)
