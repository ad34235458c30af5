"""A table as a library keeps it: column by column, with each cell's shown text, true value and unit."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

Kind = Literal["text", "number", "duration", "date"]


@dataclass(frozen=True)
class Column:
    name: str
    texts: list[str]  # one for each row, like the values and units, of which a column of text has none
    kind: Kind = "text"
    values: list[str] = field(default_factory=list)  # a decimal, seconds or an ISO date; else empty
    units: list[str] = field(default_factory=list)
    merged: dict[int, int] = field(default_factory=dict)  # for a row, the first that shares its figure
    unknown: list[int] = field(default_factory=list)  # rows whose formula has no result

    @property
    def is_addable(self) -> bool:
        return self.kind in ("number", "duration")

    @cached_property
    def distinct(self) -> list[str]:
        return list(filter(None, dict.fromkeys(self.texts)))


@dataclass(frozen=True)
class Doubt:
    """Another way to read the table. A query whose result depends on it is refused."""

    cause: str  # with the remedy
    column: Column | None = None  # in place of its namesake
    rows: list[int] = field(default_factory=list)  # that would be set aside


@dataclass(frozen=True)
class Table:
    caption: str
    columns: list[Column]
    lines: list[int]  # for each row, its place among the article's lines that are not blank
    asides: dict[int, str] = field(default_factory=dict)  # rows that are no data, and what they are
    doubts: list[Doubt] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what every result should say

    @cached_property
    def rows(self) -> list[int]:
        """Those that hold data."""
        return [row for row in range(len(self.lines)) if row not in self.asides]

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

    def row_text(self, row: int) -> str:
        return "; ".join(dict.fromkeys(filter(None, (column.texts[row] for column in self.columns))))

    def read_as(self, doubt: Doubt) -> "Table":
        other = doubt.column
        columns = [other if other and other.name == column.name else column for column in self.columns]
        return replace(self, columns=columns, asides=self.asides | dict.fromkeys(doubt.rows, ""), doubts=[])
