"""Excel workbooks since 2007."""

import re
from collections.abc import Callable

from knowledge_base.readers.documents.limits import check_cells
from knowledge_base.readers.documents.office.date_formats import BUILT_IN, is_date_format, shown_date
from knowledge_base.readers.documents.office.marks import DATE, END, Look, resolve, shift_of
from knowledge_base.readers.documents.office.package import Element, Package, add, attribute
from knowledge_base.readers.notes import anchored

_WORKBOOK = "xl/workbook.xml"
_FIRST_SPARE_FORMAT = 10_000
_MARKED_DATE = re.compile(rf"(-?){DATE}(\d{{1,6}}):(\d{{1,12}}\.\d{{1,12}}){END}")
# Most sheets have none of these, and need not be parsed twice.
_HAS_RUNS = re.compile(rb"<(?:\w+:)?rPr\b")
_HAS_UNCOMPUTED = re.compile(rb"</(?:\w+:)?f>(?:<(?:\w+:)?v ?/>|<(?:\w+:)?v></|</)")
_HAS_FOLDED_ROWS = re.compile(rb"filterColumn|outlineLevel=")


def mend(package: Package) -> Callable[[str], str]:
    """Returns what turns the marked dates into text."""
    sheets = list(package.related(_WORKBOOK, "worksheet").values())
    check_cells(
        sum(package.parts.get(name, b"").count(end) for name in sheets for end in (b"</c>", b"</x:c>"))
    )
    for name in (*package.related(_WORKBOOK, "sharedStrings").values(), *sheets):
        if _HAS_RUNS.search(package.parts.get(name, b"")):
            for run in package.tree(name).iter("{*}r"):
                if (text := run.find("{*}t")) is not None:
                    text.text = _look(run.find("{*}rPr")).apply(text.text or "")
                    text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    for name in sheets:
        _mend_sheet(package, name)
    codes = _mark_formats(package.tree(next(iter(package.related(_WORKBOOK, "styles").values()), "")))
    is_from_1904 = attribute(package.peek(_WORKBOOK).find("{*}workbookPr"), "date1904") in ("1", "true")

    def shown(mark: re.Match[str]) -> str:
        return mark[1] + shown_date(float(mark[3]), codes.get(int(mark[2]), ""), is_from_1904)

    return lambda text: _MARKED_DATE.sub(shown, text) if DATE in text else text


def lone_sheet(package: Package) -> str:
    sheets = package.peek(_WORKBOOK).iterfind("{*}sheets/{*}sheet")
    names = [sheet.get("name", "") for sheet in sheets if sheet.get("state", "visible") == "visible"]
    return names[0] if len(names) == 1 else ""


def _look(font: Element | None) -> Look:
    if font is None:
        return Look()
    strike = font.find("{*}strike")
    return Look(
        shift_of(attribute(font.find("{*}vertAlign"), "val")),
        attribute(font.find("{*}rFont"), "val"),
        is_struck=strike is not None and strike.get("val") not in ("0", "false"),
    )


def _mark_formats(styles: Element) -> dict[int, str]:
    """Make a date show as its marked number, and a struck cell as nothing. Returns the dates' formats."""
    if (formats := styles.find("{*}numFmts")) is None:
        styles.insert(0, formats := add(styles, "numFmts"))
    codes = BUILT_IN | {entry.get("numFmtId"): entry.get("formatCode", "") for entry in formats}
    struck = {
        str(place) for place, font in enumerate(styles.iterfind("{*}fonts/{*}font")) if _look(font).is_struck
    }
    dates = {}
    for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"), _FIRST_SPARE_FORMAT):
        if style.get("fontId") in struck:
            code = ";;;"
        elif is_date_format(original := codes.get(style.get("numFmtId"), "")):
            dates[number], code = original, f'"{DATE}{number}:"0.000000000"{END}"'
        else:
            continue
        add(formats, "numFmt").attrib.update({"numFmtId": str(number), "formatCode": code})
        style.set("numFmtId", str(number))
    return dates


def _mend_sheet(package: Package, name: str) -> None:
    data = package.parts.get(name, b"")
    if _HAS_UNCOMPUTED.search(data):
        # A script wrote the file and no spreadsheet has computed it. The formula says more than a blank.
        for formula in package.tree(name).findall(".//{*}c/{*}f"):
            cell = formula.getparent()
            if formula.text and not cell.findtext("{*}v") and cell.get("t") != "str":
                _set_text(cell, f"={formula.text}")
    # Rows that are only filtered out or folded away are still the sheet's data.
    tables = [package.parts.get(table, b"") for table in package.related(name, "table").values()]
    if b"hidden=" in data and any(map(_HAS_FOLDED_ROWS.search, (data, *tables))):
        is_filtered = any(b"filterColumn" in part for part in (data, *tables))
        for line in package.tree(name).iter("{*}row", "{*}col"):
            if line.get("outlineLevel", "0") != "0" or (is_filtered and line.get("r")):
                line.attrib.pop("hidden", None)
    if comments := _comments(package, name):
        for row in package.tree(name).iter("{*}row"):
            if notes := comments.get(row.get("r")):
                _set_text(add(row, "c"), notes)


def _comments(package: Package, sheet: str) -> dict[str, str]:
    """By row. A threaded comment is repeated as an old one, beneath a notice for old versions of Excel."""
    texts: dict[str, str] = {}
    for kind in ("comments", "threadedComment"):
        found: dict[str, list[str]] = {}
        for name in package.related(sheet, kind).values():
            for comment in package.peek(name).iter("{*}comment", "{*}threadedComment"):
                found.setdefault(comment.get("ref", ""), []).append("".join(comment.itertext()))
        texts |= {cell: " ".join(thread) for cell, thread in found.items()}
    rows: dict[str, str] = {}
    for cell, text in texts.items():
        row = re.sub(r"\D", "", cell)
        rows[row] = rows.get(row, "") + anchored(resolve(text), f"Comment on {cell}")
    return rows


def _set_text(cell: Element, text: str) -> None:
    cell[:] = []
    cell.set("t", "inlineStr")
    add(cell, "is", "t").text = text
