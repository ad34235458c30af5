"""The query language: `sum Amount by Month where Paid = no and Amount > 50`. It is never run as code."""

import re
from dataclasses import dataclass

from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.tables.model import Table

VERBS = {
    "sum": "The sum of",
    "mean": "The mean of",
    "max": "The highest",
    "min": "The lowest",
    "count": "The number of rows",
    "list": "The number of rows",
}
TESTS = {
    "=": "is",
    "!=": "is not",
    "has": "has",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
}
DATE_TESTS = TESTS | {"<": "is before", "<=": "is on or before", ">": "is after", ">=": "is on or after"}
PERIODS = {"month": 7, "year": 4}  # the length of each in an ISO date
BLANK = "blank"
USAGE = "Write it like: sum Amount by Month where Paid = no and Amount > 50"

_TEST = r"(?: ?([<>!]?=|[<>]) ?| (has) )"


class Refusal(KnowledgeBaseError):
    """The query cannot be answered, or not with certainty."""


class NoSuchColumn(Refusal):
    pass


@dataclass(frozen=True)
class Condition:
    column: str
    test: str
    operand: str


@dataclass(frozen=True)
class Query:
    verb: str = "count"
    column: str = ""
    by: str = ""
    period: str = ""  # by which the dates of `by` are grouped
    conditions: tuple[Condition, ...] = ()

    def __str__(self) -> str:
        tests = " and ".join(f"{one.column} {one.test} {one.operand}" for one in self.conditions)
        parts = (self.verb, self.column, self.by and f"by {self.grouping}", tests and f"where {tests}")
        return " ".join(filter(None, parts))

    @property
    def grouping(self) -> str:
        return f"{self.period} of {self.by}" if self.period else self.by

    @property
    def is_counting(self) -> bool:
        return self.verb in ("count", "list")

    @property
    def columns(self) -> set[str]:
        return {self.column, self.by, *(condition.column for condition in self.conditions)} - {""}

    @property
    def subject(self) -> str:
        if self.is_counting:
            return VERBS[self.verb] + (f" with a value under {self.column}" if self.column else "")
        return f"{VERBS[self.verb]} {self.column}"

    def scope(self, table: Table) -> str:
        """The conditions in plain words, after a space."""
        tests = (
            f"{name} {(DATE_TESTS if table.column(name).kind == 'date' else TESTS)[one.test]} {one.operand}"
            for one in self.conditions
            for name in [one.column]
        )
        return f" where {' and '.join(tests)}" if self.conditions else ""

    def in_words(self, table: Table) -> str:
        return self.subject + (f" for each {self.grouping}" if self.by else "") + self.scope(table)


def parse(text: str, table: Table) -> Query:
    """The table is needed because a heading may hold any word, even "by" or "where"."""
    names = {column.name.lower(): column.name for column in table.columns}
    heading = "|".join(map(re.escape, sorted(names.values(), key=len, reverse=True)))
    text = " ".join(text.split())
    if text.partition(" ")[0].lower() not in VERBS:
        raise Refusal(f"A query begins with {', '.join(VERBS)}. {USAGE}")
    unknown = NoSuchColumn(f"The columns are: {'; '.join(names.values())}. {USAGE}")
    by = rf"(?: by (?:({'|'.join(PERIODS)}) of )??({heading}))?"
    if not (found := re.fullmatch(rf"(\w+)(?: ({heading}))??{by}(?: where (.+))?", text, re.IGNORECASE)):
        raise unknown

    def name(typed: str) -> str:
        if typed and typed.lower() not in names:
            raise unknown
        return names.get(typed.lower(), "")

    verb, column, period, group, where = found.groups("")
    conditions = []
    # Any "and" before a test parts two conditions, so that a misspelt column is not taken for a value.
    joint = rf" and (?=(?:{heading}){_TEST}|(?:(?! and ).)+ (?:[<>!]?=|[<>]) )"
    while where:
        if not (start := re.match(rf"({heading}){_TEST}(?=.)", where, re.IGNORECASE)):
            raise unknown
        end = re.compile(joint, re.IGNORECASE).search(where, start.end())
        operand, where = (
            (where[start.end() : end.start()], where[end.end() :]) if end else (where[start.end() :], "")
        )
        conditions.append(Condition(name(start[1]), start[2] or "has", operand))
    return Query(verb.lower(), name(column), name(group), period.lower(), tuple(conditions))
