"""Dates a timeline's events by their sources. A model that is asked for a date makes one up."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from app.research.dates import MONTHS, first_date, spelt_out
from app.research.sentences import Sentence
from knowledge_base.articles import Article

_MONTH = "|".join(MONTHS)
_YEAR = r"(?<![\d.,£$€-])(?:1\d|20)\d\d(?![\d%]|[.,]\d|s\b)"
_ANY_YEAR = r"\d{3,4}|\d\d?(?= (?:BC|AD|CE))"
_MOMENT = re.compile(
    rf"\b(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?(?P<month>{_MONTH})(?:,? (?P<year>{_ANY_YEAR})\b)?"
    rf"|\b(?P<month2>{_MONTH}) (?P<day2>\d\d?)(?:st|nd|rd|th)?\b(?:,? (?P<year2>{_ANY_YEAR})\b)?"
    rf"|\b(?P<month3>{_MONTH}),? (?P<year3>\d{{3,4}})\b"
    rf"|\b(?P<year4>\d{{1,4}}) BCE?\b"
    r"|(?:\b(?i:in|by|from|since|until|between|of|early|late|around|during|after|before) |\()"
    rf"(?P<year5>{_YEAR})"
)
_BEFORE_CHRIST = re.compile(r"\bBCE?\b")
_OPENING = 600  # characters, in which an article gives the year of its subject


@dataclass(frozen=True, order=True)
class Moment:
    year: int  # below zero before Christ, and 0 where the text leaves it out
    month: int = 0
    day: int = 0

    def __str__(self) -> str:
        month = MONTHS[self.month - 1] if self.month else ""
        return " ".join(map(str, filter(None, [self.day, month, abs(self.year), "BC" * (self.year < 0)])))


def moments(text: str) -> list[Moment]:
    found = []
    for match in _MOMENT.finditer(text := spelt_out(text)):
        parts = {name.rstrip("2345"): value for name, value in match.groupdict().items() if value}
        sign = -1 if _BEFORE_CHRIST.search(text, match.start(), match.end() + 4) else 1
        month = MONTHS.index(parts["month"]) + 1 if "month" in parts else 0
        found.append(Moment(sign * int(parts.get("year", 0)), month, int(parts.get("day", 0))))
    return [moment for moment in found if moment.day <= 31]


def can_be_dated(sentence: Sentence, article: Article) -> bool:
    return bool(first_date(article.date) or moments(sentence.text))


def moment_of(note: str, source: Sentence, everything: Sequence[Sentence], article: Article) -> Moment | None:
    """What minutes or a mail announce for later happened when they announced it."""
    stated = moments(source.text)
    noted = {(one.month, one.day) if one.day else one.year for one in moments(note)}
    own = next((one for one in stated if ((one.month, one.day) if one.day else one.year) in noted), None)
    own = own or next(iter(stated), None)
    if written := first_date(article.date):
        then = Moment(written.year, written.month, written.day)
        own = own and Moment(own.year or then.year, own.month, own.day)
        return own if own and own.month and own < then and own.year in {one.year for one in stated} else then
    if not own or own.year:
        return own
    # The year is that which the sentence, else the section before it, else the article's opening gives.
    before = [
        one.text for one in everything if one.section == source.section and one.position < source.position
    ]
    texts = [source.text, *reversed(before), source.heading, article.text[:_OPENING]]
    years = (
        one.year for text in texts for one in moments(text) if one.year and (one.month or text in before)
    )
    return Moment(year, own.month, own.day) if (year := next(years, 0)) else None
