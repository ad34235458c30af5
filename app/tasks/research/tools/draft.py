"""A draft reply, as a model writes it: statements that end in the numbers of their sources, in prose or in a list."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from grammars.actions import ThoughtForm
from knowledge_base.text import split_sentences

NO_DOCUMENT = "I need no document for this."

_TEXT = r"[^\[\]\x00-\x1f\x7f]"
# A full stop goes on only inside a number or after an abbreviation, so that each sentence must cite.
_SENTENCE = r"([^.\[\]\x00-\x1f\x7f]|\.[^ \[\]\x00-\x1f\x7f]|\. [a-z(]|([A-Z][a-z]{0,2}|vs?)\. )+"
_CITED = re.compile(r"([^\[\]]+?)\s*((?:\[\d+\],? ?)+)([.!?。]?)")
_MARKER = re.compile(r"- |\d{1,2}\. ")
_SELF_TALK = (" ", "I ", "I'", "I’", "The user ", "The relevant")
_ABSENT = (
    r"( still missing|(was|were) not found|not (explicitly |directly )?(stated|mentioned|specified|(found|provided|given|listed) in the (provided|doc|obs|text))"
    r"|not (explicitly |directly )?(mention|specify|state|(provide|contain) (any |specific )?information) |[Nn]o (specific )?(information|mention|sentence) )"
)
# One such remark, a wish to confirm, which is the check's job, or a long stretch without a source.
_ENOUGH = rf"\]\.(?= I need to (confirm|verify))|^[^\[]*{_ABSENT}[^.\[]*\.(?= )|^I need [^.]*\.(?= )|\]\.? I need [^.]*\.(?= )|[^\[\]\n]{{400}}"


@dataclass(frozen=True)
class Statement:
    text: str
    numbers: tuple[int, ...]
    line: int
    marker: str = ""  # "- " or "3. " where the line is an item of a list


def draft_form(sources: int, may_doubt: bool) -> ThoughtForm:
    """Only the numbers from 1 to `sources` can be cited, and every item of a list must cite one.

    The first line may end in words without a source. They are the model's own reasoning, and no part of the
    reply. They may stand alone only in doubt: a model that starts by judging its sources overlooks what they say.
    """
    alone = rf"I need {_TEXT}+"
    if not sources:
        return ThoughtForm(alone, _ENOUGH)
    marks = rf"(\[({'|'.join(map(str, range(1, sources + 1)))})\]){{1,4}}"
    cited = rf"({_SENTENCE}(\. ?)?{marks}\.?)"
    items = rf"(\n(- |[0-9]{{1,2}}\. ){cited}+)+(\n\n{cited}+)?"
    # A model that finds nothing must be able to say so, or it rambles until it reaches a number.
    rest = rf"(\. ?)?{marks}\.?{cited}*({_SENTENCE}\.?)?({items})?|:{items}|{_ABSENT}{_TEXT}*"
    reply = rf"({_starting_unlike(_SELF_TALK)}|[A-Z][a-z]{{0,2}}\. )({_SENTENCE})?({rest})"
    return ThoughtForm(f"{reply}|{alone}", _ENOUGH) if may_doubt else ThoughtForm(reply, _ENOUGH, "I")


def _starting_unlike(starts: Sequence[str]) -> str:
    """An expression for the first characters of any text that has none of these starts."""
    heads = sorted({start[:at] for start in starts for at in range(len(start))})
    following = {head: {s[len(head)] for s in starts if s.startswith(head)} for head in heads}
    return (
        "("
        + "|".join(rf"{head}[^{''.join(sorted(own))}\[\]\x00-\x1f]" for head, own in following.items())
        + ")"
    )


def parse_draft(draft: str) -> list[Statement]:
    """One statement for each sentence. A sentence without numbers of its own takes those that follow it."""
    statements = []
    for at, line in enumerate(filter(None, draft.splitlines())):
        marker = found[0] if (found := _MARKER.match(line)) else ""
        pending, numbers = "", list[int]()
        parts = list(_CITED.finditer(line.removeprefix(marker)))
        for part, following in zip(parts, [*parts[1:], None], strict=False):
            pending += part[1] if part[1][0] in " ,;" or not pending else f" {part[1]}"
            numbers += map(int, re.findall(r"\d+", part[2]))
            # "A [1], and B [2]." is one sentence.
            if part[3] or not following or pending.endswith((".", "。")):
                whole = pending.strip(" ,;") + (part[3] if not pending.endswith(".") else "")
                statements += [
                    Statement(text, tuple(dict.fromkeys(numbers)), at, marker)
                    for text in split_sentences(whole)
                ]
                pending, numbers = "", []
    return [one for one in dict.fromkeys(statements) if not re.search(f"{_ABSENT}|^I[ '’]", one.text)]


def layout(statements: Sequence[tuple[Statement, str]]) -> str:
    """The statements in their lines again, each with its marks. A step keeps its number, so that a gap shows."""
    lines: dict[int, str] = {}
    for statement, marks in statements:
        start = f"{lines[statement.line]} " if statement.line in lines else statement.marker
        lines[statement.line] = f"{start}{statement.text} {marks}".rstrip()
    return "\n".join(lines.values())
