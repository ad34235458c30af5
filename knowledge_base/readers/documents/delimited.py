"""CSV and TSV files, whatever separates their fields."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from knowledge_base.articles import Article
from knowledge_base.readers.builder import ArticleBuilder
from knowledge_base.readers.documents.limits import MAX_TEXT_BYTES, check_cells
from knowledge_base.readers.documents.plain import text_of
from knowledge_base.readers.documents.sheets import sheet_lines
from knowledge_base.readers.tables import Cell, one_line

# A comma is last because it also stands inside numbers and names, unquoted where it does not separate.
_SEPARATORS = "\t;|,"
_STATED_SEPARATOR = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)  # Excel's convention
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports keep Excel from dropping leading zeros
_SAMPLE_ROWS = 200


def read(data: bytes) -> Article:
    csv.field_size_limit(MAX_TEXT_BYTES)
    text = text_of(data)
    if stated := _STATED_SEPARATOR.match(text):
        text, separator = text[stated.end() :], stated[1]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _regularity(text[:200_000], candidate))
    check_cells(sum(map(len, _records(text, separator))), is_csv=True)
    rows = [[Cell(_value(field)) for field in fields] for fields in _records(text, separator)]
    builder = ArticleBuilder(is_wiki=False)
    builder.table(sheet_lines(rows))
    return builder.article("")


def _records(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def _regularity(text: str, separator: str) -> int:
    """How many rows the separator cuts into the same number of fields. `csv.Sniffer` fails on a title."""
    widths = Counter(len(row) for row in islice(_records(text, separator), _SAMPLE_ROWS) if len(row) > 1)
    return max(widths.values(), default=0)


def _value(field: str) -> str:
    if kept := _KEPT_AS_TEXT.fullmatch(field):
        field = kept[1]
    return one_line(field.split("\n"))
