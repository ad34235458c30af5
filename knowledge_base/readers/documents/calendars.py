"""Calendars and invitations: a section for each event or task, with its times spelt out."""

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from knowledge_base.articles import Article, Section
from knowledge_base.readers.documents.dates import day_in_words, weekday_of
from knowledge_base.readers.documents.limits import Damaged
from knowledge_base.readers.documents.plain import text_of
from knowledge_base.readers.text import tidy, tidy_lines

_KINDS = {"VEVENT": "Event", "VTODO": "Task", "VJOURNAL": "Note"}
_PERIODS = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year", "HOURLY": "hour"}
_WEEKDAYS = {
    **{"MO": "Monday", "TU": "Tuesday", "WE": "Wednesday", "TH": "Thursday"},
    **{"FR": "Friday", "SA": "Saturday", "SU": "Sunday"},
}
_PLACES = {"": "", "1": "the first", "2": "the second", "3": "the third", "4": "the fourth", "-1": "the last"}


def read(data: bytes) -> Article:
    from icalendar import Calendar

    try:
        calendars = Calendar.from_ical(text_of(data).encode(), multiple=True)
    except ValueError as error:
        raise Damaged from error
    if not calendars:
        raise Damaged
    entries = [
        _Entry(component, calendar)
        for calendar in calendars
        for component in calendar.walk()
        if component.name in _KINDS
    ]
    sections = tuple(entry.section() for entry in entries)
    if len(entries) == 1:
        return Article(entries[0].summary, sections, date=entries[0].day)
    return Article(tidy(str(calendars[0].get("X-WR-CALNAME", ""))), sections)


def shown_time(moment: date) -> str:
    day = f"{weekday_of(moment)} {day_in_words(moment)}"
    if not isinstance(moment, datetime):
        return day
    return f"{day}, {moment:%H:%M} {moment.tzname() or ''}".rstrip()


class _Entry:
    def __init__(self, component: Any, calendar: Any) -> None:
        self._fields = component
        self._unreadable = sorted({name for name, _ in component.errors if name})
        self._is_cancelled = str(calendar.get("METHOD", "")).upper() == "CANCEL"
        self._zone: tzinfo | None = None
        with suppress(KeyError, ValueError, OSError):
            self._zone = ZoneInfo(str(calendar["X-WR-TIMEZONE"]))
        self._start = self._moment("DTSTART")
        self.summary = tidy(self._text("SUMMARY"))
        self.day = self._local(self._start).isoformat()[:10] if self._start else ""

    def section(self) -> Section:
        """One line holds all the facts, so that a quote of the time also says of what."""
        status = "cancelled" if self._is_cancelled else self._text("STATUS").lower()
        fields = {
            _KINDS[self._fields.name]: self.summary or "Untitled",
            "Status": "" if status == "confirmed" else status.replace("-", " "),
            "Starts": self._shown(self._start),
            "Ends": self._shown(self._end()),
            "Due": self._shown(self._moment("DUE")),
            "Place": ", ".join(self._text("LOCATION").splitlines()),
            "Repeats": " and ".join(map(self._repetition, self._all("RRULE"))),
            "Also on": self._dates("RDATE"),
            "Not on": self._dates("EXDATE"),
            "Instead of": self._shown(self._moment("RECURRENCE-ID")),
            "Organiser": ", ".join(map(_person, self._all("ORGANIZER"))),
            "Guests": ", ".join(map(_person, self._all("ATTENDEE"))),
            "Could not be read": ", ".join(self._unreadable),
        }
        line = "; ".join(f"{name}: {value}" for name, value in fields.items() if value)
        return Section(tidy_lines(f"{line}\n{self._text('DESCRIPTION')}"), self.summary)

    def _all(self, name: str) -> list[Any]:
        found = [] if name in self._unreadable else self._fields.get(name, [])
        return found if isinstance(found, list) else [found]

    def _text(self, name: str) -> str:
        return "\n".join(map(str, self._all(name)))

    def _moment(self, name: str) -> Any:
        return next((one.dt for one in self._all(name)), None)

    def _end(self) -> date | None:
        end: date | None = self._moment("DTEND")
        if self._start and (duration := self._moment("DURATION")):
            end = self._start + duration
        # An event of whole days is stored as ending on the day after its last.
        if end and not isinstance(end, datetime) and end != self._start:
            end -= timedelta(days=1)
        return None if end == self._start else end

    def _local(self, moment: date) -> date:
        """Google writes times in UTC, and names the calendar's own zone once."""
        if self._zone and isinstance(moment, datetime) and moment.tzname() == UTC.tzname(None):
            return moment.astimezone(self._zone)
        return moment

    def _shown(self, moment: date | None) -> str:
        return shown_time(self._local(moment)) if moment else ""

    def _dates(self, name: str) -> str:
        found = [one.dt for group in self._all(name) for one in group.dts]
        return " and ".join(self._shown(one[0] if isinstance(one, tuple) else one) for one in found)

    def _repetition(self, rule: Any) -> str:
        """In words, or as it is stored where words would leave something out."""
        period, days = (
            _PERIODS.get(rule.get("FREQ", [""])[0]),
            [str(day).lstrip("+") for day in rule.get("BYDAY", [])],
        )
        is_plain = set(rule) <= {"FREQ", "INTERVAL", "BYDAY", "BYMONTHDAY", "UNTIL", "COUNT", "WKST"}
        if not (period and is_plain) or any(day[:-2] not in _PLACES for day in days):
            return str(rule.to_ical().decode().replace(";", " "))
        interval = int(rule.get("INTERVAL", [1])[0])
        words = [f"every {period}" if interval == 1 else f"every {interval} {period}s"]
        on = [f"{_PLACES[day[:-2]]} {_WEEKDAYS[day[-2:]]}".lstrip() for day in days]
        on += [f"day {day}" if day > 0 else f"day {-day} from the end" for day in rule.get("BYMONTHDAY", [])]
        words += [f"on {' and '.join(on)}"] if on else []
        words += [f"until {self._shown(end)}" for end in rule.get("UNTIL", [])]
        return ", ".join(words + [f"{count} times" for count in rule.get("COUNT", [])])


def _person(address: Any) -> str:
    name = address.params.get("CN") or str(address).rpartition(":")[2]
    name = ", ".join(name) if isinstance(name, list) else name  # a comma that was not quoted
    reply = str(address.params.get("PARTSTAT", "")).lower()
    return f"{name} ({reply})" if reply in ("accepted", "declined", "tentative") else str(name)
