"""The date that a document states for itself, and dates in words."""

import re
from contextlib import suppress
from datetime import date, datetime

_ISO = re.compile(r"\W*([0-9]{4})(?:[-/.]([0-9]{1,2})(?:[-/.]([0-9]{1,2}))?)?(?![-/.]?[0-9])")
_MONTHS = re.findall(
    r"\w+", "January February March April May June July August September October November December"
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_SPELT_OUT = ("%d %B %Y", "%B %d %Y", "%d %b %Y", "%b %d %Y")


def stated_date(text: str) -> str:
    """YYYY, YYYY-MM or YYYY-MM-DD. Empty where the text is no date, or could be two, as 01/02/2024."""
    if found := _ISO.match(text):
        with suppress(ValueError):
            whole = date(*(int(part or 1) for part in found.groups())).isoformat()
            return whole[: 10 if found[3] else 7 if found[2] else 4]
    for pattern in _SPELT_OUT:
        with suppress(ValueError):
            return datetime.strptime(text.replace(",", "").strip(), pattern).date().isoformat()
    return ""


def day_in_words(day: date) -> str:
    """In English, whatever the system's language."""
    return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"


def weekday_of(day: date) -> str:
    return _WEEKDAYS[day.weekday()]
