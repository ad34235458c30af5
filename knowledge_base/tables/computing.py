"""Answers a query over a table's cells: rightly, or with a refusal that names the cause."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from knowledge_base.tables.filters import Miss, group_key, passing, unknown_figure
from knowledge_base.tables.model import Column, Table
from knowledge_base.tables.numbers import in_figures, is_currency, on_the_clock
from knowledge_base.tables.query import PERIODS, USAGE, Query, Refusal

_MOST_NAMED_ROWS = 3


@dataclass(frozen=True)
class Figure:
    group: str  # empty where the query has no groups
    value: Decimal | str  # hours for a duration, and ISO for a date
    unit: str
    shown: str  # the value with its unit
    rows: list[int]  # from which it comes

    @property
    def written(self) -> str:
        """As a person would: £1,093.50 for 1093.5 £."""
        if isinstance(self.value, str) or not is_currency(self.unit):
            return self.shown
        size = abs(self.value)
        digits = (
            f"{size:,.0f}"
            if size == int(size)
            else f"{size:,.2f}"
            if size >= 1
            else in_figures(size).ljust(4, "0")
        )
        sign = "-" * (self.value < 0)
        return f"{sign}{digits} {self.unit}" if self.unit[-1].isalpha() else f"{sign}{self.unit}{digits}"


@dataclass(frozen=True)
class Outcome:
    figures: list[Figure]  # the largest first, or in order of time; none where no row has a figure
    rows: list[int]  # that passed the conditions
    left_out: dict[int, str]  # with the reason for each

    @property
    def behind(self) -> list[int]:
        """The rows that gave the figures."""
        return sorted(row for figure in self.figures for row in figure.rows)


def compute(table: Table, query: Query) -> Outcome:
    """The query is computed for every way in which the table can be read, and they must agree."""
    outcome = _outcome(table, query)
    for doubt in table.doubts:
        if doubt.column is None or doubt.column.name in query.columns:
            try:
                is_same = _gist(_outcome(table.read_as(doubt), query)) == _gist(outcome)
            except Refusal:
                is_same = False
            if not is_same:
                raise Refusal(doubt.cause)
    return outcome


def remarks(table: Table, outcome: Outcome) -> list[str]:
    """What was left out, in sentences."""
    by_reason: dict[str, list[int]] = defaultdict(list)
    for row, reason in outcome.left_out.items():
        by_reason[reason].append(row)
    said = []
    for reason, rows in by_reason.items():
        numbers = ", ".join(str(row + 1) for row in rows)
        which = (
            f"{len(rows):,} rows" if len(rows) > _MOST_NAMED_ROWS else f"row{'s' * (len(rows) > 1)} {numbers}"
        )
        said.append(f"Left out: {which} ({reason}).")
    return said + table.notes


def _gist(outcome: Outcome) -> Counter[tuple[str, Decimal | str]]:
    return Counter((figure.group, figure.value) for figure in outcome.figures)


def _outcome(table: Table, query: Query) -> Outcome:
    rows, left_out = table.rows, dict(table.asides)
    missed: dict[int, Miss] = {}
    for condition in query.conditions:
        column = table.column(condition.column)
        # A row that fails another condition outright was not left out by this one.
        still, unsure = passing(column, condition, list(missed))
        rows, newly = passing(column, condition, rows)
        missed = {row: missed[row] for row in (*still, *unsure)} | newly
    for row, miss in missed.items():
        if miss.is_doubt:
            raise Refusal(miss.reason)
        left_out[row] = miss.reason
    measured, counted = table.column(query.column) if query.column else None, rows
    if not query.is_counting:
        counted = _with_figures(_measurable(measured, query.verb), rows, left_out)
    elif measured:
        counted = [row for row in rows if measured.texts[row]]
    figures = []
    for group, own in _groups(table, query, counted).items():
        if measured is None or query.is_counting:
            figures.append(Figure(group, Decimal(len(own)), "", str(len(own)), own))
            continue
        by_unit: dict[str, list[int]] = defaultdict(list)
        for row in own:
            by_unit[measured.units[row]].append(row)
        figures += [_figure(query.verb, measured, group, unit, same) for unit, same in by_unit.items()]
    if not (query.by and table.column(query.by).kind == "date"):
        figures.sort(key=lambda figure: figure.value, reverse=query.verb != "min")
        figures.sort(key=lambda figure: figure.unit)
    return Outcome(figures, rows, dict(sorted(left_out.items())))


def _measurable(column: Column | None, verb: str) -> Column:
    if column is None:
        raise Refusal(f"Name a column. {USAGE}")
    if column.kind == "text":
        raise Refusal(
            f"{column.name} holds text, such as “{column.distinct[0][:40]}”. Name a column of figures."
        )
    if column.kind == "date" and verb in ("sum", "mean"):
        raise Refusal(f"{column.name} holds dates, which cannot be added up. Use max, min or count.")
    return column


def _with_figures(column: Column, rows: Sequence[int], left_out: dict[int, str]) -> list[int]:
    """A word such as "tbc" is no figure. But a figure that cannot be read would make the result wrong."""
    unknown, reason = (
        set(column.unknown),
        f"no {'date' if column.kind == 'date' else 'figure'} under {column.name}",
    )
    for row in rows:
        if not column.values[row]:
            if row in unknown:
                raise unknown_figure(column, row)
            if any(map(str.isdigit, text := column.texts[row].partition("[")[0])):
                raise Refusal(
                    f"Row {row + 1} has “{text[:60]}” under {column.name}, which is not one {column.kind}. "
                    f"Mend it, or add: where {column.name} != {text[:60]}"
                )
            left_out[row] = reason
    return [row for row in rows if column.values[row]]


def _groups(table: Table, query: Query, rows: list[int]) -> dict[str, list[int]]:
    if not query.by:
        return {"": rows}
    column, groups = table.column(query.by), defaultdict[str, list[int]](list)
    nameless = f"no {column.name}"
    if column.kind == "date":
        length = PERIODS.get(query.period, 10)
        for row in rows:
            groups[column.values[row][:length] or nameless].append(row)
        return dict(sorted(groups.items()))
    if query.period:
        raise Refusal(f"{column.name} holds no dates, and so has no {query.period}. Write: by {column.name}")
    spellings: dict[str, str] = {}
    names = {text: spellings.setdefault(group_key(text), text) for text in column.distinct}
    for row in rows:
        groups[names.get(column.texts[row], nameless)].append(row)
    return groups


def _figure(verb: str, column: Column, group: str, unit: str, rows: list[int]) -> Figure:
    read = str if column.kind == "date" else Decimal
    if verb in ("max", "min"):
        values: list[Decimal | str] = [read(column.values[row]) for row in rows]
        best = (max if verb == "max" else min)(values)
        holders = [row for row, value in zip(rows, values, strict=True) if value == best]
        if isinstance(best, str):
            return Figure(group, best, "", column.texts[holders[0]], holders)
        return _amount(column, group, best, unit, holders)
    numbers = [Decimal(column.values[row]) for row in _once_each(column, rows)]
    return _amount(
        column, group, sum(numbers, Decimal()) / (len(numbers) if verb == "mean" else 1), unit, rows
    )


def _amount(column: Column, group: str, value: Decimal, unit: str, rows: list[int]) -> Figure:
    if column.kind == "duration":
        hours = value / 3600
        return Figure(group, hours, "hours", f"{in_figures(hours)} hours ({on_the_clock(value)})", rows)
    return Figure(group, value, unit, f"{in_figures(value)} {unit}".rstrip(), rows)


def _once_each(column: Column, rows: list[int]) -> list[int]:
    """A merged cell counts once, and cannot be shared out between its rows."""
    if not column.merged:
        return rows
    sizes, taken = Counter(column.merged.values()), Counter(column.merged.get(row) for row in rows)
    for first, count in taken.items():
        if first is not None and count < sizes[first]:
            raise Refusal(
                f"Rows {first + 1} to {first + sizes[first]} share one {column.name}, "
                f"{column.texts[first]}, and the query takes only some of them. Take them together."
            )
    return [row for row in rows if column.merged.get(row, row) == row]
