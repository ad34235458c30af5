"""Word documents: headings, paragraphs, tables, text boxes and notes, with tracked changes accepted."""

import re
from collections.abc import Iterator
from contextlib import closing
from xml.etree.ElementTree import Element, fromstring

from knowledge_base.articles import Article
from knowledge_base.readers.builder import ArticleBuilder
from knowledge_base.readers.documents.limits import Archive
from knowledge_base.readers.formulas import superscript
from knowledge_base.readers.tables import Cell, one_line, span, table_lines

# Fallback repeats a text box for older versions of Word.
_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rt"}
_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def read(data: bytes) -> Article:
    builder = ArticleBuilder(is_wiki=False)
    with closing(Archive(data)) as archive:
        # Word for the web names it document2.xml.
        names = sorted(name for name in archive.names if re.fullmatch(r"word/document\d*\.xml", name))
        body = fromstring(archive.read(names[0] if names else "word/document.xml"))
        levels = _heading_levels(archive)
        for block in _find(body, "p", "tbl"):
            if _name(block) == "tbl":
                builder.table(_table(block))
            elif level := _outline_level(block) or levels.get(_setting(block, "pPr/{*}pStyle")):
                builder.heading(_text(block), level)
            else:
                for line in _text(block).split("\n"):
                    builder.line(line)
        for kind in ("footnotes", "endnotes"):
            if f"word/{kind}.xml" in archive.names:
                notes = [_text(note) for note in fromstring(archive.read(f"word/{kind}.xml"))]
                if any(map(str.strip, notes)):
                    builder.heading(kind.title(), 0)
                    builder.table(notes)
    return builder.article("")


def _heading_levels(archive: Archive) -> dict[str, int]:
    """A style's id is translated, but its name is always English."""
    levels = {f"Heading{level}": level for level in range(1, 10)}
    if "word/styles.xml" in archive.names:
        for style in fromstring(archive.read("word/styles.xml")).iterfind("{*}style"):
            named = re.fullmatch(r"heading (\d)", _setting(style, "name").lower())
            if level := int(named[1]) if named else _outline_level(style):
                levels[_attribute(style, "styleId")] = level
    return levels


def _outline_level(element: Element) -> int:
    level = _setting(element, "pPr/{*}outlineLvl")
    return int(level) + 1 if re.fullmatch("[0-8]", level) else 0


def _table(table: Element) -> list[str]:
    rows = [list(_find(row, "tc")) for row in _find(table, "tr")]
    # Few documents mark their header row. Two columns are as likely to be labels and values.
    has_header = len(rows) > 1 and (
        len(rows[0]) > 2
        or any(table.find(f"{{*}}tr[1]//{{*}}{mark}") is not None for mark in ("tblHeader", "b"))
    )
    grid: list[list[Cell]] = []
    above: dict[int, str] = {}
    for number, row in enumerate(rows):
        grid.append([])
        column = 0
        for cell in row:
            text = one_line(_text(cell).split("\n"))
            if not text and cell.find("{*}tcPr/{*}vMerge") is not None:
                text = above.get(column, "")
            is_header = number == 0 if has_header else column == 0 and len(row) == 2
            grid[-1].append(Cell(text, is_header, columns=span(_setting(cell, "tcPr/{*}gridSpan"))))
            above[column] = text
            column += grid[-1][-1].columns
    return table_lines(grid)


def _text(element: Element) -> str:
    pieces = []
    for child in element:
        name = _name(child)
        if name == "t":
            pieces.append(child.text or "")
        elif name == "p":
            pieces.append(f"\n{_text(child)}\n")
        elif name == "r" and _setting(child, "rPr/{*}vertAlign") == "superscript":
            pieces.append(superscript(_text(child)))
        elif name not in _UNSEEN:
            pieces.append(_CHARACTERS.get(name) or _text(child))
    return "".join(pieces)


def _find(parent: Element, *names: str) -> Iterator[Element]:
    """The outermost elements with these names, inside whatever wraps them."""
    for child in parent:
        if _name(child) in names:
            yield child
        elif _name(child) not in _UNSEEN:
            yield from _find(child, *names)


def _setting(element: Element, path: str) -> str:
    found = element.find(f"{{*}}{path}")
    return "" if found is None else _attribute(found, "val")


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), "")


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
