"""Passages: the pieces of an article that are indexed and ranked."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from knowledge_base.text import split_sentences

# UTF-8 bytes measure content about equally in all scripts: 150 English words, or 300 Chinese characters.
PASSAGE_BYTES = 900
_LONGEST_SENTENCE = 1500


@dataclass(frozen=True)
class Passage:
    title: str
    text: str
    heading: str = ""
    is_opening: bool = False
    in_disambiguation: bool = False
    id: int | None = None  # None where it was read straight from a ZIM


def split_passages(text: str) -> list[str]:
    """Consecutive slices that join to the text again, cut at line ends, else between sentences."""
    passages: list[str] = []
    size = 0
    for line in text.splitlines(keepends=True):
        line_size = len(line.encode(errors="replace"))
        for piece in _even_pieces(line, line_size) if line_size > PASSAGE_BYTES else [line]:
            piece_size = line_size * len(piece) // len(line)
            # A lone heading or caption stays with what follows it.
            if passages and (size + piece_size <= PASSAGE_BYTES or size < 80 or piece.isspace()):
                passages[-1] += piece
                size += piece_size
            else:
                passages.append(piece)
                size = piece_size
    return passages


def _even_pieces(line: str, size: int) -> Iterator[str]:
    target = len(line) / math.ceil(size / PASSAGE_BYTES)
    start = previous = 0
    for cut in _cuts(line):
        if previous > start and (previous + cut) / 2 - start > target:
            yield line[start:previous]
            start = previous
        previous = cut
    yield line[start:]


def _cuts(line: str) -> Iterator[int]:
    """Where each sentence ends. Text without punctuation is cut at spaces, or else anywhere."""
    position = 0
    for sentence in split_sentences(line):
        position = line.index(sentence, position)
        end = position + len(sentence)
        while end - position > _LONGEST_SENTENCE:
            reach = position + PASSAGE_BYTES
            position = line.rfind(" ", position + PASSAGE_BYTES // 2, reach) + 1 or reach
            yield position
        position = end
        yield end
