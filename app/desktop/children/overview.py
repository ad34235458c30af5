"""What the start page says of the user's documents, and the questions that it offers. No model is asked."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import date

from app import libraries
from app.libraries.holdings import holdings_of, kinds_in_words
from app.libraries.manage import folder_of
from app.model_setup import language_models
from app.research.dates import MONTHS
from app.research.periods import period_named
from app.system.progress import counted
from knowledge_base.storage.catalogue import Entry
from knowledge_base.storage.cells import stored_tables
from knowledge_base.storage.database import connect
from knowledge_base.tables.computing import compute
from knowledge_base.tables.model import Column, Table
from knowledge_base.tables.numbers import is_currency
from knowledge_base.tables.query import Query, Refusal

_MOST_FOLDERS = 8
_MOST_TABLES_TRIED = 10
_LONGEST_NAME = 80
_PASSAGES_TO_SUMMARISE = range(3, 16)  # enough to be worth it, and read within a few minutes
_PROSE = ("PDF", "Word file", "text file", "web page")


@dataclass(frozen=True)
class Suggestion:
    heading: str
    question: str
    document: str = ""  # to which it is confined
    library: str = ""
    task: str = "question"


@dataclass(frozen=True)
class Overview:
    heading: str
    lines: tuple[str, ...]
    suggestions: tuple[Suggestion, ...]


def overview() -> Overview | None:
    """None while the user has no documents."""
    holdings = holdings_of(
        [folder_of(one.name) for one in libraries.list_libraries() if one.kind == "documents"]
    )
    if not (entries := holdings.entries):
        return None
    heading = f"{counted(len(entries), 'document')} in {', '.join(one.name for one in holdings.libraries)}"
    folders = Counter(one.folder.partition("/")[0] for one in entries if one.folder)
    named = [f"{name} ({count:,})" for name, count in folders.most_common(_MOST_FOLDERS)]
    named += [f"and {len(folders) - _MOST_FOLDERS:,} more"] * (len(folders) > _MOST_FOLDERS)
    lines = (kinds_in_words(entries), f"Folders: {', '.join(named)}" * bool(named))
    suggestions = []
    if language_models.default_model():
        suggestions = [
            *_summary(entries),
            *_total(entries),
            *_period(entries, date.today()),
            *_folder(folders),
        ]
    return Overview(heading, tuple(filter(None, lines)), tuple(suggestions))


def _summary(entries: Sequence[Entry]) -> Iterator[Suggestion]:
    fitting = (one for one in entries if one.kind in _PROSE and one.passages in _PASSAGES_TO_SUMMARISE)
    if entry := next((one for one in fitting if len(one.title) <= _LONGEST_NAME), None):
        yield Suggestion("A summary", f"Summarise “{entry.title}”", entry.title, entry.library)


def _total(entries: Sequence[Entry]) -> Iterator[Suggestion]:
    sheets = [one for one in entries if one.kind == "spreadsheet" and one.has_tables]
    for entry in sheets[:_MOST_TABLES_TRIED]:
        with closing(connect(folder_of(entry.library))) as connection:
            tables = stored_tables(connection, entry.id)
        for column in tables[0].columns if len(tables) == 1 else ():
            if len(entry.title + column.name) <= _LONGEST_NAME and _has_a_total(tables[0], column):
                question = f"What is the total of “{column.name}” in “{entry.title}”?"
                yield Suggestion("A total", question, entry.title, entry.library)
                return


def _has_a_total(table: Table, column: Column) -> bool:
    """Only money and time, since a column of bare numbers may hold years or invoice numbers."""
    with suppress(Refusal):
        if column.is_addable and len(table.rows) > 1:
            outcome = compute(table, Query("sum", column.name))
            is_one_sum = len(outcome.figures) == 1 and len(outcome.behind) > 1
            return is_one_sum and (column.kind == "duration" or is_currency(outcome.figures[0].unit))
    return False


def _period(entries: Sequence[Entry], today: date) -> Iterator[Suggestion]:
    last_month = period_named("last month", today)
    if any(last_month.holds(one.date) for one in entries):
        yield Suggestion("What came in", "What came in last month?")
        return
    for entry in entries:
        with suppress(ValueError):
            if (day := date.fromisoformat(entry.date)) <= today:
                yield Suggestion(
                    "The newest", f"Which documents are from {MONTHS[day.month - 1]} {day.year}?"
                )
                return


def _folder(folders: Counter[str]) -> Iterator[Suggestion]:
    names = (
        name for name, _ in folders.most_common() if name.isalpha() and 3 < len(name) < _LONGEST_NAME // 2
    )
    if name := next(names, ""):
        yield Suggestion("A list", f"Which documents are in the {name} folder?")
