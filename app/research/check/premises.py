"""Notices that what the check rejects is the request's own assumption, which the model took over."""

from collections.abc import Sequence
from dataclasses import replace

from app.agent.runs import Result
from app.research.check.checking import Checker
from app.research.check.exact import missing_names, missing_quantities
from app.research.dates import MONTHS
from app.research.draft import Statement
from app.research.results import answered, quoted
from app.research.selection import Sentence
from app.research.shelf import Shelf
from app.research.terms import names, numbers, stems

_ECHOED = 0.6  # of the request's words
_OWN_WORDS = 1  # such as "fell" for "fall"


def correction(request: str, statements: Sequence[str], shelf: Shelf, checker: Checker) -> Result | None:
    """A reply that quotes the sentence which contradicts the request, if there is one."""
    asked = stems(request)
    for statement in statements:
        if len(asked & stems(statement)) < _ECHOED * len(asked):
            continue
        against = checker.contradiction(statement, shelf.current(shelf.shown))
        if against and against not in shelf.operands and _is_about(request, statement, against):
            if not checker.support(statement, [], shelf.shown).fault:
                continue  # another sentence bears it out
            said = f"The request may be mistaken. {against.title} says: {quoted(against)}"
            return replace(answered(shelf, None, [(Statement(said, (), 0), [against])]), checked=True)
    return None


def _is_about(request: str, statement: str, against: Sentence) -> bool:
    """The fault must not be the model's own, nor lie in a subject that the library merely lacks."""
    both = f"{request} {against.in_place}"
    is_own = len(stems(statement) - stems(both)) > _OWN_WORDS
    is_own |= bool(missing_names(statement, both) or missing_quantities(statement, both))
    named, lacking = names(request), missing_names(request, against.in_place)
    is_another_thing = any(name in MONTHS or numbers(name) for name in lacking) or 0 < len(named) == len(
        lacking
    )
    return not (is_own or is_another_thing or against.is_row or missing_quantities(request, against.in_place))
