"""The six types of task, and what a game's task sentence asks for."""

import re
from dataclasses import dataclass

# In the order of the paper's table, each with the start of its games' folder names.
TYPES = {
    "pick": "pick_and_place_simple",
    "clean": "pick_clean_then_place_in_recep",
    "heat": "pick_heat_then_place_in_recep",
    "cool": "pick_cool_then_place_in_recep",
    "look": "look_at_obj_in_light",
    "pick-two": "pick_two_obj_and_place",
}

_WORDINGS = {
    "pick": r"put (?:a|some) (\w+) (?:in|on) (\w+)",
    "clean": r"(?:put a clean|clean some) (\w+) (?:and put it )?in (\w+)",
    "heat": r"(?:put a hot|heat some) (\w+) (?:and put it )?in (\w+)",
    "cool": r"(?:put a cool|cool some) (\w+) (?:and put it )?in (\w+)",
    "look": r"(?:look at|examine the) (\w+) (?:under|with) the (\w+)",
    "pick-two": r"(?:put|find) two (\w+) (?:and put them )?in (\w+)",
}

# Each task has two wordings. Given "put a hot egg in fridge", a small model forgets to heat the egg.
_PLAINEST = {
    "pick": "put some {} on {}.",
    "clean": "clean some {} and put it in {}.",
    "heat": "heat some {} and put it in {}.",
    "cool": "cool some {} and put it in {}.",
    "look": "examine the {} with the {}.",
    "pick-two": "find two {} and put them in {}.",
}


@dataclass(frozen=True)
class Chore:
    type: str
    thing: str
    target: str  # a kind of place, or of lamp

    @property
    def sentence(self) -> str:
        return _PLAINEST[self.type].format(self.thing, self.target)


def parse_chore(sentence: str) -> Chore | None:
    for name, wording in _WORDINGS.items():
        if match := re.fullmatch(rf"{wording}\.?", sentence):
            return Chore(name, match[1], match[2])
    return None


def find_sentence(text: str) -> str:
    """The task in a game's opening text or in its grammar."""
    match = re.search(r'Your task is to: ([^"\n]+)', text)
    return match[1].strip() if match else ""
