"""The dates of a timeline: their form, their check and their order."""

import re
from collections.abc import Sequence

from app.tasks.research.tools.checking import FOLLOWS_FROM, Checker
from app.tasks.research.tools.dates import MONTHS, spelt_out
from app.tasks.research.tools.selection import Sentence
from knowledge_base.articles import Article

_MONTH = f"({'|'.join(MONTHS)})"
DATE_FORM = f"((([1-9][0-9]?) )?{_MONTH} )?([0-9]{{2,4}})( BC)?"
_YEAR = re.compile(r"\b(?:1\d|20)\d\d\b")
_ANY_DATE = re.compile(rf"{_YEAR.pattern}|\b{_MONTH}\b|\d BC|\b[Ii]n \d{{3}}\b")
_OPENING = 600  # characters, in which an article gives the year of its subject


def has_date(sentence: Sentence) -> bool:
    return bool(_ANY_DATE.search(sentence.text))


def in_time(when: str) -> tuple[int, int, int]:
    """A key for sorting. A bare year comes before its days."""
    if not (found := re.fullmatch(DATE_FORM, when)):
        return (10_000, 0, 0)
    day, month, year, before_christ = found.groups()[2:]
    return (
        -int(year) if before_christ else int(year),
        MONTHS.index(month) + 1 if month else 0,
        int(day or 0),
    )


def dated_source(
    when: str,
    event: str,
    cited: Sequence[Sentence],
    shown: Sequence[Sentence],
    article: Article,
    checker: Checker,
) -> list[Sentence]:
    """The sources of an event with that of its date, or none if nothing gives it that date."""
    year, month, day = in_time(when)
    if (written := cited[0].written) and (year, month, day) == (written.year, written.month, written.day):
        return list(cited)
    before = [one for one in shown if one.article == cited[0].article and one.position < cited[0].position]
    # "The next stage began at noon" takes its date from the sentence before, if it has none itself.
    earlier = [one for one in before if has_date(one) and one.line == cited[0].line][-1:]
    sources = list(cited) if any(map(has_date, cited)) else [*earlier, *cited]
    text = spelt_out(" ".join(f"{one.heading} {one.text}" for one in sources))
    name = MONTHS[month - 1][:3] if month else ""
    days = rf"\b0?{day}\b\D{{0,12}}(?:\d\d? )?{name}|{name}\w*\.? 0?{day}(?!\d)" if day else name
    around = (
        f"{' '.join(one.text for one in before)} {article.title} {article.date} {article.text[:_OPENING]}"
    )
    years = text if _YEAR.search(text) or not month else around
    if not re.search(days, text) or not re.search(rf"\b{abs(year)}\b", years):
        return []
    if len(set(_YEAR.findall(text))) > 1 and checker.can_judge(event, sources):
        is_right = checker.chances(f"In {abs(year)}: {event}", sources).follows >= FOLLOWS_FROM
        return sources if is_right else []
    return sources
