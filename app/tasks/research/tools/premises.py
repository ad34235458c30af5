"""Notices that what the check rejects is the request's own assumption, which the model took over."""

from collections.abc import Sequence
from dataclasses import replace

from app.agent.runs import Result
from app.tasks.research.tools.checking import Checker
from app.tasks.research.tools.draft import Statement
from app.tasks.research.tools.exact import missing_names, missing_quantities
from app.tasks.research.tools.results import answered, without_marks
from app.tasks.research.tools.selection import Sentence
from app.tasks.research.tools.shelf import Shelf
from app.tasks.research.tools.terms import stems

_ECHOED = 0.6  # of the request's words
_OWN_WORDS = 1  # such as "fell" for "fall"


def correction(request: str, statements: Sequence[str], shelf: Shelf, checker: Checker) -> Result | None:
    """A reply that quotes the sentence which contradicts the request, if there is one."""
    asked = stems(request)
    for statement in statements:
        if len(asked & stems(statement)) < _ECHOED * len(asked):
            continue
        against = checker.contradiction(statement, shelf.current(shelf.shown))
        if against and against not in shelf.operands and _is_about(request, statement, against, shelf):
            if not checker.support(statement, [], shelf.shown).fault:
                continue  # another sentence bears it out
            said = f"The request may be mistaken. {against.title} says: “{without_marks(against.shown)}”"
            return replace(answered(shelf, None, [(Statement(said, (), 0), [against])]), checked=True)
    return None


def _is_about(request: str, statement: str, against: Sentence, shelf: Shelf) -> bool:
    """The fault must not be the model's own, nor lie in a subject that the library merely lacks."""
    both = f"{request} {against.in_place}"
    is_own = len(stems(statement) - stems(both)) > _OWN_WORDS
    is_own |= bool(missing_names(statement, both) or missing_quantities(statement, both))
    titles = " ".join({one.title for one in shelf.shown if not shelf.is_document(one.library)})
    lacks = missing_names(request, f"{against.in_place} {titles}") or missing_quantities(
        request, against.in_place
    )
    return not is_own and not lacks and not against.is_row
