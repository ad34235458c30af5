"""Notices a draft that points to its facts without telling them."""

from collections.abc import Sequence

from app.agent.runs import Result
from app.research.draft import Statement
from app.research.results import without_marks
from app.research.terms import stems
from knowledge_base.text import split_sentences

TOO_BRIEF = "That is too brief. Write out the facts."

_MANY_SOURCES = 3
_TOLD = 0.3  # of the quotes' words


def only_points(statements: Sequence[Statement]) -> bool:
    """One sentence over many sources shows that the facts are at hand, but not written out."""
    return len(statements) == 1 and len(statements[0].numbers) >= _MANY_SOURCES


def is_an_afterthought(headline: str, statements: Sequence[Statement]) -> bool:
    """A short answer that was picked from the sources of such a draft."""
    is_said = headline in ("yes", "no") or any(stems(headline) & stems(one.text) for one in statements)
    return only_points(statements) and not is_said


def is_too_brief(request: str, result: Result, statements: Sequence[Statement]) -> bool:
    """One true sentence that only repeats the request, or says little of the many that it cites."""
    said = without_marks(result.explanation)
    if result.answer or not statements or "\n" in said or len(split_sentences(said)) > 1:
        return False
    if stems(said) <= stems(request):
        return len(statements[0].numbers) > 1
    quoted = stems(" ".join(one.quote for one in result.citations))
    return len(statements[0].numbers) > _MANY_SOURCES and len(quoted & stems(said)) < _TOLD * len(quoted)
