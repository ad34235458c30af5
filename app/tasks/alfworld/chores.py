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


@dataclass(frozen=True)
class Chore:
    type: str
    thing: str
    target: str  # a kind of place, or of lamp


def parse_chore(sentence: str) -> Chore | None:
    for name, wording in _WORDINGS.items():
        if match := re.fullmatch(rf"{wording}\.?", sentence):
            return Chore(name, match[1], match[2])
    return None


def find_sentence(text: str) -> str:
    """The task in a game's opening text or in its grammar."""
    match = re.search(r'Your task is to: ([^"\n]+)', text)
    return match[1].strip() if match else ""
