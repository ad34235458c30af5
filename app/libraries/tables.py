"""A document's tables, and a query put to each of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import TYPE_CHECKING

from app.errors import FootnoteError
from app.remedies import quoted
from knowledge_base.tables.computing import Outcome, compute
from knowledge_base.tables.model import Table
from knowledge_base.tables.query import NoSuchColumn, Query, Refusal, parse

if TYPE_CHECKING:
    from knowledge_base.collection import Collection


@dataclass(frozen=True)
class Computed:
    name: str
    table: Table
    query: Query
    outcome: Outcome


def document_tables(collection: "Collection", typed: str) -> tuple[str, tuple[Table, ...]]:
    """With the document's title, for which a file's name will do."""
    path = PurePath(typed)
    # In a folder, namesakes such as bills.csv and bills.xlsx are told apart by a qualifier.
    guesses = (typed, f"{path.stem} ({path.suffix[1:]})", f"{path.stem} ({path.name})", path.stem)
    if not (found := next(filter(None, map(collection.locate, guesses)), None)):
        similar = "; ".join(collection.meanings(path.stem) or collection.suggest(typed))
        remedy = (
            f"Did you mean: {similar}?" if similar else "`footnote library documents NAME` lists the titles."
        )
        raise FootnoteError(f"There is no document titled “{typed[:200]}”. {remedy}")
    title, library = found
    if not (tables := collection.tables(title, library)):
        raise FootnoteError(
            f"No table is stored for “{title}”. If it has one and an earlier Footnote read it, "
            f"run `footnote library refresh {quoted(library)}`, or add its file again."
        )
    return title, tables


def table_names(title: str, tables: Sequence[Table]) -> list[str]:
    names = [table.caption[:80] or title for table in tables]
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} ({at})" for at, name in enumerate(names, 1)]


def compute_each(tables: Mapping[str, Table], text: str) -> list[Computed]:
    """Over each table that has the query's columns, or the one that the query names before a colon."""
    if named := [name for name in tables if text.startswith(f"{name}: ")]:
        name = max(named, key=len)
        tables, text = {name: tables[name]}, text.removeprefix(f"{name}: ")
    found, lacking = [], []
    for name, table in tables.items():
        try:
            query = parse(text, table)
            found.append(Computed(name, table, query, compute(table, query)))
        except NoSuchColumn as error:
            lacking.append(error)
        except Refusal as error:
            if len(tables) == 1:
                raise
            raise Refusal(f"In {name}: {error} To ask one table, begin with its name and a colon.") from error
    if len(lacking) == len(tables) > 1:
        raise NoSuchColumn("No table has those columns. Leave out the query to see which they have.")
    if not found:
        raise lacking[0]
    return found
