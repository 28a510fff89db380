from promptdt_ros.planning.agent import ViasSettings
from promptdt_ros.planning.critics import word_overlap
from promptdt_ros.planning.moves import KeyMoves
from promptdt_ros.planning.vias import Learner
from promptdt_ros.planning.world import completion


def test_learned_moves_press_the_key_in_unbroken_physics():
    learner = Learner(
        KeyMoves("press key 5"), word_overlap, ViasSettings(steps=5000, patience=2), 0
    )
    assert list(learner.train())[-1].completion == 1
    assert completion(KeyMoves("press key 5", remember=False), learner.agent.best) == 1


def test_a_wrong_key_ends_the_episode():
    world = KeyMoves("press key 5")
    situation = world.reset(1)
    assert "press" not in situation.actions
    for action in ("move right", "move down", "press"):
        outcome = world.step(situation.actions.index(action))
        situation = outcome.situation
    assert world.env.pressed == "1"
    assert (outcome.done, outcome.success, outcome.reward) == (True, False, 0)
