"""Reads the engine's texts, and says the same in fewer tokens."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby

_NAME = r"[a-z]+ \d+"


@dataclass(frozen=True)
class Command:
    verb: str
    thing: str = ""  # what is taken, put, treated or used
    place: str = ""


def parse_command(text: str) -> Command:
    verb, named = text.partition(" ")[0], names(text)
    if verb in ("go", "open", "close", "examine"):
        return Command(verb, place=named[0] if named else "")
    return Command(verb, *named[:2])


def usual_wording(command: str) -> str:
    """Games from newer releases of ALFWorld say "move", where the paper's and our examples say "put"."""
    return re.sub(rf"^move ({_NAME}) to ", r"put \1 in/on ", command)


def names(text: str) -> list[str]:
    return re.findall(_NAME, text)


def kind(name: str) -> str:
    return name.partition(" ")[0]


def listed(text: str) -> list[str] | None:
    """What a text says that the player sees, or None where it shows nothing, as at a closed door."""
    _, found, rest = text.partition("you see ")
    return sorted(names(rest.partition("\n")[0]), key=_natural) if found else None


def is_named(thing: str, task: str) -> bool:
    return kind(thing) in re.findall(r"\w+", task)


def shorten(feedback: str, task: str, held: str = "") -> str:
    """As "On the desk 1, you see book 1, pen 1/2. The mug 1 is here."

    What the task names gets a sentence of its own, since a small model overlooks it in a list. Other things
    are left out while the hands are full: none can be taken, and a list sets the model searching again.
    """
    arrival = re.sub(r"^You arrive at [^.]*\. ", "", feedback.strip())
    text = re.sub(r"(?<=\. )The [^.]* is open\. ", "", arrival)
    if (things := listed(text)) is None:
        return text
    lead = text.partition("you see ")[0]
    named = [thing for thing in things if is_named(thing, task)]
    found = "".join(f" The {thing} is here." for thing in named)
    if held:
        where = f"You {'open' if lead.startswith('You open') else 'are at'} the {''.join(names(lead)[:1])}"
        return f"{where}. You hold the {held}.{found}"
    others = groupby((thing for thing in things if thing not in named), kind)
    groups = [f"{name} {'/'.join(thing.partition(' ')[2] for thing in alike)}" for name, alike in others]
    return f"{lead}you see {', '.join(groups) or ('something' if named else 'nothing')}.{found}"


def describe_room(places: list[str]) -> str:
    """As "bed 1, shelf 1-3". The most numerous kinds come last."""
    counts = Counter(map(kind, places))
    order = sorted(counts, key=lambda name: (counts[name], name))
    return ", ".join(f"{name} 1-{counts[name]}" if counts[name] > 1 else f"{name} 1" for name in order)


def _natural(name: str) -> tuple[str, int]:
    return kind(name), int(name.rpartition(" ")[2])
