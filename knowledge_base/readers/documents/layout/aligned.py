"""Tables that are held together only by their alignment."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from knowledge_base.readers.documents.layout import cells
from knowledge_base.readers.documents.layout.cells import Record, Table
from knowledge_base.readers.documents.layout.lines import BULLETS
from knowledge_base.readers.documents.layout.page import Row, Rule, Span, is_ruled_between
from knowledge_base.readers.documents.layout.paragraphs import MARKER
from knowledge_base.readers.tables import Cell

_WIDEST_STEP = 4  # ems from one row to the next
_MOST_COLUMNS = 60
Extent = tuple[float, float]


def parts(rows: list[Row], across: list[Rule]) -> Iterator[Table | list[Row]]:
    """The tables among the rows of one column, and the rows between them."""
    rows = [_with_marker(row) for row in rows]
    written = start = 0
    while start < len(rows):
        end = _end_of_run(rows, start) if 1 < len(rows[start]) <= _MOST_COLUMNS else start + 1
        if table := _table(rows[start:end], across):
            if written < start:
                yield rows[written:start]
            yield table
            written = end
        start = end
    if written < len(rows):
        yield rows[written:]


def _with_marker(row: Row) -> Row:
    """A list's numbers are no column."""
    if len(row) != 2 or not MARKER.fullmatch(row[0].text) or cells.is_figure(row[1:]):
        return row
    return [replace(row[1], text=f"{row[0].text} {row[1].text}", left=row[0].left, joints=())]


def _end_of_run(rows: list[Row], start: int) -> int:
    model, end = rows[start], start + 1  # the fullest row so far, and the end of the rows known to belong
    usual = 0.0
    for number in range(start + 1, len(rows)):
        row, before = rows[number], rows[number - 1]
        step = (row[0].baseline - before[0].baseline) / row[0].size
        met = [[n for n, other in enumerate(model) if _meet(span, other)] for span in row]
        is_aligned = all(len(found) <= 1 for found in met)
        is_apart = step > max(1.45 * usual, 1.9) if usual else step > 2.6
        if step > _WIDEST_STEP or len(row) > _MOST_COLUMNS:
            break
        if len(row) == 1:
            is_first_column = row[0].left < model[0].right
            is_heading = is_first_column and row[0].is_bold and not before[0].is_bold
            is_prose = is_first_column and (not is_aligned or number - end > 1 or row[0].text[0] in BULLETS)
            if is_apart or is_heading or is_prose:
                break
            is_tight = step < 1.6 and (not is_first_column or row[0].text[0].islower() or step < 0.87 * usual)
            if end == number and is_tight:
                end += 1
            continue
        is_header = all(s.is_bold and not cells.is_figure([s]) for s in row) and not _is_bold(before)
        is_unlike = not is_aligned or len(row) > len(model) + 1 or _has_label(row) != _has_label(model)
        if (is_header and number > start + 1) or (is_apart and is_unlike):
            break
        if _has_label(model) and not _has_label(row) and len(row) > len(model):
            break
        model = row if len(row) >= len(model) else model
        end, usual = number + 1, max(usual, step) if not is_apart else usual or step
    return end


def _is_bold(row: Row) -> bool:
    return all(span.is_bold for span in row)


def _has_label(row: Row) -> bool:
    return any(span.text.endswith(":") for span in row)


def _meet(one: Span, other: Span) -> bool:
    return one.left < other.right and other.left < one.right


def _table(rows: list[Row], across: list[Rule]) -> Table | None:
    full = [row for row in rows if len(row) > 1]
    if not full or len(rows) < 2 or (len(full) == 1 and not _is_wide_apart(full)):
        return None
    columns = _columns(full)
    rows = [[part for span in row for part in _parted(span, columns)] for row in rows]
    reaches = {span: _reach(span, columns) for row in rows for span in row}
    spanning = sum(len(reach) > 1 for reach in reaches.values())
    if not 1 < len(columns) <= _MOST_COLUMNS or spanning * 4 > len(reaches) or _is_prose(full, columns):
        return None
    lines: list[Record] = []
    for row in rows:
        lines.append({})
        for span in row:
            lines[-1].setdefault(reaches[span].start, []).append(span)
    records = cells.merged(lines, _starts(rows, lines, across))
    grid = [_cells(record, reaches, len(columns), number == 0) for number, record in enumerate(records)]
    return Table(*_under_their_headings(grid, columns), is_ruled=False)


def _is_wide_apart(rows: list[Row]) -> bool:
    return any(b.left - a.right > 2 * a.size for row in rows for a, b in pairwise(row))


def _is_prose(rows: list[Row], columns: list[Extent]) -> bool:
    """The wide spaces of justified lines may fall beneath each other by chance."""
    if any(cells.is_figure([span]) for row in rows for span in row[1:]) or _is_bold(rows[0]):
        return False
    narrowest = min(after[0] - before[1] for before, after in pairwise(columns)) / rows[0][0].size
    return len(rows) < 4 and (narrowest < 0.7 or not _is_wide_apart(rows))


def _columns(rows: list[Row]) -> list[Extent]:
    """The fullest rows go first, so that a cell that spans two columns does not join them."""
    columns: list[Extent] = []
    for row in sorted(rows, key=len, reverse=True):
        for span in row:
            first, last = _overlap(span, columns)
            if first == last:
                columns.insert(first, (span.left, span.right))
            elif last == first + 1:
                columns[first] = (min(columns[first][0], span.left), max(columns[first][1], span.right))
    return columns


def _overlap(span: Span, columns: list[Extent]) -> tuple[int, int]:
    first = bisect_right(columns, span.left, key=lambda column: column[1])
    return first, max(bisect_left(columns, span.right, key=lambda column: column[0]), first)


def _reach(span: Span, columns: list[Extent]) -> range:
    first, last = _overlap(span, columns)
    return range(first, last) if first < last else range(max(first - 1, 0), max(first, 1))


def _parted(span: Span, columns: list[Extent]) -> Iterator[Span]:
    """Cells that are crowded together, parted where a gap in them lies between two columns."""
    written, left = 0, span.left
    for place, before, after in span.joints:
        ending, starting = replace(span, left=left, right=before), replace(span, left=after)
        if _reach(ending, columns).stop <= _reach(starting, columns).start:
            yield replace(ending, text=span.text[written:place].strip())
            written, left = place, after
    yield replace(span, text=span.text[written:].strip(), left=left) if written else span


def _starts(rows: list[Row], lines: list[Record], across: list[Rule]) -> list[bool]:
    ruled = [True, *(is_ruled_between(across, *pair) for pair in pairwise(rows))]
    spaced = cells.starts_by_spacing(lines)
    # Rules part the rows if there are several, and not merely one under the header and one above the total.
    if sum(ruled[2:-1]) and sum(ruled) * 2 > sum(spaced):
        spaced = [a and b for a, b in zip(spaced, _figures_between(lines, ruled), strict=True)]
    return [a or b for a, b in zip(ruled, spaced, strict=True)]


def _figures_between(lines: list[Record], ruled: list[bool]) -> list[bool]:
    bounds = [*(number for number, is_ruled in enumerate(ruled) if is_ruled), len(lines)]
    return [start for first, last in pairwise(bounds) for start in cells.starts_by_figures(lines[first:last])]


def _cells(record: Record, reaches: dict[Span, range], count: int, is_first: bool) -> list[Cell]:
    row = [Cell("") for _ in range(count)]
    for column, spans in sorted(record.items()):
        stop = reaches[spans[0]].stop if is_first else column + 1
        stop = min([stop, *(other for other in record if other > column)])
        row[column:stop] = [cells.cell_of(spans, columns=stop - column)] * (stop - column)
    return row


def _under_their_headings(
    rows: list[list[Cell]], columns: list[Extent]
) -> tuple[list[list[Cell]], list[Extent]]:
    """Join a heading to the figures that are aligned to the other side of its column."""
    for column in reversed(range(len(columns) - 1)):
        pair = (column, column + 1)
        headed = [bool(rows[0][n].text) for n in pair]
        filled = [any(row[n].text for row in rows[1:]) for n in pair]
        if headed[0] != headed[1] and filled == headed[::-1] and (column or headed[0]):
            for row in rows:
                row[column : column + 2] = [row[column] if row[column].text else row[column + 1]]
            columns[column : column + 2] = [(columns[column][0], columns[column + 1][1])]
    return rows, columns
