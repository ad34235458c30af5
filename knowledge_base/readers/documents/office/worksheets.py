"""What the workbooks of all formats share: cells with their true values, and sheets as an article."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import timedelta
from decimal import Decimal
from functools import lru_cache

from knowledge_base.articles import Article
from knowledge_base.readers.builder import ArticleBuilder
from knowledge_base.readers.documents.limits import check_cells
from knowledge_base.readers.documents.office import date_formats
from knowledge_base.readers.documents.office.marks import resolve
from knowledge_base.readers.documents.office.number_formats import shown_number
from knowledge_base.readers.documents.sheets import sheet_lines
from knowledge_base.readers.tables import BLANK, Cell, drafts_of, one_line

Place = tuple[int, int]  # a row and a column, from 1

_UNNAMED_SHEET = re.compile(r"(?:sheet|tabelle|feuil|feuille|hoja|foglio|blad|лист) ?1", re.IGNORECASE)
_ELSEWHERE = re.compile(r'"[^"]*"|![$\w:]+')  # a text, or cells of another sheet
_REFERENCE = re.compile(r"(?<![\w$])\$?([A-Z]{1,3})\$?(\d{1,7})(?::\$?([A-Z]{1,3})\$?(\d{1,7}))?(?![\w(])")
_TABLES_TOTAL = re.compile(r"=?SUBTOTAL\(\d+,\w*\[[^\[\]@]+\]\)")
_MOST_BLANKS = 20  # for each cell that is filled


@dataclass
class Worksheet:
    name: str
    cells: dict[Place, Cell] = field(default_factory=dict)
    merges: list[tuple[Place, Place]] = field(default_factory=list)  # the first and last place of each
    notes: dict[int, str] = field(default_factory=dict)  # anchored comments, by row
    withheld: set[int] = field(default_factory=set)  # rows with cells that are hidden or struck out

    def put(self, place: Place, cell: Cell) -> None:
        if cell.text:
            self.cells[place] = cell
            check_cells(len(self.cells))


def text_cell(text: str, is_bold: bool = False) -> Cell:
    return Cell(one_line(resolve(text).splitlines()), is_bold=is_bold)


def number_cell(number: float, code: str, is_from_1904: bool, is_bold: bool) -> Cell:
    if not math.isfinite(number):
        return Cell("#NUM!", is_unknown=True)
    is_date, is_time = _is_date_and_time(code)
    if is_date and (moment := date_formats.moment_of(abs(number), is_from_1904)) and (is_time or number >= 0):
        text = "-" * (number < 0) + " ".join(date_formats.shown_date(abs(number), code, is_from_1904).split())
        return Cell(text, is_bold=is_bold, value=timedelta(days=number) if is_time else moment)
    value = Decimal(f"{number:.15g}")  # as many digits as a spreadsheet has
    return Cell(shown_number(value, "" if is_date else code), is_bold=is_bold, value=value)


@lru_cache(1000)
def _is_date_and_time(code: str) -> tuple[bool, bool]:
    return date_formats.is_date_format(code), date_formats.is_time_format(code)


def is_total(formula: str, place: Place) -> bool:
    """Whether it draws on several rows of its own column. A running balance draws on its own row too."""
    row, column = place
    drawn = 0
    for left, top, right, bottom in _REFERENCE.findall(_ELSEWHERE.sub("", formula)):
        if int(top) <= row <= int(bottom or top):
            return False
        if column_number(left) <= column <= column_number(right or left):
            drawn += 2 if right else 1
    return drawn > 1 or bool(_TABLES_TOTAL.fullmatch(formula))


def column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def workbook_article(sheets: Iterable[Worksheet]) -> Article:
    builder = ArticleBuilder(is_wiki=False)
    filled, count = [], 0
    for sheet in sheets:
        check_cells(count := count + len(sheet.cells))
        filled += [sheet] * bool(sheet.cells or sheet.notes)
    for sheet in filled:
        if len(filled) > 1 or not _UNNAMED_SHEET.fullmatch(sheet.name):
            builder.heading(sheet.name, 1)
        lines = sheet_lines(_grid(sheet))
        for draft in drafts_of(lines) if sheet.withheld else ():
            rows = ", ".join(map(str, sorted(sheet.withheld)[:5])) + " and more" * (len(sheet.withheld) > 5)
            draft.note = f"Left out: what is hidden or struck out in the sheet's row {rows}."
        builder.table(lines)
    return builder.article("")


def _grid(sheet: Worksheet) -> list[list[Cell]]:
    """A run of blank rows or columns shrinks to one, so a stray cell far away costs nothing."""
    cells = sheet.cells
    lasts = dict(sorted(cells)) if sheet.notes else {}
    for row, notes in sheet.notes.items():
        cell = cells.get(place := (row, lasts.get(row, 1)), BLANK)
        cells[place] = replace(cell, text=one_line([cell.text + notes]))
    last_row, last_column = (max(place[axis] for place in cells) for axis in (0, 1))
    for (top, left), (bottom, right) in sheet.merges:
        if first := cells.get((top, left)):
            rows, columns = range(top, min(bottom, last_row) + 1), range(left, min(right, last_column) + 1)
            check_cells(len(cells) + len(rows) * len(columns) - 1)
            merged = replace(first, rows=len(rows), columns=len(columns))
            cells |= {(row, column): merged for row in rows for column in columns}
    down = _closed_up({row for row, _ in cells}, sheet.withheld)
    across = _closed_up({column for _, column in cells}, set())
    grid: list[list[Cell]] = [[] for _ in range(max(down.values()) + 1)]
    size = 0
    for (row, column), cell in sorted(cells.items()):
        own = grid[down[row]]
        size += across[column] + 1 - len(own)
        check_cells(size // _MOST_BLANKS)
        own += [*[BLANK] * (across[column] - len(own)), cell]
    return grid


def _closed_up(used: set[int], unseen: set[int]) -> dict[int, int]:
    places: dict[int, int] = {}
    place, before = -1, min(used)
    for number in sorted(used):
        place += 1 + any(between not in unseen for between in range(before + 1, number))
        places[number], before = place, number
    return places
