"""What stands on a page and where. x grows along the text and y downwards; distances are judged in ems."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple


@dataclass(slots=True, eq=False)
class Span:
    """Text on one baseline, with no wide gap in it."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool = False
    order: int = 0  # when it was drawn, which usually follows the reading order
    is_spaced: bool = False  # a space was written before it
    is_filled_in: bool = False  # it starts with what someone typed into a form
    # Gaps at which two crowded cells may meet: the place in the text, and the gap's two sides.
    joints: tuple[tuple[int, float, float], ...] = ()

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        return self.baseline - 0.3 * self.size


Row = list[Span]


class Rule(NamedTuple):
    """A drawn line: its y and its extent in x if it runs across, and the reverse if it runs down."""

    position: float
    start: float
    end: float


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom


@dataclass
class Page:
    number: int
    box: Box
    spans: list[Span]
    across: list[Rule] = field(default_factory=list)  # both in order of position
    down: list[Rule] = field(default_factory=list)
    heads: list[str] = field(default_factory=list)  # text outside the flow, read before and after it
    feet: list[str] = field(default_factory=list)
    is_ocr: bool = False


def rows_of(spans: Iterable[Span]) -> list[Row]:
    """The spans by line, from the top, and each line from its start."""
    rows: list[Row] = []
    for span in sorted(spans, key=attrgetter("baseline")):
        if rows:
            first, last = rows[-1][0], rows[-1][-1]
            em = min(span.size, last.size)
            if span.baseline - last.baseline <= 0.4 * em and span.baseline - first.baseline <= 0.75 * em:
                rows[-1].append(span)
                continue
        rows.append([span])
    for row in rows:
        row.sort(key=attrgetter("left"))
    return rows


def usual_size(spans: Iterable[Span]) -> float:
    """The size in which most of the characters are set."""
    sizes: Counter[float] = Counter()
    for span in spans:
        sizes[round(span.size, 1)] += len(span.text)
    return max(sizes, key=sizes.__getitem__, default=0) or 1


def is_ruled_between(across: list[Rule], upper: Row, lower: Row) -> bool:
    """Whether a line parts two rows. One that only underlines a word or a sum does not."""
    left, right = min(upper[0].left, lower[0].left), max(upper[-1].right, lower[-1].right)
    first, last = bisect_left(across, (upper[0].baseline,)), bisect_left(across, (lower[0].middle,))
    covered = sum(max(min(rule.end, right) - max(rule.start, left), 0) for rule in across[first:last])
    return covered > 0.8 * (right - left)
