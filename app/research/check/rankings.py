"""Checks a statement that one row of a table is the highest or the lowest."""

import re
from collections.abc import Sequence
from dataclasses import replace

from app.research.actions.tables import Table
from app.research.check.checking import Checker, Finding, premise
from app.research.selection import Sentence
from app.research.shelf import Shelf
from app.research.terms import stems

_RANK = re.compile(
    r"\b(?:(?P<low>lowest|smallest|(?<!at )least|fewest|cheapest|shortest|lightest|earliest|quickest)"
    r"|highest|largest|biggest|greatest|(?<!at )most|longest|heaviest|dearest)\b"
)


def as_a_ranking(text: str, cited: Sequence[Sentence], shelf: Shelf, checker: Checker) -> Finding | None:
    """No row says that it is the highest, so code finds out, over the whole table, and tells the checker."""
    if not (wanted := _RANK.search(text)) or wanted[0].casefold() in premise(cited).casefold():
        return None
    rows = [(one, table) for one in cited if (table := shelf.table_of(one))]
    for row, table in sorted(rows, key=lambda pair: -len(stems(text) & pair[0].stems))[:1]:
        facts = [fact for fact in table.extremes(row) if fact.startswith("the lowest") == bool(wanted["low"])]
        named = [name for name in table.columns if stems(name) and stems(name) <= stems(text)]
        named = [name for name in named if table.columns[name].values]
        if not (facts := [fact for fact in facts if not named or fact.split(" ", 2)[2] in named]):
            return _outdone(cited, table, named, bool(wanted["low"]), shelf)
        told = replace(row, text=f"{row.text}. Of all the rows, this has {' and '.join(facts)}.")
        return replace(checker.check(text, [told]), sources=(row,), as_amended=(told,))
    return None


def _outdone(
    cited: Sequence[Sentence], table: Table, named: Sequence[str], low: bool, shelf: Shelf
) -> Finding:
    """It names the row that does go furthest, if that was shown and the column is plain."""
    if len(named) == 1:
        fact = f"the {'lowest' if low else 'highest'} {named[0]}"
        for row in shelf.shown:
            if shelf.table_of(row) is table and fact in table.extremes(row):
                return Finding(tuple(cited), f"another row has {fact}", against=row)
    return Finding(tuple(cited), "other rows go further, so use Table")
