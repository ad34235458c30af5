"""Finds a document's tables again in its lines, where each row reads "Heading: value; Heading: value"."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from functools import cached_property
from itertools import groupby

from app.research.dates import first_date
from app.research.selection import Sentence

Value = Fraction | date

_CELL = re.compile(r"([^:]{1,80}): (.*)")
_UNNAMED = "Row"  # a first column without a heading
_TOTAL = re.compile(r"(?:grand |sub-?)?totals?\b|sum$|summe\b|gesamt\b", re.IGNORECASE)
_AMOUNT = re.compile(r"(\(?)([-−]?)([^\d\s()-]{0,3}) ?([-−]?)(\d[\d.,'\s]*?) ?([^\d\s().,]{0,8})\)?")
_DECIMAL_COMMA = re.compile(r"\d,\d{1,2}(?!\d)|\d\.\d{3}[.,]\d")
_SHORT_DATE = re.compile(r"(\d\d?)([/.])(\d\d?)\2(\d{4}|\d\d)")
_MOSTLY = 0.8
_LEAST_ROWS = 2


@dataclass(frozen=True, slots=True)
class Row:
    cells: dict[str, str]
    sentences: tuple[Sentence, ...]  # several, where it is too long for one


@dataclass(frozen=True)
class Column:
    texts: list[str]  # one for each row

    @cached_property
    def distinct(self) -> list[str]:
        return list(filter(None, dict.fromkeys(self.texts)))

    @cached_property
    def values(self) -> dict[str, Value]:
        """What each text means as a date or a number. Empty unless most have such a meaning."""
        for read in (_dates, _numbers):
            if (found := read(self.distinct)) and len(found) >= _MOSTLY * len(self.distinct):
                return found
        return {}

    @property
    def has_numbers(self) -> bool:
        return isinstance(next(iter(self.values.values()), None), Fraction)


@dataclass(frozen=True, eq=False)
class Table:
    rows: list[Row]  # without its totals, which would count twice

    @property
    def first(self) -> Sentence:
        return self.rows[0].sentences[0]

    @cached_property
    def columns(self) -> dict[str, Column]:
        names = dict.fromkeys(name for row in self.rows for name in row.cells)
        return {name: Column([row.cells.get(name, "") for row in self.rows]) for name in names}

    def extremes(self, sentence: Sentence) -> list[str]:
        """In words, the columns in which this sentence's row has the highest or the lowest figure."""
        row = next((row for row in self.rows if sentence in row.sentences), Row({}, ()))
        return [
            f"the {word} {name}"
            for name, text in row.cells.items()
            if text in (values := self.columns[name].values)
            for word, extreme in (("highest", max), ("lowest", min))
            if values[text] == extreme(values.values())
        ]

    def holds(self, sentence: Sentence) -> bool:
        return sentence.article == self.first.article and (
            self.first.position <= sentence.position <= self.rows[-1].sentences[-1].position
        )


def tables_of(sentences: Sequence[Sentence]) -> list[Table]:
    """Rows belong together while they stand under one heading and share their columns."""
    tables = []
    for _, section in groupby(sentences, lambda sentence: sentence.heading):
        lines = [tuple(line) for _, line in groupby(section, lambda sentence: sentence.line)]
        pieces = [" ".join(sentence.text for sentence in line).split("; ") for line in lines]
        counts = Counter(found[1] for own in pieces for piece in own if (found := _CELL.fullmatch(piece)))
        headings = {name for name, count in counts.items() if count >= _LEAST_ROWS}
        runs: list[list[Row]] = []
        known: set[str] = set()
        for line, own in zip(lines, pieces, strict=True):
            if len(cells := _cells(own, headings)) < 2:
                continue
            if 2 * len(known.intersection(cells)) <= min(len(cells), len(known)):
                runs.append([])
                known = set()
            known.update(cells)
            if not _TOTAL.match(next(iter(cells.values()))):
                runs[-1].append(Row(cells, line))
        tables += [Table(rows) for rows in runs if len(rows) >= _LEAST_ROWS]
    return tables


def unit_of(text: str) -> str:
    found = _AMOUNT.fullmatch(text)
    return found[3] + found[6] if found else ""


def _cells(pieces: Sequence[str], headings: set[str]) -> dict[str, str]:
    cells: dict[str, str] = {}
    name = _UNNAMED
    for piece in pieces:
        if (found := _CELL.fullmatch(piece)) and found[1] in headings and found[1] not in cells:
            name, piece = found[1], found[2]
        cells[name] = f"{cells[name]}; {piece}" if name in cells else piece
    return cells


def _numbers(texts: Sequence[str]) -> dict[str, Value]:
    """A column writes all its numbers in one way, so a single "12,50" tells what "1.200" means."""
    separators = ".'" if any(map(_DECIMAL_COMMA.search, texts)) else ",'"
    numbers: dict[str, Value] = {}
    for text in texts:
        # Letters just before the digits make a code, as in "A17".
        if (found := _AMOUNT.fullmatch(text)) and not (found[3].isalpha() and " " not in text):
            digits = re.sub(rf"[\s{separators}]", "", found[5]).replace(",", ".")
            if not (found[3].isalpha() and found[4]) and digits.count(".") < 2 and len(digits) < 40:
                numbers[text] = Fraction(digits) * (-1 if found[1] or found[2] or found[4] else 1)
    return numbers


def _dates(texts: Sequence[str]) -> dict[str, Value]:
    """03/04/2026 has a meaning only where another date of its column shows which part is the day."""
    dates: dict[str, Value] = {text: day for text in texts if len(text) < 30 and (day := first_date(text))}
    short = {text: found for text in texts if (found := _SHORT_DATE.match(text))}
    day_first = any(int(found[1]) > 12 or found[2] == "." for found in short.values())
    if day_first != any(int(found[3]) > 12 for found in short.values()):
        for text, found in short.items():
            days, month = (found[1], found[3]) if day_first else (found[3], found[1])
            with suppress(ValueError):
                dates[text] = date(int(found[4]) + 2000 * (len(found[4]) == 2), int(month), int(days))
    return dates
