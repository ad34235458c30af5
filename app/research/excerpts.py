"""An article in pieces that can be understood alone: a paragraph, a list with its lead-in, a table's row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from app.research.sentences import Sentence, size

_SHORT, _LONGEST_PARAGRAPH, _LONGEST_LIST = 330, 460, 1000  # bytes


@dataclass(frozen=True)
class Excerpt:
    sentences: tuple[Sentence, ...]

    @property
    def first(self) -> Sentence:
        return self.sentences[0]

    @cached_property
    def text(self) -> str:
        return " ".join(sentence.shown for sentence in self.sentences)

    @property
    def in_place(self) -> str:
        return f"{self.first.place}: {self.text}"

    @cached_property
    def stems(self) -> set[str]:
        return set().union(*(sentence.stems for sentence in self.sentences))


def excerpts_of(sentences: Sequence[Sentence]) -> list[Excerpt]:
    """In reading order. The parts of a long list each repeat its lead-in."""
    pieces: list[list[Sentence]] = []
    for _, section in groupby(sentences, lambda sentence: sentence.section):
        pieces += _pieces([list(line) for _, line in groupby(section, lambda sentence: sentence.line)])
    return [Excerpt(tuple(piece)) for piece in pieces]


def _pieces(lines: Sequence[list[Sentence]]) -> list[list[Sentence]]:
    pieces: list[list[Sentence]] = []
    lead_in: list[Sentence] = []
    for line in lines:
        before = pieces[-1] if pieces and not pieces[-1][-1].is_row else []
        if line[0].is_item and (lead_in or not line[0].is_row):
            if before and size([*before, *line]) <= (_LONGEST_LIST if lead_in else _LONGEST_PARAGRAPH):
                before += line
            else:
                pieces.append([*lead_in, *line])
            continue
        lead_in = line[-1:] if line[-1].text.endswith(":") else []
        if line[0].is_row:
            pieces.append(line)
        elif before and size([*before, *line]) <= _SHORT:
            before += line
        else:
            pieces += _windows(line)
    return pieces


def _windows(paragraph: Sequence[Sentence]) -> Iterator[list[Sentence]]:
    window: list[Sentence] = []
    for sentence in paragraph:
        if window and size([*window, sentence]) > _LONGEST_PARAGRAPH:
            yield window
            window = []
        window.append(sentence)
    yield window
