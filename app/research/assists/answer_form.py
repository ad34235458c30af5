"""Which short answers a question admits, given what was read."""

import re
from collections.abc import Sequence

from app.research.assists.wording import is_yes_or_no, offers_alternatives
from app.research.terms import names, numbers, plain_title
from grammars.actions import Argument, Choice, Span, one_line
from knowledge_base.text import fold
from knowledge_base.text.language import is_foreign

YES_OR_NO = ("yes", "no")

_ASKS_FOR_A_YEAR = re.compile(r"\b(?:what|which) year\b(?!'s|-)", re.IGNORECASE)
_ASKS_FOR_ANOTHER_THING = re.compile(r"(?:what|which|who|how|where)\b(?! year)", re.IGNORECASE)
_ASKS_FOR_A_MEASURE = re.compile(r"\bhow (?:tall|high|long|far|deep|wide|heavy|fast)\b", re.IGNORECASE)
_YEAR = re.compile(r"(?<![\d,.])\b(?:\d{1,4} ?(?:BCE?|AD|CE)|1\d{3}|20\d\d)\b")


def answer_form(
    question: str, titles: Sequence[str], sentences: Sequence[str], rejected: tuple[str, ...] = ()
) -> Argument:
    """Yes or no, an option from the question, or a span of what was read."""
    if is_yes_or_no(question):
        return Choice(YES_OR_NO)
    if offers_alternatives(question):
        return Span((question,), excluded=rejected)
    texts = tuple(dict.fromkeys(filter(None, map(one_line, [*titles, *sentences]))))
    if _ASKS_FOR_A_YEAR.search(question) and not _ASKS_FOR_ANOTHER_THING.match(question):
        years = dict.fromkeys(year for text in texts for year in _YEAR.findall(text) if year not in rejected)
        if years:
            return Choice(tuple(year for year in years if year not in question) or tuple(years))
    if _ASKS_FOR_A_MEASURE.search(question):
        rejected += tuple(numbers(" ".join(texts)))  # a measure needs its unit
    rejected += tuple(word for name in names(question) if " " in name for word in name.split())
    subjects = set(map(plain_title, titles))
    pieces = tuple(piece for text in texts for piece in _without_given_names(text, question, subjects))
    # Footnote cannot tell a yes-or-no question in every language.
    return Span(pieces or texts, YES_OR_NO if is_foreign(question) else (), rejected)


def _without_given_names(text: str, question: str, subjects: set[str]) -> list[str]:
    """The text, cut at the names that the question gives. Small models love to answer with those."""
    # Either of a pair, as in "X and Y", may well be the answer.
    unpaired = r"(?<!and )\b{}\b(?!,? and )"
    given = [
        rf"(?:[Tt]he )?\b{re.escape(name)}\b(?! [A-Z])"
        for name in sorted({*names(text), *subjects}, key=lambda name: (-len(name), name))
        if (" " in name or name in subjects)
        and re.search(unpaired.format(re.escape(fold(name))), fold(question))
    ]
    pieces = re.split("|".join(given), text) if given else [text]
    return [piece.strip() for piece in pieces if any(character.isalnum() for character in piece)]
