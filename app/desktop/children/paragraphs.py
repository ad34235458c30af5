"""An article as the window lays it out: headings, paragraphs, and rows put back into tables."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from knowledge_base.articles import Article, Section

_PARAGRAPH = re.compile(r"[^\n]{1,3000}(?=\s|$)|[^\n]{1,3000}")
_HEADING = re.compile(r"([^;]{1,200}?): ")
_MOST_COLUMNS = 40
_CELLS_AT_ONCE = 300  # a longer table is laid out in pieces, each under the headings
_LONGEST_PLAIN_CELL = 40
_LONGEST_LONE_CELL = 18
_FEWEST_PLAIN_ROWS = 3

_Span = tuple[int, int]
_Column = tuple[str, int]  # a heading, and how often it came before in the row
_Row = dict[_Column, _Span]


@dataclass(frozen=True)
class Paragraph:
    text: str
    is_heading: bool = False
    mark: _Span = (0, 0)  # the part of the text that belongs to the quote
    cells: tuple["Paragraph", ...] = ()  # of a table, row by row; it then has no text of its own
    columns: int = 0

    @property
    def pieces(self) -> tuple["Paragraph", ...]:
        return self.cells or (self,)

    @property
    def weight(self) -> int:
        """What it costs to lay out, in characters."""
        return max(sum(max(len(piece.text), 20) for piece in self.pieces), 100)


def paragraphs_of(article: Article, cited: Section | None = None, quote: str = "") -> Iterator[Paragraph]:
    page = None
    for section in article.sections:
        if section.page not in (None, page):
            page = section.page
            yield Paragraph(f"Page {page}", is_heading=True)
        if section.heading:
            yield Paragraph(section.heading, is_heading=True)
        begin = section.text.index(quote) if section is cited else -len(quote)
        yield from _section(section.text, (begin, begin + len(quote)))


def _section(text: str, quote: _Span) -> Iterator[Paragraph]:
    def piece(span: _Span) -> Paragraph:
        first, last = max(quote[0], span[0]), min(quote[1], span[1])
        mark = (first - span[0], last - span[0]) if first < last else (0, 0)
        return Paragraph(text[span[0] : span[1]], mark=mark)

    for columns, lines, rows in _runs(text):
        if not _is_table(columns, rows, text):
            yield from map(piece, lines)
            continue
        head = (
            [Paragraph(name, is_heading=True) for name, _ in columns]
            if any(name for name, _ in columns)
            else []
        )
        step = _CELLS_AT_ONCE // len(columns)
        for start in range(0, len(rows), step):
            body = [
                piece(row.get(column, (0, 0))) for row in rows[start : start + step] for column in columns
            ]
            yield Paragraph("", cells=(*head, *body), columns=len(columns))


def _runs(text: str) -> Iterator[tuple[list[_Column], list[_Span], list[_Row]]]:
    """Lines that follow one another and name the same columns, with those columns in order."""
    columns: list[_Column] = []
    lines: list[_Span] = []
    rows: list[_Row] = []
    for line in _PARAGRAPH.finditer(text):
        row = _cells(line[0], line.start())
        if lines and not _continues(columns, row):
            yield columns, lines, rows
            columns, lines, rows = [], [], []
        at = 0
        for column in row if len(row) <= _MOST_COLUMNS else ():
            if column not in columns:
                columns.insert(at, column)
            at = columns.index(column) + 1
        lines.append(line.span())
        rows.append(row)
    if lines:
        yield columns, lines, rows


def _cells(line: str, start: int) -> _Row:
    """Readers write a row as "Heading: value; Heading: value", and leave out blank cells."""
    pieces = [(piece, _HEADING.match(piece)) for piece in line.split("; ")]
    has_headings = any(heading for _, heading in pieces)
    row: _Row = {}
    seen: Counter[str] = Counter()
    for piece, heading in pieces:
        end = start + len(piece)
        if heading or not row or not has_headings:
            name = heading[1] if heading else ""
            column = (name, seen[name])
            seen[name] += 1
            row[column] = (start + (heading.end() if heading else 0), end)
        else:  # a semicolon inside a value
            row[column] = (row[column][0], end)
        start = end + len("; ")
    return row


def _continues(columns: list[_Column], row: _Row) -> bool:
    if not columns or len({*columns, *row}) > _MOST_COLUMNS:
        return False
    if not (named := [column for column in row if column[0]]):
        return list(row) == columns
    return sum(column in columns for column in named) * 2 >= min(len(named), len(columns))


def _is_table(columns: list[_Column], rows: list[_Row], text: str) -> bool:
    if len(columns) < 2:
        return False
    spans = [span for row in rows for span in row.values()]
    if named := sum(bool(heading) for heading, _ in columns):
        # A lone row of long values, such as a mail's sender and recipients, reads better as a line.
        return len(rows) > 1 or (named > 2 and all(end - start <= _LONGEST_LONE_CELL for start, end in spans))
    # Without headings, only short cells tell rows from sentences with semicolons.
    is_short = all(end - start <= _LONGEST_PLAIN_CELL and text[end - 1] != "." for start, end in spans)
    return is_short and len(rows) >= _FEWEST_PLAIN_ROWS
