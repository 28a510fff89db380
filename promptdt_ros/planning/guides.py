"""The rules and examples that an LLM critic reads before it judges a situation."""

from promptdt_ros.planning.world import Guide

_HAMMER = "put the hammer on the bench"
_PEN = "put the pen in the locker, then put the rake on the lawn"

# The examples share no room, furniture or object with the house, so they give no answer away.
HOUSEHOLD = Guide(
    rules="A robot with one hand tidies a house. It walks to the room where the object is usually "
    "kept, finds it, takes it, carries it to the right room and puts it down.",
    examples=tuple(
        (f"You are in the {where}. You hold {held}. Goal: {goal}.", action)
        for where, held, goal, action in [
            ("office", "nothing", _HAMMER, "go to the garage"),
            ("garage", "nothing", _HAMMER, "go to the toolbox"),
            ("garage, at the closed toolbox", "nothing", _HAMMER, "open the toolbox"),
            ("garage, at the open toolbox", "nothing", _HAMMER, "take the hammer"),
            ("garage, at the open toolbox", "the hammer", _HAMMER, "go to the bench"),
            ("garage, at the bench", "the hammer", _HAMMER, _HAMMER),
            ("garden, at the lawn", "nothing", _PEN, "go to the office"),
            ("office, at the desk", "the stapler", _PEN, "put the stapler on the desk"),
            ("office, at the desk", "nothing", _PEN, "take the pen"),
            ("office, at the desk", "the pen", _PEN, "go to the hall"),
            ("hall", "the pen", _PEN, "go to the locker"),
            ("hall, at the closed locker", "the pen", _PEN, "open the locker"),
            ("hall, at the open locker", "the pen", _PEN, "put the pen in the locker"),
        ]
    ),
    vague="Goal: tidy the house.",
)
