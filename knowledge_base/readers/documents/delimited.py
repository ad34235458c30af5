"""CSV and TSV files, whatever separates their fields."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from knowledge_base.articles import Article
from knowledge_base.readers.builder import ArticleBuilder
from knowledge_base.readers.documents.limits import MAX_TEXT_BYTES, check_cells
from knowledge_base.readers.documents.plain import text_of
from knowledge_base.readers.documents.sheets import sheet_lines
from knowledge_base.readers.tables import BLANK, Cell, drafts_of, one_line

# A comma is last because it also stands inside numbers and names, unquoted where it does not separate.
_SEPARATORS = "\t;|,"
_STATED_SEPARATOR = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)  # Excel's convention
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports keep Excel from dropping leading zeros
_FORMULA = re.compile(r"=(?:[A-Z]{2,12}\(|\$?[A-Z]{1,2}\$?\d)")
_SAMPLE_ROWS = 200


def read(data: bytes) -> Article:
    csv.field_size_limit(MAX_TEXT_BYTES)
    text = text_of(data)
    if stated := _STATED_SEPARATOR.match(text):
        text, separator = text[stated.end() :], stated[1]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _regularity(text[:200_000], candidate))
    rows, count = [], 0
    for fields in _records(text, separator):
        check_cells(count := count + len(fields), is_csv=True)
        rows.append(list(map(_cell, fields)))
    lines = sheet_lines(rows)
    for draft in drafts_of(lines):
        draft.usual_mark = "." if separator == "," else ""
    builder = ArticleBuilder(is_wiki=False)
    builder.table(lines)
    return builder.article("")


def _records(text: str, separator: str) -> Iterator[list[str]]:
    """A quotation mark that opens no field, as in `"Heroes LP`, must not swallow the rows beneath it."""
    lines = io.StringIO(text).readlines()
    start = width = 0
    while start < len(lines):
        rest = (lines[at] for at in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        first = start
        with suppress(csv.Error):
            for fields in reader:
                end = first + reader.line_num
                if end - start > 1 and all(
                    line.count(separator) + 1 == width > 1 for line in lines[start:end]
                ):
                    break
                yield fields
                start, width = end, len(fields)
        if start < len(lines):
            line = lines[start].rstrip("\n")
            is_open = line.count('"') % 2
            yield line.split(separator) if is_open else next(csv.reader([line], delimiter=separator))
            start += 1


def _regularity(text: str, separator: str) -> int:
    """How many rows the separator cuts into the same number of fields. `csv.Sniffer` fails on a title."""
    widths = Counter(len(row) for row in islice(_records(text, separator), _SAMPLE_ROWS) if len(row) > 1)
    return max(widths.values(), default=0)


def _cell(field: str) -> Cell:
    if kept := _KEPT_AS_TEXT.fullmatch(field):
        field = kept[1]
    if not (text := one_line(field.split("\n"))):
        return BLANK
    return Cell(text, is_unknown=text[0] == "=" and bool(_FORMULA.match(text)))
