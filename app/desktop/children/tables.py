"""Queries for the table view. They run in the reading process, and need no model."""

from dataclasses import dataclass, replace
from pathlib import Path

from app.desktop.children import reading
from app.errors import FootnoteError
from knowledge_base.tables.computing import Outcome, compute, remarks
from knowledge_base.tables.model import Table
from knowledge_base.tables.query import NoSuchColumn, Query, Refusal, parse


@dataclass(frozen=True)
class Wanted:
    title: str
    library: str
    number: int  # which of the document's tables
    query: Query | str = ""  # none shows the whole table


@dataclass(frozen=True)
class Worked:
    """The table comes along each time, since a refresh may have changed it."""

    table: Table
    query: Query | None
    outcome: Outcome | None = None
    remarks: tuple[str, ...] = ()
    refusal: str = ""


def work(wanted: Wanted) -> Worked:
    tables = reading.tables_of(wanted.title, wanted.library)
    if wanted.number >= len(tables):
        raise FootnoteError(f"“{wanted.title}” no longer has that table. Open the document again.")
    table = tables[wanted.number]
    worked = Worked(replace(table, doubts=[]), None)
    if not wanted.query:
        return worked
    try:
        query = parse(wanted.query, table) if isinstance(wanted.query, str) else wanted.query
        if not query.columns <= {column.name for column in table.columns}:
            raise NoSuchColumn("The table no longer has those columns.")
        worked = replace(worked, query=query)
        outcome = compute(table, query)
    except Refusal as refusal:
        return replace(worked, refusal=str(refusal))
    return replace(worked, outcome=outcome, remarks=tuple(remarks(table, outcome)))


def save_csv(wanted: Wanted, path: Path, of_figures: bool) -> None:
    from app.export import write_export
    from app.export.table_csv import figures_csv, rows_csv

    worked = work(wanted)
    if worked.refusal:
        raise FootnoteError(worked.refusal)
    if of_figures and worked.query and worked.outcome:
        write_export(path, figures_csv(worked.query, worked.outcome.figures))
    else:
        write_export(
            path, rows_csv(worked.table, worked.outcome.behind if worked.outcome else worked.table.rows)
        )
