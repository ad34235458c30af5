"""A reviewed draft's own text, cut where its marks begin and end, for the window and the exports."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from app.agent.runs import Run, Statement
from app.research.review.draft import draft_of


@dataclass(frozen=True)
class Piece:
    text: str
    claim: Statement | None = None  # None for text that claims nothing, or that the review has not reached


@dataclass(frozen=True)
class MarkedLine:
    pieces: tuple[Piece, ...]  # together they are the line
    is_heading: bool


def located(text: str, statements: Sequence[Statement]) -> Iterator[tuple[int, Statement]]:
    """The claims, each with its start. The statements are all the sentences of the text, in its order."""
    done = 0
    for statement in statements:
        start = text.index(statement.text, done)
        done = start + len(statement.text)
        if statement.verdict != "no claim":
            yield start, statement


def marked_lines(run: Run) -> list[MarkedLine]:
    draft = draft_of(run.request)
    lines: list[list[Piece]] = [[]]

    def add_unmarked(text: str) -> None:
        first, *others = text.split("\n")
        lines[-1].append(Piece(first))
        lines.extend([Piece(other)] for other in others)

    done = 0
    for start, claim in located(draft.text, run.result.statements):
        add_unmarked(draft.text[done:start])
        lines[-1].append(Piece(claim.text, claim))
        done = start + len(claim.text)
    add_unmarked(draft.text[done:])
    return [
        MarkedLine(tuple(piece for piece in line if piece.text), at in draft.headings)
        for at, line in enumerate(lines)
    ]
