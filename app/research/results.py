"""From findings to a result, with numbered citations."""

import re
from collections.abc import Iterable, Sequence

from app.agent.runs import Citation, Result, Statement
from app.notes import NO_CHECKER, NO_MULTILINGUAL_CHECKER
from app.notes import NO_CHECKER_FOR_A_CLAIM as NO_CHECKER_FOR_A_CLAIM
from app.research.check.verdict import Finding, is_checked
from app.research.sentences import Sentence
from app.research.shelf import Shelf
from app.research.statements import laid_out
from knowledge_base.text.language import is_foreign

_CLOSEST = 3
_NO_SOURCE = "Calculated, with no source."


def answered(shelf: Shelf, short_answer: str | None, findings: Sequence[Finding]) -> Result:
    """The statements that may be shown, as they were written. The others are listed apart."""
    shown = [finding for finding in findings if finding.is_shown]
    sources = dict.fromkeys(source for finding in shown for source in finding.support.quotes)
    citations = {source: citation for source in sources if (citation := shelf.citation(source))}
    number = {source: at for at, source in enumerate(citations, 1)}

    def numbers(finding: Finding) -> tuple[int, ...]:
        return tuple(
            sorted(number[one] for one in finding.support.quotes if finding.is_shown and one in number)
        )

    calculations = [one for finding in shown for one in finding.support.calculations]
    return Result(
        "answered",
        short_answer,
        laid_out((one.draft, "".join(f"[{at}]" for at in numbers(one))) for one in shown),
        tuple(citations.values()),
        notes=(
            *_caveats(shown),
            *dict.fromkeys(one.remark for one in calculations),
            *planted_warnings(shelf),
        ),
        checked=is_checked(findings) and len(citations) == len(sources),
        unconfirmed=unconfirmed(findings),
        queries=tuple(dict.fromkeys(one.query for one in calculations if one.query)),
        statements=tuple(Statement(one.draft.text, numbers(one), one.verdict) for one in findings),
    )


def unconfirmed(findings: Sequence[Finding]) -> tuple[str, ...]:
    return tuple(one.draft.text for one in findings if not one.is_shown)


def not_found(shelf: Shelf, closest: Sequence[Sentence], searches: Sequence[str], silent: str = "") -> Result:
    """`silent` is the title of a document that should have had the answer."""
    if not searches:
        return Result(
            "not_found", explanation="The step limit left no room for a search. Allow two steps or more."
        )
    opening = f"No answer was found in “{silent}”." if silent else "No answer was found in the library."
    searched = ", ".join(f"“{query}”" for query in searches)
    return Result(
        "not_found",
        explanation=without_marks(f"{opening} Searched for: {searched}."),
        notes=planted_warnings(shelf),
        closest=closest_of(shelf, closest),
    )


def closest_of(shelf: Shelf, sentences: Sequence[Sentence]) -> tuple[Citation, ...]:
    return tuple(filter(None, map(shelf.citation, list(dict.fromkeys(sentences))[:_CLOSEST])))


def without_marks(text: str) -> str:
    """A source's or a model's own [3] must not pass for one of our citations."""
    return re.sub(r"\s*\[\d+\]", "", text)


def planted_warnings(shelf: Shelf) -> tuple[str, ...]:
    titles = sorted({one.title for one in shelf.planted})
    return tuple(f"“{title}” holds text that speaks to an AI. That text was not used." for title in titles)


def _caveats(shown: Sequence[Finding]) -> Iterable[str]:
    if untested := [one for one in shown if one.is_untested]:
        texts = [one.draft.text for one in untested], [q.text for one in untested for q in one.support.quotes]
        is_english = not any(is_foreign(" ".join(own)) for own in texts)
        yield NO_CHECKER if is_english else NO_MULTILINGUAL_CHECKER
    if any(one.support.calculations and not one.support.quotes for one in shown):
        yield _NO_SOURCE
