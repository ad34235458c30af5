"""A draft reply, as a model writes it: statements that end in the numbers of their sources, in prose or in a list."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from knowledge_base.text import split_sentences

_TEXT = r"[^\[\]\x00-\x1f\x7f]"
_CITED = re.compile(r"([^\[\]]+?)\s*((?:\[\d+\],? ?)+)([.!?。]?)")
_MARKER = re.compile(r"- |\d{1,2}\. ")
_MOST_ITEMS = 14


@dataclass(frozen=True)
class Statement:
    text: str
    numbers: tuple[int, ...]
    line: int
    marker: str = ""  # "- " or "3. " where the line is an item of a list


def draft_regex(sources: int) -> str:
    """Only the numbers from 1 to `sources` can be cited, and every item of a list must cite one.

    The first line may end in words without a source. They are the model's own reasoning, and no part of the reply.
    """
    remark = rf"[^\s\[\]\x00-\x1f\x7f]{_TEXT}{{0,299}}"
    if not sources:
        return remark
    marks = rf"(\[({'|'.join(map(str, range(1, sources + 1)))})\]){{1,4}}"
    cited = rf"{_TEXT}{{2,420}}{marks}"
    item = rf"\n(- |[0-9]{{1,2}}\. )({cited}){{1,4}}\.?"
    closing = rf"\n\n({cited}){{1,4}}\.?"
    return rf"(({cited}){{1,12}}({_TEXT}{{1,300}})?|{remark})(({item}){{1,{_MOST_ITEMS}}}({closing})?)?"


def parse_draft(draft: str) -> list[Statement]:
    """One statement for each sentence. A sentence without numbers of its own takes those that follow it."""
    statements = []
    for at, line in enumerate(filter(None, draft.splitlines())):
        marker = found[0] if (found := _MARKER.match(line)) else ""
        pending, numbers = "", list[int]()
        parts = list(_CITED.finditer(line.removeprefix(marker)))
        for part, following in zip(parts, [*parts[1:], None], strict=False):
            pending += part[1]
            numbers += map(int, re.findall(r"\d+", part[2]))
            # "A [1], and B [2]." is one sentence.
            if part[3] or not following or pending.endswith((".", "。")):
                whole = pending.strip(" ,;") + (part[3] if not pending.endswith(".") else "")
                statements += [
                    Statement(text, tuple(dict.fromkeys(numbers)), at, marker) for text in split_sentences(whole)
                ]
                pending, numbers = "", []
    return list(dict.fromkeys(statements))


def layout(statements: Sequence[tuple[Statement, str]]) -> str:
    """The statements in their lines again, each with its marks. A step keeps its number, so that a gap shows."""
    lines: dict[int, str] = {}
    for statement, marks in statements:
        start = f"{lines[statement.line]} " if statement.line in lines else statement.marker
        lines[statement.line] = f"{start}{statement.text} {marks}".rstrip()
    return "\n".join(lines.values())
