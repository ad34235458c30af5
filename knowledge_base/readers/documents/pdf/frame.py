"""A page's coordinates, turned so that most of its text runs from left to right."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import pypdfium2.raw as pdfium

from knowledge_base.readers.documents.layout.page import Box

_SAMPLES = 25


@dataclass(frozen=True)
class Frame:
    cosine: int = 1
    sine: int = 0

    def point(self, x: float, y: float) -> tuple[float, float]:
        return self.cosine * x + self.sine * y, self.sine * x - self.cosine * y

    def box(self, left: float, bottom: float, right: float, top: float) -> Box:
        (x, y), (other_x, other_y) = self.point(left, bottom), self.point(right, top)
        return Box(min(x, other_x), min(y, other_y), max(x, other_x), max(y, other_y))


def direction(matrix: Any, size: float) -> Frame | None:
    """The frame in which text is upright, unless it runs at a slant, as a watermark does."""
    x, y = (matrix.a, matrix.b) if size >= 0 else (-matrix.a, -matrix.b)
    if abs(y) <= 0.15 * abs(x):
        return Frame(1 if x >= 0 else -1, 0)
    return Frame(0, 1 if y > 0 else -1) if abs(x) <= 0.15 * abs(y) else None


def frame_of(text: Any) -> Frame:
    count, matrix = text.count_chars(), pdfium.FS_MATRIX()
    votes: Counter[Frame] = Counter()
    for index in range(0, count, count // _SAMPLES + 1):
        if not pdfium.FPDFText_IsGenerated(text, index) and pdfium.FPDFText_GetMatrix(text, index, matrix):
            votes.update(filter(None, [direction(matrix, pdfium.FPDFText_GetFontSize(text, index))]))
    return max(votes, key=votes.__getitem__, default=Frame())
