"""Tells where one document's sentence replaces a value in another's."""

import re
from collections.abc import Iterable

from app.research.dates import DATE, MONTHS
from app.research.sentences import Sentence
from app.research.terms import numbers, stems

_VALUE = re.compile(rf"{DATE}|\d{{1,3}}(?:[,.]\d{{3}})+(?:[.,]\d\d)?|(?<![\d.])\d{{2,}}(?:\.\d+)?(?!\.?\d)")
_CHANGES = re.compile(
    r"\b(?:replac|amend|supersed|substitut|instead|chang|increas|rais|rise|reduc|lower|extend|mov|postpon|correct)",
    re.IGNORECASE,
)
MONTH_STEMS = stems(" ".join(MONTHS))
_SAME_WORDS = 0.5
_YEAR = re.compile(r"(?:19|20)\d\d")


def values(text: str) -> set[str]:
    """Its dates and figures. Years and clause numbers are too common to tell anything."""
    return {value for value in _VALUE.findall(text) if not _YEAR.fullmatch(value)}


def _are_related(one: Sentence, other: Sentence) -> bool:
    """Two contracts may differ without disagreeing. An amendment's title shares a word with its own."""
    shared = stems(one.title) & stems(other.title)
    return one.article != other.article and any(not stem[0].isdigit() for stem in shared)


def restates(one: Sentence, other: Sentence) -> bool:
    """Whether two related documents say the same with other figures, as two versions or two meetings do."""
    if not _are_related(one, other) or not numbers(one.text) or numbers(one.text) == numbers(other.text):
        return False
    ours, theirs = (
        {stem for stem in stems(s.text) - MONTH_STEMS if not stem[0].isdigit()} for s in (one, other)
    )
    return len(ours & theirs) >= max(2, _SAME_WORDS * len(ours | theirs))


def updates(later: Sentence, earlier: Sentence) -> bool:
    return bool(
        later.written and earlier.written and later.written > earlier.written and restates(later, earlier)
    )


def replaced_value(clause: Sentence, amendment: Sentence) -> str:
    """The clause's value that the amendment repeats in order to change it, if any."""
    if (
        clause.article == amendment.article
        or not _CHANGES.search(amendment.text)
        or _CHANGES.search(clause.text)
    ):
        return ""
    own, theirs = values(clause.text), values(amendment.text)
    shared = [value for value in sorted(own & theirs) if len(value) > 4 or _are_related(clause, amendment)]
    return shared[0] if shared and theirs - own else ""


def revisions(sentence: Sentence, others: Iterable[Sentence]) -> list[Sentence]:
    """Sentences of other documents that amend this one, or that it amends."""
    return [one for one in others if replaced_value(sentence, one) or replaced_value(one, sentence)][:2]
