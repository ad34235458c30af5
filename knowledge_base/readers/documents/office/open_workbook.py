"""OpenDocument spreadsheets, whose cells state both their value and their shown text."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal

from knowledge_base.articles import Article
from knowledge_base.readers.documents.office.opendocument import Styles
from knowledge_base.readers.documents.office.package import Element, Package, attribute, local
from knowledge_base.readers.documents.office.worksheets import (
    Place,
    Worksheet,
    is_total,
    text_cell,
    workbook_article,
)
from knowledge_base.readers.tables import Cell

_MOST_COLUMNS = 16_384
_DURATION = re.compile(r"(-?)P(?:(\d{1,6})D)?T?(?:(\d{1,7})H)?(?:(\d{1,7})M)?(?:(\d{1,9}(?:\.\d+)?)S)?")
_REFERENCE = re.compile(r"\[(\.)?([^\]]*)\]")  # one that begins with a point lies in the same sheet
_SIGNED = re.compile(r"^\D*[-−–(]|[-−–]$")
_SPACES = {"s": " ", "tab": " ", "line-break": "\n"}


def read(package: Package) -> Article:
    """The package must have been through `opendocument.mend`."""
    content = package.tree("content.xml")
    styles = Styles(package.peek("styles.xml").find("{*}styles"), content.find("{*}automatic-styles"))
    tables = content.iterfind("{*}body/{*}spreadsheet/{*}table")
    shown = (table for table in tables if styles.properties("table", table).get("display") != "false")
    return workbook_article(_sheet(table, styles) for table in shown)


def _sheet(table: Element, styles: Styles) -> Worksheet:
    sheet = Worksheet(attribute(table, "name"))
    hidden: list[bool] = []
    for line in table.iter("{*}table-column"):
        hidden += [_is_collapsed(line)] * min(_count(line, "columns-repeated"), _MOST_COLUMNS - len(hidden))
    top = 1
    for line in table.iter("{*}table-row"):
        rows = range(top, top := top + _count(line, "rows-repeated"))
        for column, source in _filled(line):
            look = styles.properties("table-cell", source)
            if any(hidden[column - 1 : column]):
                continue
            if _is_collapsed(line) or look.get("text-line-through-style", "none") != "none":
                sheet.withheld.add(rows[0])
                continue
            cell = _cell(source, (rows[0], column), look.get("font-weight") == "bold")
            for row in rows if cell.text else ():
                sheet.put((row, column), replace(cell))  # the same object twice would be a merged cell
            last = (
                rows[0] + _count(source, "rows-spanned") - 1,
                column + _count(source, "columns-spanned") - 1,
            )
            sheet.merges += [((rows[0], column), last)] * (last != (rows[0], column))
    return sheet


def _filled(row: Element) -> Iterator[tuple[int, Element]]:
    left = 1
    for cell in row:
        columns = range(left, min(left := left + _count(cell, "columns-repeated"), _MOST_COLUMNS + 1))
        if local(cell) == "table-cell" and (
            len(cell) or attribute(cell, "value-type") or attribute(cell, "formula")
        ):
            yield from ((column, cell) for column in columns)


def _cell(source: Element, place: Place, is_bold: bool) -> Cell:
    cell = text_cell("\n".join(map(_text, source.iterfind("{*}p"))), is_bold)
    formula = _REFERENCE.sub(
        lambda found: found[2].replace(".", "") if found[1] else "", attribute(source, "formula")
    )
    value, text = _value(source), cell.text
    is_uncomputed = (
        bool(formula) and value is None and not len(source) and attribute(source, "value-type") != "string"
    )
    is_error = bool(formula) and value is None and text.startswith(("#", "Err:"))
    if is_uncomputed:
        text = formula[formula.find("=") :]
    elif not text:
        text = str(attribute(source, "string-value") if value is None else value).removesuffix(" 00:00:00")
    elif isinstance(value, Decimal) and value < 0 and not _SIGNED.search(text):
        text = f"-{text}"
    return replace(
        cell, text=text, value=value, is_total=is_total(formula, place), is_unknown=is_uncomputed or is_error
    )


def _value(cell: Element) -> Decimal | datetime | timedelta | None:
    if any(value == "error" for name, value in cell.items() if name.endswith("value-type")):
        return None
    with suppress(ValueError):
        if number := attribute(cell, "value"):
            return Decimal(f"{float(number):.15g}") if math.isfinite(float(number)) else None
        if day := attribute(cell, "date-value"):
            return datetime.fromisoformat(day).replace(tzinfo=None)
    if found := _DURATION.fullmatch(attribute(cell, "time-value")):
        days, hours, minutes, seconds = map(float, found.groups("0")[1:])
        return timedelta(days, seconds, minutes=minutes, hours=hours) * (-1 if found[1] else 1)
    return None


def _text(element: Element) -> str:
    inner = (_SPACES.get(local(child), "") + _text(child) + (child.tail or "") for child in element)
    return str(element.text or "") + "".join(inner)


def _is_collapsed(line: Element) -> bool:
    """Rows and columns that are only filtered out or folded away are still the sheet's data."""
    return attribute(line, "visibility") == "collapse" and not local(line.getparent()).endswith("-group")


def _count(element: Element, what: str) -> int:
    count = attribute(element, f"number-{what}")
    return max(int(count), 1) if count.isdecimal() and len(count) < 10 else 1
