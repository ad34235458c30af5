"""From statements and their sources to a result, with numbered citations."""

import re
from collections.abc import Iterable, Sequence

from app.agent.runs import Citation, Result
from app.research.draft import Statement, layout
from app.research.selection import Sentence
from app.research.shelf import Shelf

_CLOSEST = 3
_OWN_MARKER = re.compile(r"^(?:[-•*–] |\d\d?\. )")


def answered(
    shelf: Shelf, headline: str | None, statements: Sequence[tuple[Statement, Sequence[Sentence]]]
) -> Result:
    sources = dict.fromkeys(source for _, own in statements for source in own)
    citations = {source: citation for source in sources if (citation := shelf.citation(source))}
    number = {source: at for at, source in enumerate(citations, 1)}
    marked = [
        (statement, "".join(f"[{at}]" for at in sorted({number[s] for s in own if s in number})))
        for statement, own in statements
    ]
    return Result(
        "answered",
        headline,
        layout(marked),
        tuple(citations.values()),
        notes=planted_warnings(shelf, (source.title for source in citations)),
    )


def not_found(shelf: Shelf, closest: Sequence[Sentence], searches: Sequence[str]) -> Result:
    if shelf.shown and not searches:
        return Result("not_found", explanation="The last reply's sources gave no answer. Ask it in full.")
    if not searches:
        return Result(
            "not_found", explanation="The step limit left no room for a search. Allow two steps or more."
        )
    searched = ", ".join(f"“{query}”" for query in searches)
    return Result(
        "not_found",
        explanation=f"No answer was found in the library. Searched for: {searched}.",
        closest=closest_of(shelf, closest),
    )


def closest_of(shelf: Shelf, sentences: Sequence[Sentence]) -> tuple[Citation, ...]:
    return tuple(filter(None, map(shelf.citation, list(dict.fromkeys(sentences))[:_CLOSEST])))


def quoted(sentence: Sentence) -> str:
    """In quotation marks, without its own bullet or number."""
    return f"“{_OWN_MARKER.sub('', without_marks(sentence.shown))}”"


def without_marks(text: str) -> str:
    """A source's or a model's own [3] must not pass for one of our citations."""
    return re.sub(r"\s*\[\d+\]", "", text)


def planted_warnings(shelf: Shelf, cited: Iterable[str]) -> tuple[str, ...]:
    titles = sorted({one.title for one in shelf.planted}.intersection(cited))
    return tuple(
        f"“{title}” holds text that speaks to an AI. It was kept from the model." for title in titles
    )
