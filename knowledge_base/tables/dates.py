"""Dates as tables write them."""

import re
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from knowledge_base.tables.numbers import without_remark
from knowledge_base.text import fold

_MONTHS = [
    names.split()
    for names in (
        "january february march april may june july august september october november december",
        "januar februar marz april mai juni juli august september oktober november dezember",
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
        "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
        "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
        "januari februari maart april mei juni juli augustus september oktober november december",
        "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
    )
]
_BY_NAME = {"mrt": 3, "mrz": 3} | {
    name[:length]: number
    for names in _MONTHS
    for number, name in enumerate(names, 1)
    for length in (3, 4, len(name))
    if name[:length] != "jui"  # juin or juillet
}
_TIME = re.compile(r"(?:,? |t)(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?([ap]m)? ?(?:z|utc|gmt|[-+]\d\d:?\d\d)?$")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.]|[年년] ?)(\d\d?)(?:[-/.]|[月월] ?)(\d\d?)[日일.]?")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_MONTH_ALONE = re.compile(r"((?:19|20)\d\d)[-/年](\d\d?)月?|(\d\d?)/((?:19|20)\d\d)")
_WEEKDAY = re.compile(r"^[a-z]{2,10}\.?,? (?=\d\d?\W+[a-z]|[a-z]{3}|\d+[-/.]\d|\d\d?(?:st|nd|rd|th) [a-z])")
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
_NAME = r"(?P<name>[a-z]{3,10})\.?"
_SPELT = [
    re.compile(rf"{_DAY}(?:[-/ ]| de | of )?{_NAME}(?:(?:[-/ ]|, | de )?'?(?P<year>\d{{4}}|\d\d))?"),
    re.compile(rf"{_NAME}(?P<day>)(?:[- ](?=\d{{4}})|-| ')(?P<year>\d{{4}}|\d\d)"),
    re.compile(rf"{_NAME}[- ]{_DAY}(?:(?:,? |-)(?P<year>\d{{4}}|\d\d))?"),
    re.compile(rf"(?P<year>\d{{4}})[- ]{_NAME}[- ]{_DAY}"),
]
_LONGEST = 48
_LAST_SHORT_YEAR = 69


class Day(NamedTuple):
    """In ISO form, if the day is written first and if the month is. Empty where that cannot be."""

    day_first: str
    month_first: str

    @property
    def order(self) -> str:
        """The order that it proves, if any."""
        return "" if self.day_first and self.month_first else "day" if self.day_first else "month"

    @property
    def is_ambiguous(self) -> bool:
        return not self.order and self.day_first != self.month_first

    def value(self, order: str) -> str:
        first, second = self if order == "day" else reversed(self)
        return first or second


def month_number(name: str) -> int:
    return _BY_NAME.get(fold(name).rstrip("."), 0)


def day_of(text: str, year: str = "") -> Day | None:
    """A month alone is YYYY-MM. A date without a year needs the `year` of its document."""
    if len(text := without_remark(text)) > _LONGEST:
        return None
    text, clock = fold(text), ""
    if ":" in text and (time := _TIME.search(text)):
        hour = int(time[1]) % 12 + 12 * (time[4] == "pm") if time[4] else int(time[1])
        text, clock = text[: time.start()], f" {hour:02}:{time[2]}:{time[3] or '00'}"
    if text[:1].isalpha():
        text = _WEEKDAY.sub("", text)
    first, second = _readings(text, year)
    return Day(first and first + clock, second and second + clock) if first or second else None


def proven_order(days: Iterable[Day]) -> str:
    orders = {day.order for day in days} - {""}
    return orders.pop() if len(orders) == 1 else ""


def _readings(text: str, year: str) -> tuple[str, str]:
    if found := _YEAR_LAST.fullmatch(text):
        day_first, month_first = _iso(found[4], found[3], found[1]), _iso(found[4], found[1], found[3])
        # With points, the month comes first only where nothing else can be.
        return (day_first, day_first) if found[2] == "." and day_first else (day_first, month_first)
    iso = ""
    if found := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        iso = _iso(*found.groups())
    elif found := _MONTH_ALONE.fullmatch(text):
        iso = _iso(found[1] or found[4], found[2] or found[3], "")
    elif found := next(filter(None, (form.fullmatch(text) for form in _SPELT)), None):
        iso = _iso(found["year"] or year, str(month_number(found["name"])), found["day"])
    return iso, iso


def _iso(year: str, month: str, day: str) -> str:
    if len(year) == 2:
        year = ("20" if int(year) <= _LAST_SHORT_YEAR else "19") + year
    try:
        return date(int(year), int(month), int(day or 1)).isoformat()[: 10 if day else 7]
    except ValueError:
        return ""
