"""A drafted text as lines, each with what is to be judged in it, and back with the marks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from app.research.statements import statements_of

_RULE = re.compile(r"[-|: ]+")


@dataclass(frozen=True)
class Line:
    pieces: tuple[str, ...]  # the model's own text, each of which gets a mark
    claims: tuple[str, ...]  # what each piece says; none for a blank line or a rule
    marker: str = ""  # of a list's item or a heading


def lines_of(text: str) -> list[Line]:
    """A table's row says nothing without its header, so it is judged with that."""
    lines, header = list[Line](), list[str]()
    for line in map(str.strip, text.splitlines()):
        if not line or _RULE.fullmatch(line):
            lines.append(Line((line,), ()))
            header = header if line else []
        elif line.startswith("|") or (header and "|" in line):
            cells = [cell.strip() for cell in line.strip("|").split("|")]
            named = (f"{name}: {cell}" for name, cell in zip(header, cells, strict=False))
            lines.append(Line((line,), ("; ".join([*named, *cells[len(header) :]]),)))
            header = header or cells
        else:
            drafts = statements_of(line)
            sentences = tuple(draft.text for draft in drafts)
            lines.append(Line(sentences, sentences, drafts[0].marker) if drafts else Line((line,), ()))
            header = []
    return lines


def laid_out(lines: Sequence[Line], marks: Sequence[str]) -> str:
    """There is a mark, or an empty text, for each claim."""
    left = iter(marks)
    return "\n".join(
        line.marker
        + " ".join(f"{piece} {next(left) if line.claims else ''}".rstrip() for piece in line.pieces)
        for line in lines
    )
