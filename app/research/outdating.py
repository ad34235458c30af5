"""Whether a later text changes a fact, or only touches its matter."""

from app.research.check.support import Checker
from app.research.check.verdict import CONTRADICTS_FROM
from app.research.interview import Interview

SURE_FROM = 2.0  # in the model's log-odds. See tests/benchmarks/outdated.py.


def is_outdated(statement: str, later: str, interview: Interview, checker: Checker) -> bool:
    """The model leans to Yes for any news of the matter, so a weak Yes needs the checker's word too."""
    lean = interview.outdated(statement, later)
    if not 0 < lean < SURE_FROM:
        return lean > 0
    chances = checker.chances(later, statement)
    return chances is None or chances.contradicts >= CONTRADICTS_FROM
