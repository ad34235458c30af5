"""How a calculation shows in a reply."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from app.research.check.exact import missing_quantities
from app.research.selection import Sentence
from app.research.shelf import Shelf


def gives_result_of(statement: str, calculation: str) -> bool:
    result = calculation.rpartition(" = ")[2].partition(" (")[0] + " " + in_percent(calculation)
    stated = re.findall(r"\d+(?:[.,]\d+)*", statement)
    return any(not missing_quantities(number, result) for number in stated)


def in_percent(calculation: str) -> str:
    """A quotient may be stated as a percentage."""
    quotient = re.fullmatch(r"(?!.*\b100\b(?![.,]\d).* = ).* / .* = (-?\d\.\d+)", calculation)
    return f"{(Decimal(quotient[1]) * 100).normalize():f}%" if quotient else ""


def workings(cited: Sequence[Sentence], shelf: Shelf) -> tuple[str, ...]:
    """What was calculated, and where a total or a list may lack the rows that were not read."""
    remarks = tuple(dict.fromkeys(shelf.remarks[one] for one in cited if one in shelf.remarks))
    if any(remark.startswith("Computed") for remark in remarks):
        return remarks
    rows = Counter(shelf.table_of(one) for one in shelf.quotable(cited) if shelf.is_document(one.library))
    return remarks + tuple(
        f"{unread:,} of the {len(table.rows):,} rows in “{table.first.title}” were not read."
        for table, count in rows.items()
        if table and count > 1 and (unread := shelf.unread_rows(table))
    )
