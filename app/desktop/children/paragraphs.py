"""An article as the window lays it out: headings, paragraphs, and tables from their stored cells."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from knowledge_base.articles import Article, Section
from knowledge_base.tables.model import Table

_PARAGRAPH = re.compile(r"[^\n]{1,3000}(?=\s|$)|[^\n]{1,3000}")
_MOST_COLUMNS = 40
_CELLS_AT_ONCE = 300  # a longer table is laid out in pieces, each under the headings

_Span = tuple[int, int]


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


def paragraphs_of(
    article: Article, tables: Sequence[Table], cited: Section | None = None, quote: str = ""
) -> Iterator[Paragraph]:
    places = {
        line: (number, row)
        for number, table in enumerate(tables)
        if 1 < len(table.columns) <= _MOST_COLUMNS
        for row, line in enumerate(table.lines)
    }
    page, start = None, 0
    for section in article.sections:
        if section.page not in (None, page):
            page = section.page
            yield Paragraph(f"Page {page}", is_heading=True)
        if section.heading:
            yield Paragraph(section.heading, is_heading=True)
        begin = section.text.index(quote) if section is cited else -len(quote)
        marked = (begin, begin + len(quote))
        lines = [(places.get(at, (-1, 0)), line) for at, line in enumerate(_lines(section), start)]
        start += len(lines)
        for number, run in groupby(lines, lambda pair: pair[0][0]):
            if number >= 0:
                yield from _table(tables[number], [(row, line) for (_, row), line in run], marked)
                continue
            for _, line in run:
                for piece in _PARAGRAPH.finditer(section.text, *line.span()):
                    yield _piece(piece[0], piece.start(), marked)


def quoted_lines(article: Article, cited: Section, quote: str) -> list[int]:
    """The lines that the quote touches, numbered as a table's are."""
    start = 0
    for section in article.sections:
        if section is cited:
            break
        start += len(_lines(section))
    begin = cited.text.index(quote)
    lines = enumerate(_lines(cited), start)
    return [at for at, line in lines if line.start() < begin + len(quote) and begin < line.end()]


def _lines(section: Section) -> list[re.Match[str]]:
    return [line for line in re.finditer(r"[^\n]+", section.text) if not line[0].isspace()]


def _piece(text: str, start: int, quote: _Span) -> Paragraph:
    first, last = max(quote[0] - start, 0), min(quote[1] - start, len(text))
    return Paragraph(text, mark=(first, last) if first < last else (0, 0))


def _table(table: Table, rows: list[tuple[int, re.Match[str]]], quote: _Span) -> Iterator[Paragraph]:
    head = [Paragraph(column.name, is_heading=True) for column in table.columns]
    step = _CELLS_AT_ONCE // len(head)
    for start in range(0, len(rows), step):
        body = [cell for row, line in rows[start : start + step] for cell in _cells(table, row, line, quote)]
        yield Paragraph("", cells=(*head, *body), columns=len(head))


def _cells(table: Table, row: int, line: re.Match[str], quote: _Span) -> Iterator[Paragraph]:
    """Only to mark a quote, each cell is looked for in the row's line."""
    is_quoted, place = line.start() < quote[1] and quote[0] < line.end(), 0
    for column in table.columns:
        text, label = column.texts[row], f"{column.name}: "
        found = line[0].find(label + text, place) if is_quoted and text else -1
        found = found + len(label) if found >= 0 else line[0].find(text, place) if is_quoted and text else -1
        place = found + len(text) if found >= 0 else place
        yield _piece(text, line.start() + found, quote) if found >= 0 else Paragraph(text)
