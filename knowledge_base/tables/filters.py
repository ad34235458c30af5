"""Which rows a condition lets through."""

import operator
import re
from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from knowledge_base.tables.dates import day_of, month_number
from knowledge_base.tables.model import Column
from knowledge_base.tables.numbers import amount_of, seconds_of, without_remark
from knowledge_base.tables.query import BLANK, Condition, Refusal
from knowledge_base.text import UNSPACED, fold

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
    "!=": operator.ne,
}
_PARTS = re.compile(r" ?[,;] ?| [/–-] ")
_QUOTED = re.compile(r"\"(.+)\"|'(.+)'|“(.+)”")
_MOST_COMPARED = 500
_LETTER = rf"[^\W{UNSPACED}]"


class Miss(NamedTuple):
    """Why a row fails a condition that a person might have expected it to pass."""

    reason: str
    is_doubt: bool = False  # it might as well have passed, so the query is refused


def exact_operand(column: Column, text: str) -> str:
    """What to write for the cells that say just this."""
    is_shared = len(column.distinct) <= _MOST_COMPARED and any(
        _is_name_in(other, text) for other in _equal_texts(column, text)[1]
    )
    return f'"{text}"' if is_shared else text


def group_key(text: str) -> str:
    return without_remark(text).casefold() if text.endswith("]") else text.casefold()


def passing(column: Column, condition: Condition, rows: Sequence[int]) -> tuple[list[int], dict[int, Miss]]:
    """The rows that pass, and the near misses."""
    test, operand = condition.test, condition.operand
    if quoted := operand not in column.distinct and _QUOTED.fullmatch(operand):
        operand = quoted[quoted.lastindex or 0]
    texts = column.texts
    if column.unknown and (unknown := set(column.unknown).intersection(rows)):
        raise unknown_figure(column, min(unknown))
    if test != "has" and (passes := _comparison(column, test, operand)):
        unread = [row for row in rows if not column.values[row]]
        kept = [row for row in rows if (passes(row) if column.values[row] else test == "!=")]
        what = "date" if column.kind == "date" else "figure"
        return kept, {} if test == "!=" else dict.fromkeys(unread, Miss(f"no {what} under {column.name}"))
    if test not in ("=", "!=", "has"):
        form = {"text": "Use = or has.", "date": "Write a date as 2031-04-01."}.get(
            column.kind, "Write 1200.5."
        )
        raise Refusal(f"{column.name} cannot be compared with {operand}. {form}")
    if column.kind == "date" and (month := month_number(operand)):
        return [row for row in rows if (column.values[row][5:7] == f"{month:02}") != (test == "!=")], {}
    if test == "has":
        wanted = fold(operand)
        held = {text for text in column.distinct if wanted in fold(text)}
        values = column.values if column.kind == "date" else texts
        return [row for row in rows if texts[row] in held or values[row].startswith(operand)], {}
    equal, near = _equal_texts(column, operand)
    if quoted:
        equal, near = {text for text in equal if fold(text) == fold(operand)}, set()
    if test == "!=":
        return [row for row in rows if texts[row] not in equal], {}
    misses = {text: _miss(column.name, text, operand) for text in near}
    return [row for row in rows if texts[row] in equal], {
        row: misses[texts[row]] for row in rows if texts[row] in near
    }


def _miss(name: str, text: str, operand: str) -> Miss:
    if not _is_name_in(text, operand):
        return Miss(f"{name} has “{operand}” only among other words")
    return Miss(
        f"{name} holds both “{operand}” and “{text[:60]}”. For both, write: {name} has {operand}. "
        f'For the first alone: {name} = "{operand}"',
        is_doubt=True,
    )


def _is_name_in(text: str, operand: str) -> bool:
    """Leeds may well mean "Central Leeds" too, but paid does not mean "not paid"."""
    return any(found[0][0].isupper() for found in re.finditer(re.escape(operand), text, re.IGNORECASE))


def unknown_figure(column: Column, row: int) -> Refusal:
    return Refusal(
        f"Row {row + 1} has no result under {column.name}, only {column.texts[row][:60]}. Open the file in a "
        "spreadsheet program, mend or compute the formula, save it, and refresh the library."
    )


def _equal_texts(column: Column, operand: str) -> tuple[set[str], set[str]]:
    """Leeds is "Leeds", and "4 Mill Lane, Leeds". Only where no cell is that, it is "Leeds Station" too."""
    wanted = fold(operand)
    holding = {text: folded for text in column.distinct if wanted in (folded := fold(text))}
    equal = {
        text
        for text, folded in holding.items()
        if wanted in (folded, without_remark(folded)) or wanted in _PARTS.split(folded)
    }
    if wanted == BLANK:
        return equal | {""}, set()
    word = re.compile(rf"(?<!{_LETTER}){re.escape(wanted)}(?!{_LETTER})")
    near = {text for text, folded in holding.items() if word.search(folded)} - equal
    return (equal, near) if equal else (near, set())


def _comparison(column: Column, test: str, operand: str) -> Callable[[int], bool] | None:
    """None where the operand is no value of the column's kind."""
    compare, values = _COMPARISONS[test], column.values
    if column.kind == "text":
        return None
    # Written as a cell is, it means what that cell does.
    own = values[column.texts.index(operand)] if operand in column.distinct else ""
    if column.kind == "date":
        if not (period := own or _period(operand)):
            return None
        return lambda row: compare(values[row][: len(period)], period)
    amount, unit = amount_of(operand), ""
    if column.kind == "duration":
        bound = seconds_of(operand) or (amount and str(Decimal(amount.value(".")) * 3600))
    else:
        is_typed_plainly = amount and amount.point == operand and not amount.is_ambiguous
        bound = operand if is_typed_plainly else own or (amount and amount.value("."))
        unit = amount.unit if amount and amount.unit in column.units else ""
    if not bound:
        return None
    number = Decimal(bound)
    return lambda row: (
        compare(Decimal(values[row]), number) if not unit or column.units[row] == unit else test == "!="
    )


def _period(operand: str) -> str:
    """A day, a month or a year, as the start of an ISO date."""
    if operand.lower() == "today":
        return date.today().isoformat()
    if re.fullmatch("[0-9]{4}", operand):
        return operand
    if (day := day_of(operand)) and day.is_ambiguous:
        raise Refusal(f"{operand} may have its day or its month first. Write it as YYYY-MM-DD.")
    return day.value("day") if day else ""
