"""Tables as lines that each make sense alone."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from knowledge_base.readers.text import tidy

_MAX_SPAN = 100
_MAX_HEADING_CHARACTERS = 80
_JOINS_NEXT = tuple(",;:(-–—/&、")
_JOINS_PREVIOUS = ("(", ")", ",", "（", "–", "and ")


@dataclass(frozen=True, eq=False)
class Cell:
    text: str
    is_header: bool = False
    rows: int = 1
    columns: int = 1


def span(attribute: str | None) -> int:
    digits = re.match(r"\s*([0-9]{1,6})", attribute or "")
    return min(max(int(digits[1]), 1), _MAX_SPAN) if digits else 1


def one_line(lines: Iterable[str]) -> str:
    """The lines of one cell or infobox value, joined as a list."""
    joined = ""
    for line in lines:
        if line := tidy(line).strip("•· "):
            is_continued = joined.endswith(_JOINS_NEXT) or line.startswith(_JOINS_PREVIOUS)
            joined += (" " if is_continued else ", ") + line if joined else line
    return joined


def table_lines(rows: list[list[Cell]], caption: str = "") -> list[str]:
    """A line for each row, in which every value follows its column's heading."""
    lines = [caption]
    headings: list[list[str]] = []
    unused: list[str] = []  # header rows that no data has followed yet
    grid = _grid(rows)
    for row in grid:
        cells = list(dict.fromkeys(cell for cell in row if cell.text))
        if len(cells) == 1 and (cells[0].columns > 1 or len(row) == 1) and cells[0].columns >= len(row):
            lines.append(cells[0].text)
        elif (
            cells
            and all(cell.is_header for cell in row if cell.text)
            and _is_header_row(row, headings, unused)
        ):
            if not unused:
                headings = []
            headings += [[] for _ in range(len(row) - len(headings))]
            for names, cell in zip(headings, row, strict=False):
                if cell.text and cell.text not in names:
                    names.append(cell.text)
            unused.append("; ".join(cell.text for cell in cells))
        elif cells:
            unused = []
            lines.append(_row_line(row, cells, headings))
    return [line for line in lines + unused if line]


def _is_header_row(row: list[Cell], headings: list[list[str]], unused: list[str]) -> bool:
    """Totals are often set in header cells too, but come after data and hold figures."""
    if headings and not unused and any(cell.text[:1].isdigit() for cell in row):
        return False
    return not all(cell.text == "" or len(cell.text) > _MAX_HEADING_CHARACTERS for cell in row)


def _row_line(row: list[Cell], cells: list[Cell], headings: list[list[str]]) -> str:
    if not headings:
        first, *rest = (cell.text for cell in cells)
        if rest and (cells[0].is_header or first.endswith(":")):
            return f"{first.rstrip(': ')}: {'; '.join(rest)}"
        return "; ".join([first, *rest])
    values = []
    for cell in cells:
        column = row.index(cell)
        heading = " ".join(headings[column]).rstrip(": ") if column < len(headings) else ""
        values.append(f"{heading}: {cell.text}" if heading and heading != cell.text else cell.text)
    return "; ".join(values)


def _grid(rows: list[list[Cell]]) -> list[list[Cell]]:
    """Rows in which a merged cell stands at every place that it covers."""
    grid = []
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
        grid.append([placed.get(column) or Cell("") for column in range(max(placed) + 1)])
    return grid
