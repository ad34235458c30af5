"""A query's figures, or the rows behind them, as CSV that a spreadsheet opens without running anything."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from knowledge_base.tables.computing import Figure
from knowledge_base.tables.model import Column, Table
from knowledge_base.tables.numbers import on_the_clock
from knowledge_base.tables.query import Query

# A spreadsheet would run the first kind as a formula, and take the zeros off the second.
_NOT_TAKEN_AS_TEXT = re.compile(r"\s*[-=+@＝＋－＠]|0\d+$|\d{16,}$")


def figures_csv(query: Query, figures: Sequence[Figure]) -> bytes:
    header = [_text(query.grouping), _text(query.subject), "Unit", "Rows"]
    rows = ([_text(one.group), _value(one.value), _text(one.unit), str(len(one.rows))] for one in figures)
    return _written([header, *rows])


def rows_csv(table: Table, rows: Sequence[int]) -> bytes:
    """With true values in place of shown ones, and so with each unit in a column of its own."""
    columns: list[list[str]] = []
    for column in table.columns:
        columns.append([_text(column.name), *(_cell(column, row) for row in rows)])
        if any(column.units):
            columns.append([_text(f"{column.name} unit"), *(_text(column.units[row]) for row in rows)])
    return _written(zip(*columns, strict=True))


def _cell(column: Column, row: int) -> str:
    if not (column.values and column.values[row]):
        return _text(column.texts[row])
    if column.merged.get(row, row) != row:
        return ""
    if column.kind == "duration":
        return on_the_clock(Decimal(column.values[row]))
    return column.values[row]


def _value(value: Decimal | str) -> str:
    return value if isinstance(value, str) else f"{value.normalize():f}"


def _text(text: str) -> str:
    return f"'{text}" if _NOT_TAKEN_AS_TEXT.match(text) else text


def _written(rows: Iterable[Sequence[str]]) -> bytes:
    """Every cell is quoted, as some regions part cells at semicolons. Excel needs the encoding's mark."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue().encode("utf-8-sig")
