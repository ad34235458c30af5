"""What tables with and without rules share: which lines make one row, and how the rows are written."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from knowledge_base.readers.documents.layout.hyphens import join_lines
from knowledge_base.readers.documents.layout.page import Span, rows_of
from knowledge_base.readers.documents.layout.paragraphs import side_by_side
from knowledge_base.readers.headings import grid_lines, kind
from knowledge_base.readers.tables import Cell, drafts_of
from knowledge_base.tables.dates import day_of

_NO_HEADING = re.compile(r": |^=| =$|\^[A-Z(]")
_LOWEST_HEADER = 55  # rows
Record = dict[int, list[Span]]  # a line or a row of a table, by column


@dataclass
class Table:
    rows: list[list[Cell]]  # a merged cell stands at every place that it covers
    columns: list[tuple[float, float]]
    is_ruled: bool
    top: float = 0
    order: int = 0
    is_regular: bool = True  # a form's boxes are not, and have no headings
    is_continued: bool = False  # its header is that of an earlier table

    def lines(self) -> list[str]:
        if not (self.is_regular and len(self.rows) > 1 and (self.is_ruled or not self._is_loose())):
            return _unheaded(self.rows)
        lines = grid_lines(self.rows, is_data=self._names_columns())
        for draft in drafts_of(lines):
            draft.is_printed, draft.is_continued = True, self.is_continued
        # The heading of an empty column is in no row, and may not have been a heading at all.
        written = "\n".join(lines)
        own = self.rows[self.is_continued : _LOWEST_HEADER]
        lost = [row for row in own if any(cell.text.rstrip(": ") not in written for cell in row)]
        return _unheaded(lost) + lines

    def continue_from(self, earlier: "Table") -> None:
        """Take the header of a table that a page break or a subheading interrupted."""
        header, first = earlier.rows[0], [cell for cell in self.rows[0] if cell.text]
        places = [_overlapped(column, earlier.columns) for column in self.columns]
        if (
            not earlier._has_header()
            or (len(earlier.rows) == 1 and len(header) < 3)
            or None in places
            or len(set(places)) < max(len(places), len(header) - 2)
            or all(cell.is_bold for cell in first)
            or any(cell.text.endswith(":") for cell in first)
            or {cell.text for cell in first} <= {cell.text for cell in header}
            or (self._has_header() and self._is_headed_differently())
        ):
            return
        names = [replace(header[place], is_bold=True, rows=1) for place in places if place is not None]
        self.rows.insert(0, names)
        self.is_continued = True

    def _has_header(self) -> bool:
        first = [cell for cell in self.rows[0] if cell.text]
        is_bold = [all(cell.is_bold for cell in row if cell.text) for row in self.rows[:2]]
        is_set_off = is_bold in ([True], [True, False]) and not any(map(str.isdigit, first[-1].text))
        return (
            self.is_regular
            and len(first) > 1
            and all(kind(cell.text) in ("text", "year") and ":" not in cell.text for cell in first)
            and (len(first) > 2 or is_set_off or self._is_headed_differently() or self._names_columns())
        )

    def _is_headed_differently(self) -> bool:
        return any(
            kind(above.text) in ("text", "year") and kind(cell.text) in ("number", "date")
            for row in self.rows[1:3]
            for above, cell in zip(self.rows[0], row, strict=True)
        )

    def _names_columns(self) -> bool:
        """Whether short names stand over a first column of codes, or over any column of phrases."""
        header, *body = ([cell.text for cell in row] for row in self.rows)

        def is_name(text: str) -> bool:
            return text.count(" ") < 2 and not any(map(str.isdigit, text))

        return (
            len(body) > 1
            and all(map(is_name, header))
            and (
                not any(is_name(row[0]) for row in body)
                or any(all(text.count(" ") > 2 for text in column) for column in zip(*body, strict=True))
            )
        )

    def _is_loose(self) -> bool:
        """Whether these are only labels, a formula, or blocks of text that happen to stand side by side."""
        labels = sum(any(cell.text.endswith(":") for cell in row[:-1]) for row in self.rows)
        if labels * 2 >= len(self.rows) or any(_NO_HEADING.search(cell.text) for cell in self.rows[0]):
            return True
        return len(self.columns) == 2 and not self._has_header()


def _unheaded(rows: list[list[Cell]]) -> list[str]:
    filled = ([cell.text for cell in dict.fromkeys(row) if cell.text] for row in rows)
    return [side_by_side(texts) for texts in filled if texts]


def _overlapped(column: tuple[float, float], others: list[tuple[float, float]]) -> int | None:
    found = [n for n, (left, right) in enumerate(others) if left < column[1] - 1 and column[0] + 1 < right]
    return found[0] if len(found) == 1 else None


def cell_of(spans: list[Span], rows: int = 1, columns: int = 1) -> Cell:
    if not spans:
        return Cell("", rows=rows, columns=columns)
    text = join_lines([" ".join(span.text for span in row) for row in rows_of(spans)])
    return Cell(text, rows=rows, columns=columns, is_bold=all(span.is_bold for span in spans))


def is_figure(spans: list[Span]) -> bool:
    return len(spans) == 1 and kind(spans[0].text) != "text"


def merged(lines: list[Record], starts: list[bool]) -> list[Record]:
    records: list[Record] = []
    for line, starts_record in zip(lines, starts, strict=True):
        if starts_record or not records:
            records.append({})
        for column, spans in line.items():
            records[-1].setdefault(column, []).extend(spans)
    return records


def starts_by_figures(lines: list[Record]) -> list[bool]:
    """A figure does not wrap, so one beneath another starts a row, if the line holds more than that."""
    starts = []
    taken: set[int] = set()
    for line in lines:
        figures = {column for column, spans in line.items() if is_figure(spans)}
        starts.append(len(line) > 1 and bool(figures & taken))
        taken = figures if starts[-1] else taken | figures
    return starts


def _starts_by_sums(lines: list[Record]) -> list[bool] | None:
    """In a statement whose sums stand on each entry's last line, a sum ends its entry. Otherwise None."""
    kinds = [{column: kind(spans[0].text) for column, spans in line.items()} for line in lines]
    has_sum = ["number" in own.values() for own in kinds]
    is_dated = [
        own.get(0) == "date" or (0 in own and bool(day_of(line[0][0].text, "2000")))
        for own, line in zip(kinds, lines, strict=True)
    ]
    entries = [at for at in range(len(lines)) if is_dated[at]]
    open_ones = [at for at in entries if not has_sum[at] and at + 1 < len(lines) and 0 not in lines[at + 1]]
    if len(open_ones) * 2 <= len(entries) - 2 or not any(has_sum[at + 1] for at in open_ones):
        return None
    return [at <= entries[0] or 0 in lines[at] or has_sum[at - 1] for at in range(len(lines))]


def starts_by_spacing(lines: list[Record]) -> list[bool]:
    """Which lines start a row, where no rules show it."""
    starts = _starts_by_steps(lines)
    if by_sums := _starts_by_sums(lines):
        first = next(
            at for at, line in enumerate(lines) if 0 in line and any(map(str.isdigit, line[0][0].text))
        )
        return starts[:first] + by_sums[first:]
    return starts


def _starts_by_steps(lines: list[Record]) -> list[bool]:
    firsts = [next(iter(line.values()))[0] for line in lines]
    steps = [(after.baseline - before.baseline) / before.size for before, after in pairwise(firsts)]
    # The step below the header and the odd wide one say nothing of how rows are spaced.
    body = sorted(steps[1:])
    row_step = body[-1 - len(body) // 8] if body else 0
    starts = [True]
    record = dict(lines[0])
    for line, step in zip(lines[1:], steps, strict=True):
        starts.append(not _wraps(record, line, step, row_step))
        record = dict(line) if starts[-1] else line | record
    return starts


def _wraps(record: Record, line: Record, step: float, row_step: float) -> bool:
    if any(is_figure(spans) and is_figure(record.get(column, [])) for column, spans in line.items()):
        return False
    if step < 0.9:  # cells that are centred on their row
        return True
    texts = [spans[0].text for spans in line.values()]
    if step > 1.6 or texts[0].endswith(":"):
        return False
    is_beneath = line.keys() <= record.keys() and (len(line) == 1 or not any(map(is_figure, line.values())))
    is_closer = step < 0.87 * row_step
    is_bold = [all(spans[0].is_bold for spans in cells.values()) for cells in (record, line)]
    if is_bold[0] and len(record) > 1:
        return is_bold[1] and not any(map(is_figure, [*record.values(), *line.values()]))
    # Cells that stand at the foot of their row, as the sums of a bank statement do.
    is_one_key = (min(record | line) in record) != (min(record | line) in line)
    if is_closer and is_one_key and line.keys() & record.keys() and not is_bold[1]:
        return True
    if not is_beneath or is_bold[1]:
        return False
    if min(record) not in line:
        return is_closer or len(line) == 1 or any(text[0].islower() for text in texts)
    was_capital = any(record[column][0].text[0].isupper() for column in line)
    runs_on = was_capital and all(text[0].islower() or text[0] == "(" for text in texts)
    return runs_on or (is_closer and len(line) < len(record))
