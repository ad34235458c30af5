"""Ties an explanation to the sentences that the agent read.

Code picks the citations, so only what was read can be cited. A checked quote shows that the source says
this, not that the answer follows from it.
"""

import re
from collections.abc import Sequence

from app.agent.runs import Citation, Result
from app.tasks.reading import Reading
from app.tasks.selection import Sentence
from app.tasks.wording import names, numbers, plain_title, stems
from knowledge_base.text import fold, split_sentences, words

_MAX_SENTENCES = 4
_MIN_SUPPORT = 0.6  # the share of a statement's words that its sources must hold


def cited_result(reading: Reading, answer: str | None, prose: str, calculated: Sequence[str] = ()) -> Result:
    """Statements of `prose` that no source backs are dropped. If none is left, the sources speak for themselves."""
    known = stems(" ".join(calculated))
    statements = [(text, _sources(text, reading.seen, known)) for text in _statements(prose)]
    statements = [(text, sources) for text, sources in statements if sources][:_MAX_SENTENCES]
    cited = [source for _, sources in statements for source in sources]
    if not cited or (answer and _holding(answer, reading.seen) and not _holding(answer, cited)):
        evidence = _evidence(reading, answer, prose)
        statements = [*statements, *((s.text, [s]) for s in evidence if s not in cited)][-_MAX_SENTENCES:]
    sources = dict.fromkeys(source for _, own in statements for source in own)
    citations = {source: citation for source in sources if (citation := _checked(reading, source))}
    if not citations:
        return Result("not_found", explanation="Nothing that was read supports an answer.")
    number = {source: at for at, source in enumerate(citations, 1)}
    explanation = " ".join(
        f"{_without_marks(text)} {''.join(f'[{number[s]}]' for s in own if s in number)}".strip()
        for text, own in statements
    )
    backing = " ".join([*(f"{c.title} {c.quote}" for c in citations.values()), *calculated])
    claimed = [text for text, _ in statements]
    return Result(
        "answered", answer, explanation, tuple(citations.values()), unsupported_terms(claimed, backing)
    )


def unsupported_terms(statements: Sequence[str], backing: str) -> tuple[str, ...]:
    """The names and numbers of the statements that `backing` lacks."""
    present, figures = set(words(fold(backing))), {number.replace(",", "") for number in numbers(backing)}
    missing = []
    for statement in map(_without_marks, statements):
        for name in names(statement):
            # A sentence's first word has its capital whether it is a name or not.
            parts = [] if statement.startswith(name) and " " not in name else words(fold(name))
            if any(part not in present and part not in ("the", "of") for part in parts):
                missing.append(name)
        missing += [number for number in numbers(statement) if number.replace(",", "") not in figures]
    return tuple(dict.fromkeys(missing))


def _statements(prose: str) -> list[str]:
    statements = list(dict.fromkeys(split_sentences(_without_marks(prose))))
    if len(statements) > 1 and not re.search(r"[.!?。]\W*$", statements[-1]):
        statements.pop()  # cut off by the length limit
    return statements


def _without_marks(text: str) -> str:
    """A source's or a model's own [3] must not pass for one of our citations."""
    return re.sub(r"\s*\[\d+\]", "", text)


def _sources(statement: str, seen: Sequence[Sentence], known: set[str]) -> list[Sentence]:
    """The one or two sentences that hold most of a statement's words."""
    wanted = stems(statement)
    left, sources = set(wanted), list[Sentence]()
    while seen and left and len(sources) < 2:
        best = max(seen, key=lambda s: (len(left & _stems(s)), len(wanted & stems(s.text))))
        gained = left & _stems(best)
        if len(gained) < (2 if sources else 1):
            break
        sources.append(best)
        left -= gained
    return sources if len(left - known) <= (1 - _MIN_SUPPORT) * len(wanted) else []


def _evidence(reading: Reading, answer: str | None, prose: str) -> list[Sentence]:
    """The sentence that holds the answer and best fits the question, then one for what that leaves open."""
    wanted = stems(f"{reading.question} {prose}")
    pool = (answer and _holding(answer, reading.seen)) or reading.seen
    if not pool:
        return []
    best = max(pool, key=lambda sentence: len(wanted & _stems(sentence)))
    left = wanted - _stems(best)
    linked = [s for s in reading.seen if s.title == best.title or _mentions(s, best) or _mentions(best, s)]
    linked += [s for s in reading.seen if fold(plain_title(s.title)) in fold(reading.question)]
    other = max(linked, key=lambda sentence: len(left & _stems(sentence)))
    return [other, best] if left & _stems(other) else [best]


def _mentions(sentence: Sentence, other: Sentence) -> bool:
    return fold(plain_title(other.title)) in fold(sentence.text)


def _holding(answer: str, sentences: Sequence[Sentence]) -> list[Sentence]:
    if answer in ("yes", "no"):
        return []
    return [s for s in sentences if answer in " ".join(s.shown.split())] or [
        s for s in sentences if answer in s.title
    ]


def _stems(sentence: Sentence) -> set[str]:
    return stems(f"{sentence.title} {sentence.text}")


def _checked(reading: Reading, sentence: Sentence) -> Citation | None:
    article = reading.articles[sentence.title, sentence.library]
    if (section := article.section_of(sentence.text)) is None:
        return None
    library = next(info for info in reading.collection.libraries if info.name == article.library)
    return Citation(
        article.title,
        sentence.text,
        library.name,
        section.heading,
        section.page,
        library.date,
        library.licence,
        article.url,
    )
