"""Reads a table of questions or claims, as spreadsheets save it and people type it."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from app.errors import FootnoteError

_HEADINGS = {
    "question": ("questions", "query", "prompt", "q"),
    "answer": ("answers", "expectedanswer", "expected", "correctanswer", "goldanswer", "groundtruth", "a"),
    "claim": ("claims", "statement"),
    "label": ("labels", "verdict"),
    "aliases": ("alias", "otheranswers"),
    "sources": ("titles", "articles"),
    "type": ("category", "group"),
    "level": ("difficulty",),
    "id": (),
    "request": ("requests",),
    "expect": ("facts",),
    "reject": (),
    "short": ("headline",),
    "max_words": ("maxwords",),
    "kind": (),
    "library": (),
    "document": (),
    "earlier": (),
}
_COLUMNS = {heading: name for name, others in _HEADINGS.items() for heading in (name, *others)}
_LISTS = ("answer", "aliases", "sources")
_MOST_LINES_ABOVE_HEADER = 30


def read_table(text: str, name: str, needed: tuple[str, str]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row under the header, with where it stands. Other columns are ignored."""
    if needed[1] not in _HEADINGS:
        raise FootnoteError(f"{name} is not JSON. Give a file in HotpotQA's layout, with `{needed[1]}`.")
    lines = io.StringIO(text.replace("\x1a", ""), newline=None).readlines()
    if not (found := _find_header(lines, needed)):
        raise FootnoteError(
            f"{name} has no header with the columns `{needed[0]}` and `{needed[1]}`. "
            "Give a CSV file that has one, or the data set's own JSON."
        )
    start, delimiter, header = found
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            where, cells = f"line {start + reader.line_num}", [cell.strip() for cell in cells]
            is_comment = len(cells) == 1 and cells[0].startswith(("#", "```"))
            if not any(cells) or is_comment or list(map(_column, cells)) == header:
                continue
            if any(cells[len(header) :]):
                raise FootnoteError(
                    f"{name}, {where}, has more cells than the header. "
                    f"Put double quotes around text that holds {delimiter!r}."
                )
            row = {column: cell for column, cell in zip(header, cells, strict=False) if column and cell}
            yield (
                where,
                {key: re.split(r"\s*\|\s*", cell) if key in _LISTS else cell for key, cell in row.items()},
            )
    except csv.Error as error:
        raise FootnoteError(
            f"{name} has a stray or unclosed double quote, at or above line {start + reader.line_num}. "
            "Put the whole cell in double quotes, and double those inside it."
        ) from error


def _find_header(lines: list[str], needed: tuple[str, str]) -> tuple[int, str, list[str]] | None:
    """The number of lines up to and with the header, its delimiter, and its columns."""
    for number, line in enumerate(islice(lines, _MOST_LINES_ABOVE_HEADER), 1):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
            if set(needed) <= set(header := list(map(_column, cells))):
                return number, delimiter, header
    return None


def _column(heading: str) -> str:
    return _COLUMNS.get(re.sub(r"[\W_]", "", heading.casefold()), "")
