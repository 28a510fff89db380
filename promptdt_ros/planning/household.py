"""Task planning: a house in text, where a one-handed robot puts things in their places."""

import re

from promptdt_ros.errors import SettingsError
from promptdt_ros.planning.world import Outcome, Situation
from promptdt_ros.settings import suggest

ROOMS = {
    "kitchen": ("table", "cupboard", "fridge"),
    "living room": ("sofa", "bookshelf"),
    "bedroom": ("bed", "wardrobe"),
    "bathroom": ("sink",),
}
CONTAINERS = ("cupboard", "fridge", "wardrobe")
HOMES = {
    "plate": "cupboard",
    "cup": "cupboard",
    "fork": "cupboard",
    "milk": "fridge",
    "apple": "table",
    "book": "bookshelf",
    "pillow": "bed",
    "shirt": "wardrobe",
    "towel": "sink",
}
FURNITURE = [piece for pieces in ROOMS.values() for piece in pieces]


def _put(thing: str, place: str) -> str:
    return f"put the {thing} {'in' if place in CONTAINERS else 'on'} the {place}"


def parse_goal(goal: str) -> list[tuple[str, str]]:
    """The (object, place) pairs of "put the plate on the table, then put the cup on the table"."""
    errands = []
    for part in re.split(r",? (?:and )?then ", " ".join(goal.lower().split()).rstrip(".")):
        match = re.fullmatch(r"put (?:the )?(\w+) [io]n (?:the )?(\w+)", part)
        if not match:
            raise SettingsError(f"expected 'put the OBJECT on the PLACE', got {part!r}")
        for word, known in zip(match.groups(), (HOMES, FURNITURE)):
            if word not in known:
                raise SettingsError(f"the house has no '{word}' for that; {suggest(word, known)}")
        errands.append((match[1], match[2]))
    return errands


class Household:
    """Each part of the goal earns 1 when it is done in its turn, and then leaves the observation.

    The robot starts in any room. It is never told where a thing is: it sees only what it can take.
    """

    starts = len(ROOMS)

    def __init__(self, goal: str) -> None:
        self.errands = parse_goal(goal)
        self.max_steps = 30 * len(self.errands)
        self.reset(0)

    def reset(self, start: int) -> Situation:
        self.room = list(ROOMS)[start]
        self.at: str | None = None
        self.held: str | None = None
        self.places = dict(HOMES)
        self.closed = set(CONTAINERS)
        self.todo = list(self.errands)
        return self._situation()

    def step(self, action: int) -> Outcome:
        verb, name = list(self._options().values())[action]
        reward = 0.0
        match verb:
            case "enter":
                self.room, self.at = name, None
            case "approach":
                self.at = name
            case "open" | "close":
                self.closed ^= {name}
            case "take":
                self.held = name
                del self.places[name]
            case "put":
                assert self.held
                self.places[self.held] = name
                if self.todo[0] == (self.held, name):
                    del self.todo[0]
                    reward = 1.0
                self.held = None
        # Taking an earlier object away again undoes its part of the goal.
        success = not self.todo and all(self.places[t] == p for t, p in dict(self.errands).items())
        done = not self.todo
        return Outcome(self._situation(), reward * (success or not done), done, success)

    def _options(self) -> dict[str, tuple[str, str]]:
        options = {f"go to the {room}": ("enter", room) for room in ROOMS if room != self.room}
        options |= {f"go to the {p}": ("approach", p) for p in ROOMS[self.room] if p != self.at}
        if self.at in CONTAINERS:
            verb = "open" if self.at in self.closed else "close"
            options[f"{verb} the {self.at}"] = (verb, self.at)
        if self.at and self.at not in self.closed:
            if self.held:
                options[_put(self.held, self.at)] = ("put", self.at)
            else:
                here = (thing for thing in HOMES if self.places[thing] == self.at)
                options |= {f"take the {thing}": ("take", thing) for thing in here}
        return options

    def _situation(self) -> Situation:
        goal = ", then ".join(_put(*errand) for errand in self.todo) or "none"
        held = f"the {self.held}" if self.held else "nothing"
        door = "closed " if self.at in self.closed else "open " if self.at in CONTAINERS else ""
        where = f"{self.room}, at the {door}{self.at}" if self.at else self.room
        text = f"You are in the {where}. You hold {held}. Goal: {goal}."
        return Situation(text, tuple(self._options()))
