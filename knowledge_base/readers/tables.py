"""Tables as lines that each make sense alone, and that keep hold of their cells."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from decimal import Decimal

from knowledge_base.articles import Section
from knowledge_base.readers.notes import place_notes
from knowledge_base.readers.text import tidy

_MAX_SPAN = 100
_MAX_HEADING_CHARACTERS = 80
_MAX_HEADING_ROWS = 8
_MAX_REPEATED_CHARACTERS = 300
_JOINS_NEXT = tuple(",;:(-–—/&、")
_JOINS_PREVIOUS = ("(", ")", ",", "（", "–", "and ")


@dataclass(frozen=True, eq=False, slots=True)
class Cell:
    text: str
    is_header: bool = False
    rows: int = 1
    columns: int = 1
    is_bold: bool = False
    value: Decimal | datetime | timedelta | None = None  # where the file holds one beside the text
    is_total: bool = False  # its formula draws on other rows of its column
    is_unknown: bool = False  # its formula was never computed, or failed


BLANK = Cell("")


@dataclass(eq=False)
class Draft:
    """The rows under one header, before their cells are given values."""

    headings: list[str]
    rows: list[list[Cell]] = field(default_factory=list)
    caption: str = ""
    breaks: set[int] = field(default_factory=set)  # the rows that follow a gap
    note: str = ""  # on rows that were not read
    usual_mark: str = ""  # the decimal mark that goes with the file's format
    is_printed: bool = False  # it may go on over the page
    is_continued: bool = False  # its header is that of an earlier draft

    def line(self, text: str, cells: list[Cell]) -> "RowLine":
        self.rows.append(cells)
        return RowLine.of(text, self, len(self.rows) - 1)

    def rewrite(self, change: Callable[[str], str]) -> None:
        changed = {cell: replace(cell, text=change(cell.text)) for row in self.rows for cell in row}
        self.rows = [[changed[cell] for cell in row] for row in self.rows]
        self.headings, self.caption = list(map(change, self.headings)), change(self.caption)


class RowLine(str):
    """The line of a row. It passes through a reader like any other, and `section_of` notes its place."""

    draft: Draft
    row: int

    @classmethod
    def of(cls, text: str, draft: Draft, row: int) -> "RowLine":
        line = cls(text)
        line.draft, line.row = draft, row
        return line


def reworded(line: str, text: str) -> str:
    """The text, as the same row if the line was one."""
    if text == line or not isinstance(line, RowLine):
        return line if text == line else text
    return RowLine.of(text, line.draft, line.row)


def drafts_of(lines: Iterable[str]) -> list[Draft]:
    return list(dict.fromkeys(line.draft for line in lines if isinstance(line, RowLine)))


def section_of(lines: list[str], heading: str = "", page: int | None = None, is_ocr: bool = False) -> Section:
    """No line may be blank, or hold a line break."""
    rows = tuple((at, line.draft, line.row) for at, line in enumerate(lines) if isinstance(line, RowLine))
    return Section("\n".join(lines), heading, page, is_ocr, rows)


def captioned(caption: str, lines: list[str]) -> list[str]:
    for draft in drafts_of(lines) if caption else ():
        draft.caption = caption
    return [*filter(None, [caption]), *lines]


def span(attribute: str | None) -> int:
    digits = re.match(r"\s*([0-9]{1,6})", attribute or "")
    return min(max(int(digits[1]), 1), _MAX_SPAN) if digits else 1


def one_line(lines: Iterable[str]) -> str:
    """The lines of one cell or infobox value, joined as a list."""
    joined = ""
    for line in lines:
        if line := tidy(place_notes(line)).strip("•· "):
            is_continued = joined.endswith(_JOINS_NEXT) or line.startswith(_JOINS_PREVIOUS)
            joined += (" " if is_continued else ", ") + line if joined else line
    return joined


def table_lines(rows: list[list[Cell]], caption: str = "") -> list[str]:
    """A line for each row, in which every value follows its column's heading."""
    return captioned(caption, row_lines(grid(rows)))


def row_lines(rows: list[list[Cell]], header_rows: int = 0) -> list[str]:
    """The lines of a grid. Its first `header_rows` are taken for headings whatever they hold."""
    lines: list[str] = []
    draft = Draft([])
    names: list[list[str]] = []
    headings: list[str] = []
    unused: list[str] = []  # header rows that no data has followed yet
    is_after_banner = False
    for number, row in enumerate(rows):
        cells: dict[Cell, int] = {}
        for column, cell in enumerate(row):
            if cell.text:
                cells.setdefault(cell, column)
        if not cells:
            continue
        first = next(iter(cells))
        is_banner = len(cells) == 1 and first.columns >= len(row)
        if is_banner and number >= header_rows and not (header_rows and len(row) == 1):
            lines.append(draft.line(first.text, row) if draft.headings else first.text)
        elif number < header_rows or (
            all(cell.is_header for cell in cells) and _is_header_row(row, names, unused)
        ):
            if not unused:
                names = []
            names += [[] for _ in range(len(row) - len(names))]
            for above, cell in zip(names, row, strict=False):
                if cell.text and cell.text not in above and len(above) < _MAX_HEADING_ROWS:
                    above.append(cell.text)
            headings = [_heading(above) for above in names]
            if headings != draft.headings or is_after_banner:
                draft = Draft(headings, caption=lines[-1] if lines and is_after_banner else "")
            unused.append("; ".join(cell.text for cell in cells))
        else:
            unused = []
            lines.append(draft.line(_row_line(cells, headings), row))
        is_after_banner = is_banner
    return lines + unused


def _heading(names: list[str]) -> str:
    """Every row repeats it, so its length is bounded."""
    heading = " ".join(names).rstrip(": ")
    return heading if len(heading) <= _MAX_REPEATED_CHARACTERS else f"{heading[:_MAX_REPEATED_CHARACTERS]}…"


def _is_header_row(row: list[Cell], headings: list[list[str]], unused: list[str]) -> bool:
    """Totals are often set in header cells too, but come after data and hold figures."""
    if headings and not unused and any(cell.text[:1].isdigit() for cell in row):
        return False
    return not all(cell.text == "" or len(cell.text) > _MAX_HEADING_CHARACTERS for cell in row)


def _row_line(cells: dict[Cell, int], headings: list[str]) -> str:
    if not headings:
        first, *rest = (cell.text for cell in cells)
        if rest and (next(iter(cells)).is_header or first.endswith(":")):
            return f"{first.rstrip(': ')}: {'; '.join(rest)}"
        return "; ".join([first, *rest])
    values = []
    for cell, column in cells.items():
        # From the first column, a wide cell is a label such as "Total", not a value of each column.
        covered = headings[column : column + (cell.columns if column else 1)]
        heading = (
            covered[0] if len(covered) == 1 else _heading([", ".join(filter(None, dict.fromkeys(covered)))])
        )
        values.append(f"{heading}: {cell.text}" if heading and heading != cell.text else cell.text)
    return "; ".join(values)


def grid(rows: list[list[Cell]]) -> list[list[Cell]]:
    """Rows in which a merged cell stands at every place that it covers."""
    placed_rows = []
    hanging: dict[int, tuple[Cell, int]] = {}
    for cells in filter(None, rows):
        placed = {column: cell for column, (cell, _) in hanging.items()}
        hanging = {column: (cell, left - 1) for column, (cell, left) in hanging.items() if left > 1}
        column = 0
        for cell in cells:
            for _ in range(cell.columns):
                while column in placed:
                    column += 1
                placed[column] = cell
                if cell.rows > 1:
                    hanging[column] = (cell, cell.rows - 1)
        placed_rows.append([placed.get(column) or BLANK for column in range(max(placed) + 1)])
    return placed_rows
