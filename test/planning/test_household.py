import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptdt_ros.errors import SettingsError
from promptdt_ros.planning import guides
from promptdt_ros.planning.household import FURNITURE, HOMES, ROOMS, Household, parse_goal

GOAL = "put the plate on the table, then put the cup on the table"


def act(world, *actions):
    situation, outcomes = world.reset(0), []
    for action in actions:
        outcomes.append(world.step(situation.actions.index(action)))
        situation = outcomes[-1].situation
    return outcomes


def fetch(thing):
    return f"take the {thing}", "go to the table", f"put the {thing} on the table"


OPEN = ("go to the cupboard", "open the cupboard")


def test_each_part_pays_once_and_the_last_ends_the_episode():
    steps = act(Household(GOAL), *OPEN, *fetch("plate"), "go to the cupboard", *fetch("cup"))
    assert [step.reward for step in steps] == [0, 0, 0, 0, 1, 0, 0, 0, 1]
    assert [step.success for step in steps] == [False] * 8 + [True]
    assert steps[4].situation.text.endswith("Goal: put the cup on the table.")


def test_the_order_matters():
    steps = act(Household(GOAL), *OPEN, *fetch("cup"), "go to the cupboard", *fetch("plate"))
    assert not any(step.success for step in steps)


def test_taking_the_first_thing_away_again_fails_the_goal():
    back = ("take the plate", "go to the cupboard", "put the plate in the cupboard")
    last = act(Household(GOAL), *OPEN, *fetch("plate"), *back, *fetch("cup"))[-1]
    assert (last.done, last.success, last.reward) == (True, False, 0)


def test_a_closed_container_hides_what_it_holds():
    closed, opened = act(Household(GOAL), *OPEN)
    assert "take the cup" not in closed.situation.actions
    assert "take the cup" in opened.situation.actions


@given(st.integers(0, 3), st.lists(st.integers(0, 99), max_size=200))
def test_every_object_is_always_in_exactly_one_place(start, choices):
    world = Household(GOAL)
    situation = world.reset(start)
    for choice in choices:
        situation, _, done, _ = world.step(choice % len(situation.actions))
        assert sorted([*world.places, *filter(None, [world.held])]) == sorted(HOMES)
        if done:
            break


def test_goals_are_read_as_people_type_them():
    typed = "Put plate on table and then  put the milk in the fridge."
    assert parse_goal(typed) == [("plate", "table"), ("milk", "fridge")]
    with pytest.raises(SettingsError, match="did you mean 'plate'"):
        parse_goal("put the plates on the table")
    with pytest.raises(SettingsError, match="expected 'put"):
        parse_goal("make tea")


def test_the_examples_give_nothing_about_the_house_away():
    examples = " ".join(" ".join(pair) for pair in guides.HOUSEHOLD.examples)
    assert [name for name in (*ROOMS, *FURNITURE, *HOMES) if f"the {name}" in examples] == []
