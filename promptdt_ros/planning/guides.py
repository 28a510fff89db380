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

MOVES = Guide(
    rules="A robot's fingertip hovers over a keypad. It moves one key at a time towards the goal, "
    "and presses only when the goal is here.",
    examples=tuple(
        (f"The fingertip is above {below}. Goal: press key {key}, which is {way}.", action)
        for below, key, way, action in [
            ("no key", "F", "1 right and 2 down", "move down"),
            ("key B", "F", "1 right and 1 down", "move right"),
            ("key F", "F", "here", "press"),
            ("key K", "A", "1 left and 3 up", "move up"),
            ("key C", "A", "2 left", "move left"),
            ("key A", "A", "here", "press"),
            ("key E", "H", "1 down", "move down"),
        ]
    ),
    vague="Goal: use the keypad.",
)

SKILLS = Guide(
    rules="A robot works a keypad with skills that it was shown. It chooses the skill that presses "
    "the next keys of the goal, after those that it has pressed so far.",
    examples=tuple(
        (f"Pressed so far: {pressed}. Goal: {goal}.", action)
        for pressed, goal, action in [
            ("nothing", "dial 8 2 5", "key_8 (press key 8)"),
            ("8", "dial 8 2 5", "two"),
            ("8 2", "dial 8 2 5", "key_5 (scripted demo of 5)"),
            ("nothing", "call three nine six zero", "prefix (presses 3 9)"),
            ("3 9", "call three nine six zero", "key_6 (scripted demo of 6)"),
            ("3 9 6", "call three nine six zero", "key_0"),
        ]
    ),
    vague="Goal: use the keypad.",
)
