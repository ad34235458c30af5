"""Puts a query to a file, without a library."""

from knowledge_base.tables.computing import compute
from knowledge_base.tables.query import parse
from tests.knowledge_base.readers.office_samples import article_of


def table_of(folder, content, name="a.csv"):
    [table] = article_of(folder, name, content).tables
    return table


def outcome_of(table, query):
    return compute(table, parse(query, table))


def shown(table, query):
    return [f"{one.group}: {one.shown}".removeprefix(": ") for one in outcome_of(table, query).figures]


def amounts(*texts, separator=";"):
    return "\n".join(
        [
            f"Item{separator}Amount",
            *(f"item {chr(97 + at)}{separator}{text}" for at, text in enumerate(texts)),
        ]
    )
