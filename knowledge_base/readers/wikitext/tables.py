"""Wikitext's table syntax, once links and templates are out of the way."""

import html
import re
from collections.abc import Iterator

from knowledge_base.readers.tables import Cell, one_line, span, table_lines
from knowledge_base.readers.wikitext.markup import SOFT_BREAK

_MAX_NESTING = 20
_HEADER_BREAK = re.compile(r"!!|\|\|")
_SPAN = re.compile(r"(row|col)span\s*=\s*[\"']?(\d+)", re.IGNORECASE)
# Attributes whose closing bar was to come from a template.
_ATTRIBUTES = re.compile(
    r"""^(?:\s*(?:style|class|v?align|bgcolor|width|height|(?:row|col)span|scope|data-sort-\w+)\s*=\s*"""
    r"""(?:"[^"]*"?|'[^']*'|\S*))+""",
    re.IGNORECASE,
)

# A cell while it is read: its attributes, whether it is a header, and its lines.
_Draft = tuple[str, bool, list[str]]


def read_table(lines: Iterator[str], depth: int = 0) -> list[str]:
    """Consume lines up to the end of a table whose first line is already read."""
    rows: list[list[_Draft]] = [[]]
    caption = ""
    loose: list[str] = []
    for line in lines:
        line = line.strip(" \t")
        content = rows[-1][-1][2] if rows[-1] else loose
        if line.startswith("|}"):
            break
        if line.lstrip(": ").startswith("{|"):
            loose += read_table(lines, depth + 1) if depth < _MAX_NESTING else []
        elif line.startswith("|-"):
            rows.append([])
        elif line.startswith("|+"):
            caption = html.unescape(one_line(_draft(line[2:], False)[2]))
        elif line.startswith("|"):
            rows[-1] += [_draft(cell, False) for cell in line[1:].split("||")]
        elif line.startswith("!"):
            rows[-1] += [_draft(cell, True) for cell in _HEADER_BREAK.split(line[1:])]
        elif line:
            line = line.lstrip("*#:; ").strip("=")
            content += (line if rows[-1] else html.unescape(line)).split(SOFT_BREAK)
    return table_lines([[_cell(*draft) for draft in row] for row in rows], caption) + loose


def _draft(source: str, is_header: bool) -> _Draft:
    attributes, _, text = source.rpartition("|")
    if "=" in text and (bare := _ATTRIBUTES.match(text)):
        attributes, text = attributes + bare[0], text[bare.end() :]
    return attributes, is_header, text.split(SOFT_BREAK)


def _cell(attributes: str, is_header: bool, lines: list[str]) -> Cell:
    spans = {kind.lower(): span(count) for kind, count in _SPAN.findall(attributes)} if attributes else {}
    text = one_line([" ".join(lines)] if is_header else lines)
    return Cell(html.unescape(text).strip(), is_header, spans.get("row", 1), spans.get("col", 1))
