"""The order of reading: a page as a list of regions, each of them one column wide."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median

from knowledge_base.readers.documents.layout.cells import is_figure
from knowledge_base.readers.documents.layout.page import Row, Rule, Span, is_ruled_between, rows_of
from knowledge_base.readers.documents.layout.paragraphs import MARKER, breaks_sentence, starts_item
from knowledge_base.text.filler_words import FILLER_WORDS

_PUNCTUATION = re.compile(r"[.,;!?،؟](?: |$)|[。，、]")
_MOST_GUTTERS_TRIED = 12
_DEEPEST = 12
_NARROWEST_GUTTER = 0.7
_BLANK_LINE = 2.6  # ems from one baseline to the next


def regions(spans: list[Span], across: list[Rule], depth: int = 0) -> Iterator[list[Row]]:
    rows = rows_of(spans)
    found = _tallest_columns(rows, across) if depth < _DEEPEST else None
    if found is None:
        if rows:
            yield rows
        return
    run, gutter = found
    beside = [span for row in rows[run] for span in row]
    for part in (
        [span for row in rows[: run.start] for span in row],
        [span for span in beside if span.centre < gutter],
        [span for span in beside if span.centre >= gutter],
        [span for row in rows[run.stop :] for span in row],
    ):
        yield from regions(part, across, depth + 1)


def _tallest_columns(rows: list[Row], across: list[Rule]) -> tuple[slice, float] | None:
    """The longest run of rows that a gutter divides into two separate texts."""
    runs = [(run, gutter) for gutter in _gutters(rows) for run in _runs(rows, gutter, across)]
    runs.sort(key=lambda found: (found[0].start - found[0].stop, found[1]))
    return next((found for found in runs if _are_columns(rows[found[0]], found[1])), None)


def _gutters(rows: list[Row]) -> list[float]:
    """Just before where many lines start."""
    spans = [span for row in rows for span in row]
    if not spans:
        return []
    em, margin = median(span.size for span in spans), min(span.left for span in spans)
    starts = [span.left for span in spans if span.left > margin + 6 * em]
    counts = Counter(round(left / em) for left in starts)
    common = {place for place, count in counts.most_common(_MOST_GUTTERS_TRIED) if count > 1}
    return [min(x for x in starts if round(x / em) == place) - _NARROWEST_GUTTER * em / 2 for place in common]


def _runs(rows: list[Row], gutter: float, across: list[Rule]) -> Iterator[slice]:
    def is_clear(number: int) -> bool:
        return not any(span.left < gutter < span.right for span in rows[number])

    for clear, group in groupby(range(len(rows)), is_clear):
        numbers = list(group)
        if clear and len(numbers) > 1:
            start, stop = numbers[0], numbers[-1] + 1
            cuts = [start, *(start + cut for cut in _breaks(rows[start:stop], gutter, across)), stop]
            yield from (slice(first, last) for first, last in pairwise(cuts) if last - first > 1)


def _breaks(rows: list[Row], gutter: float, across: list[Rule]) -> Iterator[int]:
    """Where a rule crosses the gutter, or all above a blank line was drawn before all below it."""
    earliest_below = [min(span.order for span in row) for row in rows]
    for number in reversed(range(len(rows) - 1)):
        earliest_below[number] = min(earliest_below[number : number + 2])
    crossing = [rule for rule in across if rule.start < gutter < rule.end]
    latest_above = 0
    for number, (before, row) in enumerate(pairwise(rows), 1):
        latest_above = max(latest_above, *(span.order for span in before))
        is_blank = row[0].baseline - before[0].baseline > _BLANK_LINE * min(row[0].size, before[0].size)
        is_margin = number in (1, len(rows) - 1) and row[0].baseline - before[0].baseline > 4 * row[0].size
        is_finished = is_blank and latest_above <= earliest_below[number]
        if is_margin or is_finished or is_ruled_between(crossing, before, row):
            yield number


def _are_columns(rows: list[Row], gutter: float) -> bool:
    left = rows_of(span for row in rows for span in row if span.centre < gutter)
    right = rows_of(span for row in rows for span in row if span.centre >= gutter)
    if not left or not right:
        return False
    width = min(row[0].left for row in right) - max(row[-1].right for row in left)
    if width < _NARROWEST_GUTTER * right[0][0].size or _has_keys(left) or _break_together(left, right):
        return False
    is_prose = [_is_prose(left), _is_prose([row[:1] for row in right]) or _is_prose(right)]
    if all(is_prose):
        return True
    if not _are_drawn_apart(left, right):
        is_staggered = len(rows) > 0.8 * (len(left) + len(right))
        return any(is_prose) and is_staggered and min(len(left), len(right)) > 3
    are_paired = len(left) == len(right) == len(rows)
    if (any(is_prose) and not are_paired) or (_are_labelled(left) and _are_labelled(right)):
        return True
    if _is_drawn_by_row(left) and _is_drawn_by_row(right):  # an index, or two tables
        return True
    # Two addresses, but not a table that was drawn column by column.
    are_plain = all(len(row) == 1 for row in left + right) and not _are_labelled(left)
    has_figures = sum(map(is_figure, right)) * 2 >= len(right)
    return are_plain and not has_figures and not are_paired


def _has_keys(rows: list[Row]) -> bool:
    """Whether rows begin with a short cell of their own, as those of a table with wrapped cells do."""
    keyed = sum(
        len(row) > 1
        and row[1].left - row[0].right > 1.5 * row[0].size
        and row[1].right - row[1].left > 8 * row[0].size > row[0].right - row[0].left
        and not (MARKER.fullmatch(row[0].text) or row[0].text.endswith(":"))
        for row in rows
    )
    return keyed > 0 and keyed * 6 >= len(rows)


def _break_together(left: list[Row], right: list[Row]) -> bool:
    """Whether each block on one side starts level with one on the other, as a table's cells do."""
    starts = []
    for rows in (left, right):
        steps = [(after[0].baseline - before[0].baseline, after[0]) for before, after in pairwise(rows)]
        least = min((step for step, _ in steps), default=0)
        starts.append([first for step, first in steps if step > 1.25 * least])
    return len(starts[0]) == len(starts[1]) > 1 and all(
        abs(one.baseline - other.baseline) < 0.3 * one.size for one, other in zip(*starts, strict=True)
    )


def _is_prose(rows: list[Row]) -> bool:
    if len(rows) < 2:
        return False
    texts = [" ".join(span.text for span in row) for row in rows]
    long = [
        row[-1].right - row[0].left > 8 * row[0].size
        and all(b.left - a.right < 2.5 * a.size for a, b in pairwise(row))
        and (len(row) == 1 or not is_figure(row[-1:]))
        for row in rows
    ]
    # Cells that start in lower case look like lines that run on, but have no punctuation.
    is_punctuated = any(_PUNCTUATION.search(text) for text in texts)
    flowing = sum(
        _ends_unfinished(text)
        or _is_bulleted(text)
        or (is_punctuated and breaks_sentence(text, after) and _is_uncapitalised(after))
        for is_long, (text, after) in zip(long, pairwise(texts), strict=False)
        if is_long
    )
    return sum(long) * 2 > len(rows) and flowing * 4 >= len(rows) - 1


def _ends_unfinished(text: str) -> bool:
    word = text.rpartition(" ")[2]
    return word.endswith(",") or any(word in words for words in FILLER_WORDS.values())


def _is_uncapitalised(text: str) -> bool:
    return text[0].isalpha() and not text[0].isupper()


def _is_bulleted(text: str) -> bool:
    return starts_item(text) and not text[0].isdigit()


def _are_drawn_apart(left: list[Row], right: list[Row]) -> bool:
    drawn = sorted((span.order, side) for side, rows in enumerate((left, right)) for r in rows for span in r)
    changes = sum(before[1] != after[1] for before, after in pairwise(drawn))
    return min(len(left), len(right)) > 1 and changes <= 1 + min(len(left), len(right)) // 5


def _is_drawn_by_row(rows: list[Row]) -> bool:
    order = [span.order for row in rows for span in row]
    return len(order) > 1.5 * len(rows) and order == sorted(order)


def _are_labelled(rows: list[Row]) -> bool:
    return sum(":" in row[0].text for row in rows) * 2 >= len(rows)
