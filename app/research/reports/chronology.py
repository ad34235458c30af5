"""Dates a timeline's events by their sources. A model that is asked for a date makes one up."""

import re
from dataclasses import dataclass

from app.research.check.verdict import Finding
from app.research.dates import MONTHS, first_date, spelt_out
from app.research.sentences import Sentence
from app.research.shelf import Shelf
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


def moment_of(finding: Finding, shelf: Shelf) -> Moment | None:
    """None where its quotes leave the date open."""
    dated = (_moment_in(finding.draft.text, source, shelf) for source in finding.support.quotes)
    return max(filter(None, dated), key=lambda one: one in moments(finding.draft.text), default=None)


def _moment_in(statement: str, source: Sentence, shelf: Shelf) -> Moment | None:
    article, stated = shelf.articles[source.article], moments(source.text)
    named = {_mark(one) for one in moments(statement)}
    # Of several dates in the source, only the statement can tell which is the event's.
    own = next((one for one in stated if _mark(one) in named or len(stated) == 1), None)
    if written := first_date(article.date):
        # What minutes or a mail announce for later happened when they announced it.
        then = Moment(written.year, written.month, written.day)
        own = own and Moment(own.year or then.year, own.month, own.day)
        return own if own and own < then else then
    if not own or own.year:
        return own
    return Moment(year, own.month, own.day) if (year := _year_around(source, shelf)) else None


def _mark(moment: Moment) -> tuple[int, int] | int:
    """What two mentions of a date share, if one of them leaves out the year."""
    return (moment.month, moment.day) if moment.day else moment.year


def _year_around(source: Sentence, shelf: Shelf) -> int:
    """That which the sentence, else the section before it, else the article's opening gives."""
    earlier = shelf.sentences(*source.article)[: source.position]
    before = [one.text for one in earlier if one.section == source.section]
    texts = [source.text, *reversed(before), source.heading, shelf.articles[source.article].text[:_OPENING]]
    years = (
        one.year for text in texts for one in moments(text) if one.year and (one.month or text in before)
    )
    return next(years, 0)
