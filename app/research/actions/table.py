"""The Table action: a query over every row of a table, of which the model has seen only a few."""

from collections import Counter
from collections.abc import Iterable, Sequence

from app.research.actions.table_queries import query_grammar, run_query
from app.research.actions.tables import Table
from app.research.evidence import Calculation, Evidence, inert
from app.research.excerpts import Excerpt
from app.research.shelf import Shelf
from grammars.actions import Action

_MOST_TABLES, _MOST_ROWS_CITED = 3, 10
_SHORT_TABLE, _SAMPLE_ROWS = 12, 3


def with_few_rows(shelf: Shelf, excerpts: Iterable[Excerpt]) -> list[Excerpt]:
    """Of a long table a few rows are enough to look one up, and no number of them to add it up."""
    kept, rows = [], Counter[Table | None]()
    for excerpt in excerpts:
        rows[table := shelf.table_of(excerpt.first)] += 1
        if not table or len(table.rows) <= _SHORT_TABLE or rows[table] <= _SAMPLE_ROWS:
            kept.append(excerpt)
    return kept


def tables_in(shelf: Shelf, excerpts: Sequence[Excerpt]) -> dict[str, Table]:
    """Those with a row among the excerpts, by the names that a query gives them."""
    found: dict[str, Table] = {}
    tables = list(filter(None, dict.fromkeys(shelf.table_of(one.first) for one in excerpts)))[:_MOST_TABLES]
    for table in tables:
        name = inert(table.first.title)[:120]
        if sum(one.first.title == table.first.title for one in tables) > 1:
            name = f"{name}: {inert(table.cells.caption or table.first.heading)[:120]}".removesuffix(": ")
        found[f"{name} {len(found) + 1}" if name in found else name] = table
    return found


def has_unread_rows(evidence: Evidence, table: Table) -> bool:
    return len({one.line for one in evidence.sentences if table.holds(one)}) < len(table.rows)


def described(evidence: Evidence, name: str, table: Table) -> str:
    rows = [inert(one.text) for one in evidence.excerpts if table.holds(one.first)][:_SAMPLE_ROWS]
    return "\n".join([f'Table "{name}", {len(table.rows)} rows, such as:', *rows])


def table_action(tables: dict[str, Table], read: str, done: tuple[str, ...]) -> Action:
    return Action("Table", query_grammar(tables, read, done))


def are_rows_wanted(text: str) -> bool:
    """Whether the query's rows are its answer, as those of a list or a maximum are."""
    return any(f": {verb}" in text for verb in ("list", "max", "min"))


def query(text: str, tables: dict[str, Table]) -> list[Calculation]:
    """Raises CalculationError where it is refused, or matches no row."""
    answer = run_query(text, tables)
    share = max(1, _MOST_ROWS_CITED // len(answer.figures))
    return [
        Calculation(
            figure.text,
            tuple(sentence for row in figure.rows[:share] for sentence in row.sentences),
            answer.remark + " Only the first rows are cited." * (len(figure.rows) > share),
            answer.query,
        )
        for figure in answer.figures
    ]
