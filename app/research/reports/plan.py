"""A report's plan, as lines that a person can edit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from app.errors import FootnoteError
from grammars.actions import one_line

Document = tuple[str, str]  # its title and its library

REVISE = "Plan"  # the action by which a person replaces the plan

# Each kind of part, with an example for people.
FORMS = {
    "Summarise": "Summarise: Roof survey",
    "List": "List: decisions | Minutes/; Annual report",
    "Timeline": "Timeline: the roof repairs | Roof survey; Minutes/",
    "Compare": "Compare: Lake Garda; Lake Geneva | depth; area",
    "Differences": "Differences: Rules 2020; Rules 2021",
    "Answer": "Answer: Who chairs the club?",
}
HELP = "\n".join(
    ["One part a line, in any of these forms. A name that ends in / is a folder.", *FORMS.values()]
)

_MOST_PARTS = 200
_BETWEEN_PARTS = " || "
_SEPARATORS = str.maketrans(";|[]", ",/()")


@dataclass(frozen=True)
class Part:
    kind: str
    topic: str = ""  # what to list or date, or the question
    names: tuple[str, ...] = ()  # documents and folders, or the subjects of a comparison
    aspects: tuple[str, ...] = ()

    def __str__(self) -> str:
        fields = (self.topic, "; ".join(self.names), "; ".join(self.aspects))
        return f"{self.kind}: {' | '.join(filter(None, fields))}"


def as_name(title: str) -> str:
    """A title as a plan spells it, without the characters that part the plan's fields."""
    return one_line(title).translate(_SEPARATORS)


def as_argument(parts: Sequence[Part]) -> str:
    return _BETWEEN_PARTS.join(map(str, parts))


def parse_plan(text: str) -> list[Part]:
    """Lines that begin with # are left out. A line that names no kind is a question."""
    lines = [line for line in map(one_line, re.split(r"\n| \|\| ", text)) if line and line[0] != "#"]
    parts = list(dict.fromkeys(part for line in lines for part in _parts(line)))
    if not 0 < len(parts) <= _MOST_PARTS:
        raise FootnoteError(f"A plan needs from 1 to {_MOST_PARTS} parts.")
    return parts


def _parts(line: str) -> list[Part]:
    label, _, rest = line.partition(":")
    kind = label.strip().capitalize().replace("Summarize", "Summarise")
    if kind not in FORMS:
        kind, rest = "Answer", line
    first, _, second = (field.strip() for field in rest.partition("|"))
    match kind, _listed(first), _listed(second):
        case "Answer", [_, *_], _:
            return [Part(kind, as_name(rest))]
        case "Summarise", [_, *_] as titles, []:
            return [Part(kind, names=(title,)) for title in titles]
        case "List" | "Timeline", [_, *_], sources:
            return [Part(kind, first, sources)]
        case "Compare", [_, _, *_] as subjects, [_, *_] as aspects:
            return [Part(kind, "", tuple(subjects), tuple(aspects))]
        case "Differences", [old, new], []:
            return [Part(kind, names=(old, new))]
    raise FootnoteError(f"“{line}” is no part of a plan. Write it like this: {FORMS[kind]}")


def _listed(field: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, field.split(";")))))
