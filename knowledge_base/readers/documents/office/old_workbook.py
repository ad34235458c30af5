"""An Excel workbook from before 2007 as a new one, so that its fonts and formats are treated alike."""

import io
import re
from collections.abc import Iterator
from typing import Any
from xml.sax.saxutils import escape, quoteattr

import xlrd

from knowledge_base.readers.documents.limits import Damaged, Unreadable, check_cells
from knowledge_base.readers.documents.office.marks import LOWERED, RAISED, Look
from knowledge_base.readers.documents.office.package import Package
from knowledge_base.readers.notes import anchored

_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_FIRST_OWN_FORMAT = 50
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def as_xlsx(data: bytes) -> bytes:
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        raise Unreadable("it is protected by a password") if "encrypted" in str(error) else Damaged from error
    sheets = [sheet for sheet in book.sheets() if not sheet.visibility]
    check_cells(sum(sheet.row_len(row) for sheet in sheets for row in range(sheet.nrows)))
    parts = {f"xl/{number}.xml": "".join(_sheet(book, sheet)) for number, sheet in enumerate(sheets, 1)}
    names = "".join(
        f'<sheet name={quoteattr(sheet.name)} sheetId="{n}" r:id="{n}"/>' for n, sheet in enumerate(sheets, 1)
    )
    parts["xl/workbook.xml"] = (
        f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><workbookPr date1904="{book.datemode}"/>'
        f"<sheets>{names}</sheets></workbook>"
    )
    kinds = {"styles": "styles"} | {str(number): "worksheet" for number in range(1, len(sheets) + 1)}
    parts["xl/_rels/workbook.xml.rels"] = (
        '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
        + "".join(
            f'<Relationship Id="{k}" Type="{_RELATIONS}/{kind}" Target="{k}.xml"/>'
            for k, kind in kinds.items()
        )
        + "</Relationships>"
    )
    parts["xl/styles.xml"] = _styles(book)
    return Package({name: _NOT_XML.sub("", text).encode() for name, text in parts.items()}).pack()


def _styles(book: Any) -> str:
    formats = "".join(
        f'<numFmt numFmtId="{key}" formatCode={quoteattr(entry.format_str)}/>'
        for key, entry in book.format_map.items()
        if entry.format_str and (key >= _FIRST_OWN_FORMAT or key in (5, 6, 7, 8, 41, 42, 43, 44))
    )
    fonts = "".join("<font><strike/></font>" if font.struck_out else "<font/>" for font in book.font_list)
    styles = "".join(f'<xf numFmtId="{xf.format_key}" fontId="{xf.font_index}"/>' for xf in book.xf_list)
    lists = f"<numFmts>{formats}</numFmts><fonts>{fonts}</fonts><cellXfs>{styles}</cellXfs>"
    return f"<styleSheet {_MAIN}>{lists}</styleSheet>"


def _sheet(book: Any, sheet: Any) -> Iterator[str]:
    hidden = {column for column, info in sheet.colinfo_map.items() if info.hidden and not info.outline_level}
    notes: dict[int, str] = {}
    for (row, column), note in sheet.cell_note_map.items():
        notes[row] = notes.get(row, "") + anchored(note.text, f"Comment on {xlrd.cellname(row, column)}")
    is_filtered = any(
        name.name == "_FilterDatabase" and name.scope == sheet.number for name in book.name_obj_list
    )
    yield f"<worksheet {_MAIN}><sheetData>"
    for row in range(sheet.nrows):
        if (info := sheet.rowinfo_map.get(row)) and info.hidden and not (info.outline_level or is_filtered):
            continue
        yield f'<row r="{row + 1}">'
        for column, cell in enumerate(sheet.row(row)):
            if cell.value != "" and column not in hidden:
                runs = sheet.rich_text_runlist_map.get((row, column), [])
                content = _content(book, cell, runs)
                yield f'<c r="{xlrd.cellname(row, column)}" s="{cell.xf_index}"{content}</c>'
        if row in notes:
            yield f'<c t="inlineStr"><is><t>{escape(notes[row])}</t></is></c>'
        yield "</row>"
    yield "</sheetData><mergeCells>"
    for top, bottom, left, right in sheet.merged_cells:
        yield f'<mergeCell ref="{xlrd.cellname(top, left)}:{xlrd.cellname(bottom - 1, right - 1)}"/>'
    yield "</mergeCells></worksheet>"


def _content(book: Any, cell: Any, runs: list[tuple[int, int]]) -> str:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return f' t="e"><v>{xlrd.error_text_from_code.get(cell.value, "")}</v>'
    if cell.ctype != xlrd.XL_CELL_TEXT:
        return f' t="{"b" if cell.ctype == xlrd.XL_CELL_BOOLEAN else "n"}"><v>{cell.value!r}</v>'
    runs = [(0, book.xf_list[cell.xf_index].font_index), *runs]
    pieces = []
    for (start, index), (end, _) in zip(runs, [*runs[1:], (len(cell.value), 0)], strict=True):
        font = book.font_list[index]
        shift = {1: RAISED, 2: LOWERED}.get(font.escapement, "")
        pieces.append(Look(shift, font.name, is_struck=bool(font.struck_out)).apply(cell.value[start:end]))
    return f' t="inlineStr"><is><t>{escape("".join(pieces))}</t></is>'
