"""Excel workbooks from before 2007. xlrd gives a formula's result, but not the formula."""

import io
from typing import Any

import xlrd

from knowledge_base.articles import Article
from knowledge_base.readers.documents.limits import Damaged, Unreadable
from knowledge_base.readers.documents.office.marks import LOWERED, RAISED, Look
from knowledge_base.readers.documents.office.number_formats import BUILT_IN
from knowledge_base.readers.documents.office.worksheets import (
    Worksheet,
    number_cell,
    text_cell,
    workbook_article,
)
from knowledge_base.readers.notes import anchored
from knowledge_base.readers.tables import Cell

_FIRST_OWN_FORMAT = 59
_CURRENCY_FORMATS = (5, 6, 7, 8, 41, 42, 43, 44)  # which the file spells out for its own region


def read(data: bytes) -> Article:
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        raise Unreadable("it is protected by a password") if "encrypted" in str(error) else Damaged from error
    codes = BUILT_IN | {
        key: entry.format_str
        for key, entry in book.format_map.items()
        if entry.format_str and (key >= _FIRST_OWN_FORMAT or key in _CURRENCY_FORMATS)
    }
    return workbook_article(_sheet(book, sheet, codes) for sheet in book.sheets() if not sheet.visibility)


def _sheet(book: Any, source: Any, codes: dict[int, str]) -> Worksheet:
    sheet = Worksheet(source.name)
    sheet.merges = [
        ((top + 1, left + 1), (bottom, right)) for top, bottom, left, right in source.merged_cells
    ]
    hidden = {column for column, info in source.colinfo_map.items() if info.hidden and not info.outline_level}
    for (row, column), note in source.cell_note_map.items():
        if text := anchored(note.text, f"Comment on {xlrd.cellname(row, column)}"):
            sheet.notes[row + 1] = sheet.notes.get(row + 1, "") + text
    is_filtered = any(
        name.name == "_FilterDatabase" and name.scope == source.number for name in book.name_obj_list
    )
    for row in range(source.nrows):
        info = source.rowinfo_map.get(row)
        if is_hidden := info and info.hidden and not (info.outline_level or is_filtered):
            sheet.notes.pop(row + 1, None)
        for column, cell in enumerate(source.row(row)):
            if cell.value == "" or column in hidden:
                continue
            runs = source.rich_text_runlist_map.get((row, column), [])
            if is_hidden or (book.font_list[book.xf_list[cell.xf_index].font_index].struck_out and not runs):
                sheet.withheld.add(row + 1)
            else:
                sheet.put((row + 1, column + 1), _cell(book, cell, runs, codes))
    return sheet


def _cell(book: Any, cell: Any, runs: list[tuple[int, int]], codes: dict[int, str]) -> Cell:
    style = book.xf_list[cell.xf_index]
    is_bold = book.font_list[style.font_index].weight > 500
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return Cell(xlrd.error_text_from_code.get(cell.value, ""), is_unknown=True)
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return Cell(str(bool(cell.value)).upper(), is_bold=is_bold)
    if cell.ctype != xlrd.XL_CELL_TEXT:
        return number_cell(cell.value, codes.get(style.format_key, ""), bool(book.datemode), is_bold)
    runs = [(0, style.font_index), *runs]
    pieces = []
    for (start, index), (end, _) in zip(runs, [*runs[1:], (len(cell.value), 0)], strict=True):
        font = book.font_list[index]
        shift = {1: RAISED, 2: LOWERED}.get(font.escapement, "")
        pieces.append(Look(shift, font.name, is_struck=bool(font.struck_out)).apply(cell.value[start:end]))
    return text_cell("".join(pieces), is_bold)
