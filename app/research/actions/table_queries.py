"""The Table action: the queries that a model may write, and their figures in plain words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from app.agent.runs import TableQuery
from app.research.actions.calculator import CalculationError
from app.research.actions.tables import Row, Table
from app.research.terms import stems
from grammars.actions import Pattern
from grammars.spans import any_of, escape
from knowledge_base.tables import computing
from knowledge_base.tables.filters import exact_operand
from knowledge_base.tables.model import Column
from knowledge_base.tables.query import BLANK, Query, Refusal, parse
from knowledge_base.text import words

_FEW_VALUES, _MOST_VALUES, _MOST_COLUMNS, _MOST_GROUPS = 30, 60, 40, 12
_LONGEST_VALUE = 80
_NUMBER = r"-?[0-9]{1,15}(\.[0-9]{1,6})?"
_YEAR = re.compile(r"\b[12]\d{3}\b")


class NoRowError(CalculationError):
    """The table is clear, but nothing in it meets the query."""


@dataclass(frozen=True)
class Figure:
    text: str  # ends in " = " and the value
    rows: Sequence[Row]  # from which it comes


@dataclass(frozen=True)
class Answer:
    figures: Sequence[Figure]
    remark: str  # for the user: what was computed, over how many rows, and what was left out
    query: TableQuery


def query_grammar(tables: Mapping[str, Table], read: str, done: tuple[str, ...] = ()) -> Pattern:
    """Only real columns, and only values that they hold. `read` is the text that may name them."""
    forms = []
    for name, table in tables.items():
        columns = [column for column in table.cells.columns if column.name.isprintable()][:_MOST_COLUMNS]
        if not columns:
            forms.append(f"{escape(name)}: count")
            continue
        verbs = ["count", "list"]
        if addable := [column.name for column in columns if column.is_addable]:
            verbs.append(f"(sum|mean) {any_of(addable)}")
        if ordered := [column.name for column in columns if column.values]:
            verbs.append(f"(max|min) {any_of(ordered)}")
        periods = [
            f"{unit} of {one.name}" for one in columns if one.kind == "date" for unit in ("month", "year")
        ]
        by = f"( by {any_of([*(column.name for column in columns), *periods])})?"
        test = "|".join(f"{escape(column.name)} ({_tests(column, table, read)})" for column in columns)
        forms.append(f"{escape(name)}: ({'|'.join(verbs)}){by}( where ({test})( and ({test})){{0,2}})?")
    return Pattern("|".join(forms), done)


def run_query(query: str, tables: Mapping[str, Table]) -> Answer:
    name = max((name for name in tables if query.startswith(f"{name}: ")), key=len, default="")
    if not name:
        raise CalculationError(f"Begin with one of these tables, and a colon: {'; '.join(tables)}.")
    table, cells = tables[name], tables[name].cells
    try:
        parsed = parse(query.removeprefix(f"{name}: "), cells)
        outcome = computing.compute(cells, parsed)
    except Refusal as refusal:
        raise CalculationError(str(refusal)) from refusal
    # A caption tells the income from the spending.
    is_told = not cells.caption or cells.caption in name or len(cells.caption) > _LONGEST_VALUE
    scope = f"in {name}{'' if is_told else f' ({cells.caption})'}{parsed.scope(cells)}"
    if not outcome.rows or not outcome.figures:
        lacking = f"has a figure under {parsed.column}" if outcome.rows else "was found"
        raise NoRowError(f"No row {scope} {lacking}.")
    remarks = [f"Computed over {len(outcome.rows):,} of the {len(cells.rows):,} rows: {query}."]
    remarks += computing.remarks(cells, outcome)
    if len(outcome.figures) > _MOST_GROUPS:
        remarks.append(f"Only the first {_MOST_GROUPS} of {len(outcome.figures):,} groups were read.")
    figures = [_figure(figure, parsed, table, scope) for figure in outcome.figures[:_MOST_GROUPS]]
    asked = TableQuery(*table.first.article, table.number, str(parsed), parsed.in_words(cells))
    return Answer(figures, " ".join(remarks), asked)


def _figure(figure: computing.Figure, query: Query, table: Table, scope: str) -> Figure:
    rows = list(map(table.row, figure.rows))
    name = figure.group[:_LONGEST_VALUE] if rows[0].sentences else f"row {figure.rows[0] + 1}"
    group = f" for {name}" if figure.group else ""
    count = f", over {len(rows)} row{'s' * (len(rows) > 1)}" if query.verb in ("sum", "mean") else ""
    return Figure(f"{query.subject}{group} {scope}{count} = {figure.shown}", rows)


def _tests(column: Column, table: Table, read: str) -> str:
    """Left free, a model filters by whatever it saw in a row. Only a category need not have been named."""
    own = [word for word in words(read) if len(word) > 1][:_MOST_VALUES]
    tests = [f"!?= {BLANK}", *[f"has {any_of(own)}"] * bool(own)]
    if column.values:
        operand = _dates(column, read) if column.kind == "date" else _NUMBER
        return "|".join([f"(=|[<>]=?) ({operand})", *tests])
    is_a_category = len(column.distinct) <= min(_FEW_VALUES, len(table.cells.rows) - 1)
    texts, named = dict.fromkeys(column.texts[row] for row in table.cells.rows), stems(read)
    fitting = [text for text in texts if _is_plain(text) and (is_a_category or stems(text) <= named)]
    operands = [exact_operand(column, text) for text in fitting[:_MOST_VALUES]]
    return "|".join([*[f"!?= {any_of(operands)}"] * bool(operands), *tests])


def _dates(column: Column, read: str) -> str:
    """A model would fill in the year in which it was trained."""
    years = {value[:4] for value in column.values if value} | set(_YEAR.findall(read))
    return f"{any_of(sorted(years))}(-[0-9]{{2}}){{0,2}}|today" if years else "today"


def _is_plain(text: str) -> bool:
    return 0 < len(text) <= _LONGEST_VALUE and text.isprintable() and not {"[", "]"} & set(text)
