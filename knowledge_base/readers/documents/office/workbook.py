"""Excel workbooks since 2007.

openpyxl gives each cell's value. Its parser is fed row by row, since its `load_workbook` gives a formula or
its result but never both, and refuses a whole file for a flaw in a chart or a fill.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from typing import Any

from lxml import etree
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.reader.strings import read_rich_text
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.datetime import to_excel
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser

from knowledge_base.articles import Article
from knowledge_base.readers.documents.office.marks import Look, resolve, shift_of
from knowledge_base.readers.documents.office.number_formats import BUILT_IN
from knowledge_base.readers.documents.office.package import Element, Package, attribute, local
from knowledge_base.readers.documents.office.worksheets import (
    Place,
    Worksheet,
    is_total,
    number_cell,
    text_cell,
    workbook_article,
)
from knowledge_base.readers.notes import anchored
from knowledge_base.readers.tables import Cell

_WORKBOOK = "xl/workbook.xml"
_STRICT = b"http://purl.oclc.org/ooxml/spreadsheetml/main"
_USUAL = b"http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_YES = ("1", "true")
_LAST_COLUMN = 16_384


@dataclass(frozen=True)
class _Style:
    code: str = ""
    is_bold: bool = False
    is_struck: bool = False


def read(package: Package) -> Article:
    return workbook_article(_Workbook(package).sheets())


class _Workbook:
    def __init__(self, package: Package) -> None:
        self._package, self._root = package, package.peek(_WORKBOOK)
        self._is_from_1904 = attribute(self._root.find("{*}workbookPr"), "date1904") in _YES
        self._is_uncomputed = attribute(self._root.find("{*}calcPr"), "fullCalcOnLoad") in _YES
        names = package.related(_WORKBOOK, "sharedStrings").values()
        self._strings = [
            text for name in names if name in package.parts for text in read_rich_text(self._part(name))
        ]
        self._styles = _styles(package.peek(next(iter(package.related(_WORKBOOK, "styles").values()), "")))

    def sheets(self) -> Iterator[Worksheet]:
        parts = self._package.related(_WORKBOOK, "worksheet")
        for entry in self._root.iterfind("{*}sheets/{*}sheet"):
            if entry.get("state", "visible") == "visible" and (name := parts.get(attribute(entry, "id"))):
                yield self._sheet(
                    Worksheet(entry.get("name", ""), notes=_comments(self._package, name)), name
                )

    def _part(self, name: str) -> io.BytesIO:
        return io.BytesIO(self._package.parts[name].replace(_STRICT, _USUAL, 1))

    def _sheet(self, sheet: Worksheet, name: str) -> Worksheet:
        parts = (name, *self._package.related(name, "table").values())
        # Rows that are only filtered out or folded away are still the sheet's data.
        is_filtered = any(b"filterColumn" in self._package.parts.get(part, b"") for part in parts)
        parser = WorkSheetParser(None, self._strings, data_only=True, rich_text=True)
        hidden: set[int] = set()
        formulas: dict[Place, str] = {}
        tags = ("{*}col", "{*}row", "{*}mergeCell")
        for _, element in etree.iterparse(
            self._part(name), tag=tags, resolve_entities=False, remove_comments=True
        ):
            is_hidden = element.get("hidden") in _YES and element.get("outlineLevel", "0") == "0"
            if local(element) == "mergeCell":
                left, top, right, bottom = range_boundaries(element.get("ref"))
                sheet.merges += [((top, left), (bottom, right))] * bool(top and left)
            elif local(element) == "col" and is_hidden:
                hidden.update(range(int(element.get("min")), min(int(element.get("max")), _LAST_COLUMN) + 1))
            elif local(element) == "row":
                row, cells = parser.parse_row(element)
                parser.row_dimensions.clear()
                for source, parsed in zip(element, cells, strict=True):
                    place, style = (
                        (row, parsed["column"]),
                        self._styles.get(parsed["style_id"] or 0, _Style()),
                    )
                    has_formula = source.find("{*}f") is not None
                    formula = _formula(parser, source) if has_formula else ""
                    if (parsed["value"] is None and not formula) or place[1] in hidden:
                        continue
                    if style.is_struck or (is_hidden and not is_filtered):
                        sheet.withheld.add(row)
                    elif parsed["value"] is None and source.get("t") != "str":
                        sheet.put(place, _uncomputed(formula, place))
                    elif parsed["value"] is not None:
                        cell = self._cell(parsed["value"], parsed["data_type"], style)
                        sheet.put(
                            place, replace(cell, is_total=is_total(formula, place)) if formula else cell
                        )
                        formulas |= {place: formula} if formula else {}
                    if formula and parsed["value"]:
                        self._is_uncomputed = False
                if is_hidden and not is_filtered:
                    sheet.notes.pop(row, None)
            element.clear()
        # XlsxWriter stores 0 for every formula, and asks whoever opens the file to compute them.
        for place, formula in formulas.items() if self._is_uncomputed else ():
            sheet.put(place, _uncomputed(formula, place))
        return sheet

    def _cell(self, value: Any, data_type: str, style: _Style) -> Cell:
        if isinstance(value, bool):
            return Cell(str(value).upper(), is_bold=style.is_bold)
        if isinstance(value, date | time | timedelta):
            return number_cell(to_excel(value), style.code or BUILT_IN[14], False, style.is_bold)
        if isinstance(value, int | float):
            return number_cell(value, style.code, self._is_from_1904, style.is_bold)
        if data_type == "e":
            return Cell(str(value), is_unknown=True)
        runs = value if isinstance(value, CellRichText) else [value]
        return text_cell("".join(map(_run_text, runs)), style.is_bold)


def _formula(parser: Any, cell: Element) -> str:
    """A shared formula is written out for its own cell, and an array's comes wrapped."""
    formula = parser.parse_formula(cell)
    return formula if isinstance(formula, str) else str(getattr(formula, "text", "="))


def _uncomputed(formula: str, place: Place) -> Cell:
    return replace(text_cell(formula), is_total=is_total(formula, place), is_unknown=True)


def _run_text(run: Any) -> str:
    if not isinstance(run, TextBlock):
        return str(unescape(run))
    font = run.font
    return Look(shift_of(font.vertAlign or ""), font.rFont or "", is_struck=bool(font.strike)).apply(
        unescape(run.text)
    )


def _styles(root: Element) -> dict[int, _Style]:
    def has(font: Element, name: str) -> bool:
        return (found := font.find(f"{{*}}{name}")) is not None and found.get("val", "1") in _YES

    codes = {str(number): code for number, code in BUILT_IN.items()} | {
        entry.get("numFmtId"): entry.get("formatCode", "") for entry in root.iterfind("{*}numFmts/{*}numFmt")
    }
    fonts = {
        str(at): (has(font, "b"), has(font, "strike"))
        for at, font in enumerate(root.iterfind("{*}fonts/{*}font"))
    }
    return {
        at: _Style(codes.get(style.get("numFmtId"), ""), *fonts.get(style.get("fontId"), ()))
        for at, style in enumerate(root.iterfind("{*}cellXfs/{*}xf"))
    }


def _comments(package: Package, sheet: str) -> dict[int, str]:
    """By row. A threaded comment is repeated as an old one, beneath a notice for old versions of Excel."""
    texts: dict[str, str] = {}
    for kind in ("comments", "threadedComment"):
        found: dict[str, list[str]] = {}
        for name in package.related(sheet, kind).values():
            for comment in package.peek(name).iter("{*}comment", "{*}threadedComment"):
                found.setdefault(comment.get("ref", ""), []).append("".join(comment.itertext()))
        texts |= {cell: " ".join(thread) for cell, thread in found.items()}
    rows: dict[int, str] = {}
    for cell, text in texts.items():
        if (row := re.search(r"\d{1,7}", cell)) and (note := anchored(resolve(text), f"Comment on {cell}")):
            rows[int(row[0])] = rows.get(int(row[0]), "") + note
    return rows
