"""Dates as documents write them."""

import re
from contextlib import suppress
from datetime import date

MONTHS = (
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
)
_MONTH = f"(?:{'|'.join(MONTHS)})"
DATE = rf"\d{{1,2}} {_MONTH} \d{{3,4}}|{_MONTH} \d{{1,2}},? \d{{3,4}}|\d{{4}}-\d\d-\d\d"
_ISO = re.compile(r"\d{4}-\d\d-\d\d")


def parse_date(text: str) -> date:
    """Of a match of DATE. Raises ValueError for a day that does not exist."""
    if "-" in text:
        return date.fromisoformat(text)
    day, year = map(int, re.findall(r"\d+", text))
    return date(year, next(at for at, month in enumerate(MONTHS, 1) if month in text), day)


def first_date(text: str) -> date | None:
    for found in re.findall(DATE, text):
        with suppress(ValueError):
            return parse_date(found)
    return None


def in_words(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1]} {day.year}"


def spelt_out(text: str) -> str:
    """With "5 October 2026" after each "2026-10-05"."""
    return _ISO.sub(
        lambda iso: f"{iso[0]} ({in_words(day)})" if (day := first_date(iso[0])) else iso[0], text
    )
