"""The Table action: sums, counts, extremes and filters over every row. Nothing is run as code or as SQL."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from typing import Any

from app.research.actions.calculator import CalculationError, in_figures
from app.research.actions.tables import Column, Row, Table, Value, unit_of
from app.research.dates import first_date
from grammars.actions import Pattern
from grammars.spans import any_of, escape

_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_NAMES = {"sum": "The sum of", "mean": "The mean of", "max": "The highest", "min": "The lowest"}
_FEW_VALUES, _MOST_VALUES, _MOST_COLUMNS, _MOST_GROUPS = 30, 60, 40, 12
_USAGE = "Write it like Table[bills: sum Amount by Month where Paid = no and Amount > 50]."


@dataclass(frozen=True)
class Figure:
    text: str  # ends in " = " and the value
    rows: Sequence[Row]  # from which it comes


@dataclass(frozen=True)
class Answer:
    figures: Sequence[Figure]
    remark: str  # for the user: what was computed, and over how many rows


def query_grammar(tables: Mapping[str, Table], read: str, done: tuple[str, ...] = ()) -> Pattern:
    """Only real columns, and only values that they hold. `read` decides which, where they hold many."""
    forms = []
    for name, table in tables.items():
        columns = {heading: own for heading, own in table.columns.items() if _is_plain(heading)}
        columns = dict(list(columns.items())[:_MOST_COLUMNS])
        if not columns:
            forms.append(f"{escape(name)}: count")
            continue
        verbs = ["count", "list"]
        if numbered := [heading for heading, column in columns.items() if column.has_numbers]:
            verbs.append(f"(sum|mean) {any_of(numbered)}")
        if ordered := [heading for heading, column in columns.items() if column.values]:
            verbs.append(f"(max|min) {any_of(ordered)}")
        test = "|".join(f"{escape(heading)} ({_tests(own, read)})" for heading, own in columns.items())
        by = f"( by {any_of(list(columns))})?"
        forms.append(f"{escape(name)}: ({'|'.join(verbs)}){by}( where ({test})( and ({test})){{0,2}})?")
    return Pattern("|".join(forms), done)


def run_query(query: str, tables: Mapping[str, Table]) -> Answer:
    name = max((name for name in tables if query.startswith(f"{name}: ")), key=len, default="")
    if not name:
        raise CalculationError(f"Begin with one of these tables: {'; '.join(tables)}. {_USAGE}")
    table = tables[name]
    heading = "|".join(map(re.escape, sorted(table.columns, key=len, reverse=True)))
    form = rf"(count|list|(?:{'|'.join(_NAMES)})(?= ))(?: ({heading}))??(?: by ({heading}))?(?: where (.+))?"
    if not (parsed := re.fullmatch(form, query.removeprefix(f"{name}: "))):
        raise CalculationError(f"The columns are: {'; '.join(table.columns)}. {_USAGE}")
    verb, measured, by, where = parsed.groups()
    if verb in _NAMES and not measured:
        raise CalculationError(f"Name a column. {_USAGE}")
    rows = table.rows
    for condition in re.split(rf" and (?=(?:{heading}) (?:[<>!]?=|[<>]|has) )", where) if where else ():
        if not (parts := re.fullmatch(rf"({heading}) ([<>!]?=|[<>]|has) (.+)", condition)):
            raise CalculationError(_USAGE)
        passing = _passing(table.columns[parts[1]], parts[2], parts[3])
        rows = [row for row in rows if row.cells.get(parts[1], "") in passing]
    scope = f"in {name}" + (
        f" where {where.replace(' != ', ' is not ').replace(' = ', ' is ')}" if where else ""
    )
    remark = f"Computed over {len(rows):,} of the {len(table.rows):,} rows: {query}."
    if (verb not in _NAMES and not by) or not rows:
        return Answer([Figure(f"The number of rows {scope} = {len(rows)}", rows)], remark)
    if verb in _NAMES and (
        blank := sum(row.cells.get(measured) not in table.columns[measured].values for row in rows)
    ):
        remark += f" {blank:,} of them have no figure under {measured}."
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(f" for {row.cells.get(by, 'no ' + by)}" if by else "", []).append(row)
    found = [_figure(verb, measured, table, own, f"{group} {scope}") for group, own in groups.items()]
    found.sort(key=lambda pair: pair[0], reverse=verb != "min")
    if len(found) > _MOST_GROUPS:
        remark += f" Only the first {_MOST_GROUPS} of {len(found):,} groups were read."
    return Answer([figure for _, figure in found[:_MOST_GROUPS]], remark)


def _figure(verb: str, measured: str, table: Table, rows: Sequence[Row], scope: str) -> tuple[Value, Figure]:
    if verb not in _NAMES:
        return Fraction(len(rows)), Figure(f"The number of rows{scope} = {len(rows)}", rows)
    values = table.columns[measured].values
    if not (rows := [row for row in rows if row.cells.get(measured) in values]):
        raise CalculationError(f"No row{scope} has a figure under {measured}.")
    texts, label = [row.cells[measured] for row in rows], f"{_NAMES[verb]} {measured}{scope}"
    if len(units := sorted(set(map(unit_of, set(texts))) - {""})) > 1 and table.columns[measured].has_numbers:
        raise CalculationError(
            f"{measured} mixes {' and '.join(units[:4])}. Add: where {measured} has {units[0]}"
        )
    if verb in ("max", "min"):
        best = (max if verb == "max" else min)(texts, key=values.__getitem__)
        holders = [row for row in rows if values[row.cells[measured]] == values[best]]
        return values[best], Figure(f"{label} = {best}", holders)
    numbers = [value for text in texts if isinstance(value := values[text], Fraction)]
    if not numbers:
        raise CalculationError(f"{measured} holds dates, which cannot be added up.")
    total = sum(numbers, Fraction()) / (len(numbers) if verb == "mean" else 1)
    count = f"{len(rows)} row{'s' * (len(rows) > 1)}"
    return total, Figure(f"{label}, over {count} = {in_figures(total)} {''.join(units)}".rstrip(), rows)


def _passing(column: Column, test: str, operand: str) -> set[str]:
    """Those of the column's texts that pass."""
    texts, folded = {"", *column.distinct}, operand.casefold()
    if test == "has":
        return {text for text in texts if folded in text.casefold()}
    value = column.values.get(operand) or _value(operand, column)
    if test in _ORDERS:
        if value is None:
            raise CalculationError(f"That column cannot be compared with {operand}. Use = or has.")
        return {text for text, own in column.values.items() if _ORDERS[test](own, value)}
    equal = {text for text in texts if text.casefold() == folded or (folded, text) == ("blank", "")}
    equal |= {text for text, own in column.values.items() if own == value}
    return equal if test == "=" else texts - equal


def _value(operand: str, column: Column) -> Value | None:
    if column.has_numbers:
        return Fraction(operand) if re.fullmatch(r"-?\d{1,20}(\.\d{1,12})?", operand) else None
    return (date.today() if operand == "today" else first_date(operand)) if column.values else None


def _tests(column: Column, read: str) -> str:
    if column.values:
        operand = (
            r"-?[0-9]{1,15}(\.[0-9]{1,6})?" if column.has_numbers else "[0-9]{4}-[0-9]{2}-[0-9]{2}|today"
        )
        return f"(!?=|[<>]=?) ({operand})|!?= blank|has [^ ;\\[\\]\\x00-\\x1f]{{1,12}}"
    folded, is_few = read.casefold(), len(column.distinct) <= _FEW_VALUES
    named = [text for text in column.distinct if _is_plain(text) and (is_few or text.casefold() in folded)]
    return f"!?= {any_of([*named[:_MOST_VALUES], 'blank'])}|has [^ ;\\[\\]\\x00-\\x1f]{{2,30}}"


def _is_plain(text: str) -> bool:
    return len(text) <= 80 and text.isprintable() and not {"[", "]"} & set(text)
