"""Parts a document into the pieces that the model reads, each in a fresh context."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from app.research.sentences import Sentence, size

Piece = tuple[Sentence, ...]

# In bytes.
LARGEST = 6000
_SMALLEST = 1500
_SHORT = 1000  # up to here a summary may say most of what its document does
_BYTES_FOR_A_POINT = 130  # in a short document
_POINTS_FOR_A_PIECE = 4
_POINTS_FOR_ROOT = 0.22


def points_for(length: int) -> float:
    """How many a summary of so many bytes may have: 5 for 100 words, 17 for 1,000 and 30 for 3,000.

    Writing a word takes several times as long as reading one, so this sets the time too.
    """
    return max(min(length, _SHORT) / _BYTES_FOR_A_POINT, _POINTS_FOR_ROOT * math.sqrt(length), 2)


def size_for_a_summary(length: int) -> int:
    """Given more text for its few points, a model spends them all on the beginning."""
    return round(min(max(_POINTS_FOR_A_PIECE * length / points_for(length), _SMALLEST), LARGEST))


def pieces_of(sentences: Sequence[Sentence], target: int, fits: Callable[[Piece], bool]) -> list[Piece]:
    """Of about `target` bytes, parted at a heading where one is near, and else between paragraphs."""
    even = size(sentences) / max(1, round(size(sentences) / target))
    pieces: list[list[Sentence]] = []
    used, left = 0, size(sentences)
    for block in _blocks(sentences, target):
        if not pieces or (used >= even * _fullness_to_part(pieces[-1][-1], block[0]) and left >= even / 3):
            pieces.append([])
            used = 0
        pieces[-1] += block
        used, left = used + size(block), left - size(block)
    return [part for piece in pieces for part in _halved(tuple(piece), fits)]


def _blocks(sentences: Sequence[Sentence], target: int) -> Iterator[list[Sentence]]:
    """The paragraphs. A long one comes sentence by sentence."""
    for _, line in groupby(sentences, lambda sentence: sentence.line):
        paragraph = list(line)
        yield from [paragraph] if size(paragraph) <= target / 2 else ([one] for one in paragraph)


def _fullness_to_part(before: Sentence, after: Sentence) -> float:
    if before.heading != after.heading:
        return 0.75
    return 1.2 if after.is_item or before.line == after.line else 0.95


def _halved(piece: Piece, fits: Callable[[Piece], bool]) -> list[Piece]:
    if len(piece) == 1 or fits(piece):
        return [piece]
    return [*_halved(piece[: len(piece) // 2], fits), *_halved(piece[len(piece) // 2 :], fits)]
