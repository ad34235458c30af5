"""Periods as the model names them, and their days. Code does the calendar, so no prompt holds the date."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta

from app.errors import FootnoteError
from app.research.dates import MONTHS, in_words

_MONTH = f"({'|'.join(MONTHS)})"
_YEAR = "[12][0-9]{3}"
_NAMED = f"(([1-3]?[0-9] )?{_MONTH}( {_YEAR})?|{_YEAR})"
_SINGLE = f"(today|yesterday|(this|last) (week|month|quarter|year)|{_NAMED})"
PERIOD = (
    f"(since |before |after )?{_SINGLE}|{_NAMED} to {_NAMED}|past [1-9][0-9]{{0,2}} (day|week|month|year)s?"
)
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


@dataclass(frozen=True)
class Period:
    first: date = date.min
    last: date = date.max

    def holds(self, written: str) -> bool:
        """An ISO date that is only a year or a month counts where any of it lies in the period."""
        length = len(written)
        return bool(written) and self.first.isoformat()[:length] <= written <= self.last.isoformat()[:length]

    def __str__(self) -> str:
        """To follow the word "dated"."""
        if self.first == date.min:
            return f"{in_words(self.last)} or earlier"
        if self.last == date.max:
            return f"{in_words(self.first)} or later"
        if self.first == self.last:
            return in_words(self.first)
        if self == _months(self.first, 1):
            return f"{MONTHS[self.first.month - 1]} {self.first.year}"
        if self == _months(date(self.first.year, 1, 1), 12):
            return str(self.first.year)
        return f"{in_words(self.first)} to {in_words(self.last)}"


def period_named(name: str, today: date) -> Period:
    """A month or a day without its year is the latest that has begun."""
    try:
        if re.fullmatch(PERIOD, name):
            return _period(name, today)
    except (ValueError, OverflowError):
        pass  # such as 31 February
    raise FootnoteError(f"“{name}” is no period. Name one like: last month, March 2025, or since 4 May.")


def _period(name: str, today: date) -> Period:
    start, _, end = name.partition(" to ")
    if end:
        until = _period(end, today)
        days = sorted((_period(start, until.last).first, until.last))
        return Period(*days)
    match name.split():
        case ["since", *rest]:
            return Period(first=_period(" ".join(rest), today).first)
        case ["after", *rest]:
            return Period(first=_period(" ".join(rest), today).last + timedelta(1))
        case ["before", *rest]:
            return Period(last=_period(" ".join(rest), today).first - timedelta(1))
        case ["past", count, unit]:
            return Period(_back(today, int(count), unit.removesuffix("s")), today)
        case ["today" | "yesterday" as which]:
            day = today - timedelta(which == "yesterday")
            return Period(day, day)
        case ["this" | "last" as which, unit]:
            return _around(_back(today, int(which == "last"), unit), unit)
    return _named(name.split(), today)


def _named(words: list[str], today: date) -> Period:
    year = int(words.pop()) if re.fullmatch(_YEAR, words[-1]) else 0
    if not words:
        return _months(date(year, 1, 1), 12)
    month, day = MONTHS.index(words.pop()) + 1, int(words[0]) if words else 1
    first = date(year or today.year - ((month, day) > (today.month, today.day)), month, day)
    return Period(first, first) if words else _months(first, 1)


def _around(day: date, unit: str) -> Period:
    if unit == "week":
        monday = day - timedelta(day.weekday())
        return Period(monday, monday + timedelta(6))
    length = _MONTHS_IN[unit]
    return _months(date(day.year, day.month - (day.month - 1) % length, 1), length)


def _back(day: date, count: int, unit: str) -> date:
    if unit in _MONTHS_IN:
        return _moved(day, -count * _MONTHS_IN[unit])
    return day - timedelta(count * (7 if unit == "week" else 1))


def _months(within: date, count: int) -> Period:
    first = within.replace(day=1)
    return Period(first, _moved(first, count) - timedelta(1))


def _moved(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
