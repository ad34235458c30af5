"""Finds a quote on its page, where a table's row or a wrapped sentence may lie in several pieces."""

import re
import unicodedata
from itertools import islice

from knowledge_base.readers.documents.layout.page import Box

Letter = tuple[str, Box]
_MOST_PLACES = 60  # tried for each piece
_MOST_WORDS = 400
_SURE_LENGTH = 30  # a stretch this long is the quote, even if the rest is on the next page
_ADDED_LABEL = re.compile(r"\[(?:Note|Comment):")
# PDFium swaps the two letters of lam-alef, so alef is not compared.
_IGNORED = re.compile(r"[\W_ا]")


def find_quote(quote: str, letters: list[Letter]) -> list[Box]:
    """The boxes to mark, or none if too little of the quote is there."""
    folded = [(part, box) for character, box in letters for part in _fold(character)]
    text, boxes = "".join(part for part, _ in folded), [box for _, box in folded]
    words = [word for word in map(_fold, _ADDED_LABEL.sub("", quote).split()[:_MOST_WORDS]) if word]
    pieces = _pieces(words, text)
    longest = max(map(len, pieces), default=0)
    if not pieces or (longest < _SURE_LENGTH and sum(map(len, pieces)) < 0.8 * sum(map(len, words))):
        return []
    if sum(map(len, pieces)) < 0.8 * sum(map(len, words)):
        pieces = [piece for piece in pieces if len(piece) >= _SURE_LENGTH]
    places = [[found.start() for found in islice(re.finditer(piece, text), _MOST_PLACES)] for piece in pieces]

    def around(anchor: int) -> tuple[float, list[int]]:
        nearest = [min((_distance(boxes[anchor], boxes[at]), at) for at in starts) for starts in places]
        return sum(distance for distance, _ in nearest), [at for _, at in nearest]

    # A column's name is as rare as the value that tells a row from others, but stands higher.
    rarest = min(places, key=lambda starts: (len(starts), -boxes[starts[0]].top))
    chosen = min(map(around, rarest))[1]
    return [
        box for at, piece in zip(chosen, pieces, strict=True) for box in _lines(boxes[at : at + len(piece)])
    ]


def _fold(text: str) -> str:
    return _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())


def _pieces(words: list[str], text: str) -> list[str]:
    """The quote in the longest stretches that the page holds unbroken."""
    pieces = [""]
    for word in words:
        if pieces[-1] + word in text:
            pieces[-1] += word
        else:
            pieces.append(word if word in text else "")
    return [piece for piece in pieces if piece]


def _distance(one: Box, other: Box) -> float:
    return 20 * abs(one.top - other.top) + abs(one.left - other.left)


def _lines(boxes: list[Box]) -> list[Box]:
    """One box for each run of neighbours, so that the spaces between words are marked too."""
    lines = boxes[:1]
    for box in boxes[1:]:
        last = lines[-1]
        gap = max(box.left - last.right, last.left - box.right)
        if abs(box.bottom - last.bottom) < 0.4 * box.height and gap < 3 * box.height:
            lines[-1] = Box(
                min(last.left, box.left),
                min(last.top, box.top),
                max(last.right, box.right),
                max(last.bottom, box.bottom),
            )
        else:
            lines.append(box)
    return lines
