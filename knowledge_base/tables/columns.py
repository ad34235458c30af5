"""Gives a column's cells their values, by the convention of the whole column or file."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property

from knowledge_base.readers.tables import Cell
from knowledge_base.tables.dates import Day, day_of, proven_order
from knowledge_base.tables.model import Column, Doubt, Kind
from knowledge_base.tables.numbers import (
    SYMBOLS,
    Amount,
    amount_of,
    is_currency,
    likely_mark,
    proven_mark,
    seconds_of,
)

_DIGIT = re.compile(r"\d")
_SIDE = re.compile(r" ?\b(CR|DR)\b\.?", re.IGNORECASE)  # of a ledger
_HEADING_PARTS = re.compile(r"[^\s(),/]+")
_KINDS: dict[type, Kind] = {Decimal: "number", datetime: "date", timedelta: "duration"}
_SAMPLE = 400


@dataclass(frozen=True)
class Convention:
    """What the rest of the file shows. Each is empty where it shows nothing."""

    mark: str = ""  # the decimal mark
    order: str = ""  # whether "day" or "month" comes first
    usual_mark: str = ""  # only that of the file's format or language


class Written:
    """A column before its convention is settled."""

    def __init__(self, name: str, cells: Sequence[Cell], year: str = "") -> None:
        self.name, self.cells = name, cells
        self._untyped = dict.fromkeys(cell.text for cell in cells if cell.value is None and cell.text)
        self._year = year
        self.kind = self._kind()

    @cached_property
    def amounts(self) -> dict[str, Amount]:
        texts = self._untyped if self.kind == "number" else ()
        return {text: amount for text in texts if (amount := amount_of(text))}

    @cached_property
    def days(self) -> dict[str, Day]:
        texts = self._untyped if self.kind == "date" else ()
        days = {text: day for text in texts if (day := day_of(text, self._year))}
        # Where a list without years runs from December into January, one year cannot serve for all.
        yearless = [day.day_first for text, day in days.items() if self._year and not day_of(text)]
        months = {iso[5:7] for iso in yearless}
        is_in_order = yearless in (sorted(yearless), sorted(yearless, reverse=True))
        return days if not {"01", "12"} <= months or (is_in_order and len(months) > 4) else {}

    def settled(self, convention: Convention) -> tuple[Column, list[Doubt]]:
        if self.kind == "number":
            return self._numbers(convention)
        if self.kind == "date" and (self.days or any(cell.value for cell in self.cells)):
            return self._dates(convention)
        if self.kind == "duration":
            return self._column({text: seconds_of(text) for text in self._untyped}), []
        return Column(self.name, [cell.text for cell in self.cells]), []

    def _kind(self) -> Kind:
        """That of most cells with digits, unless words outnumber them. A repeated "n/a" counts once."""
        kinds = Counter(_KINDS[type(cell.value)] for cell in self.cells if cell.value is not None)
        formulas = {cell.text for cell in self.cells if cell.is_unknown}
        texts = [text for text in self._untyped if text not in formulas]
        step, words = len(texts) // _SAMPLE + 1, 0
        for text in texts[::step]:
            if not _DIGIT.search(text):
                words += step
            elif day_of(text, self._year):
                kinds["date"] += step
            else:
                kinds["duration" if seconds_of(text) else "number" if amount_of(text) else "text"] += step
        if not kinds:
            return "number" if formulas else "text"
        kind = max(kinds, key=lambda kind: (kinds[kind], kind != "text"))
        return kind if kinds[kind] * 2 >= kinds.total() and kinds[kind] + 1 >= words else "text"

    def _numbers(self, convention: Convention) -> tuple[Column, list[Doubt]]:
        amounts = self.amounts.values()
        unclear = next((text for text, amount in self.amounts.items() if amount.is_ambiguous), "")
        mark = proven_mark(amounts)
        if unclear and not any(amount.mark for amount in amounts):
            # A price may have three decimals, and "1.200 €" in an English file may still be German.
            is_plain = "," in unclear or not self.amounts[unclear].unit
            likely = likely_mark(amounts)
            is_torn = likely and convention.mark and likely != convention.mark
            mark = "" if is_torn else convention.mark or likely or convention.usual_mark * is_plain
        if mark or not unclear:
            return self._with_mark(mark or "."), []
        cause = (
            f"“{unclear}” under {self.name} may have decimals or thousands, and nothing in the file shows "
            "which. Write one amount there with two decimals, or save the file as XLSX."
        )
        return self._with_mark("."), [Doubt(cause, self._with_mark(","))]

    def _with_mark(self, mark: str) -> Column:
        column = self._column({text: amount.value(mark) for text, amount in self.amounts.items()})
        shown = {cell.text: cell.value for cell in self.cells if isinstance(cell.value, Decimal)}
        units = {text: _shown_unit(text, value) for text, value in shown.items()}
        units |= {text: amount.unit for text, amount in self.amounts.items()}
        return _with_units(_with_sides(replace(column, units=[units.get(text, "") for text in column.texts])))

    def _dates(self, convention: Convention) -> tuple[Column, list[Doubt]]:
        days = self.days.values()
        order = proven_order(days) if any(day.order for day in days) else convention.order

        def column(order: str) -> Column:
            return self._column({text: day.value(order) for text, day in self.days.items()})

        if order or not (unclear := next((text for text, day in self.days.items() if day.is_ambiguous), "")):
            return column(order or "day"), []
        cause = (
            f"“{unclear}” under {self.name} may have its day or its month first, and nothing in the file "
            "shows which. Write the dates as YYYY-MM-DD, or save the file as XLSX."
        )
        return column("day"), [Doubt(cause, column("month"))]

    def _column(self, values: dict[str, str]) -> Column:
        cells = self.cells
        merged: dict[int, int] = {}
        for row in range(1, len(cells)) if self.kind != "date" else ():
            if cells[row] is cells[row - 1] and cells[row].text:
                merged[row] = merged.setdefault(row - 1, row - 1)
        return Column(
            self.name,
            [cell.text for cell in cells],
            self.kind,
            [values.get(cell.text, "") if cell.value is None else self._typed(cell) for cell in cells],
            [""] * len(cells),
            merged,
            [row for row, cell in enumerate(cells) if cell.is_unknown],
        )

    def _typed(self, cell: Cell) -> str:
        match cell.value:
            case Decimal() if self.kind == "number":
                return f"{cell.value * 100 if '%' in cell.text.partition(' [')[0] else cell.value:f}"
            case datetime() if self.kind == "date":
                return cell.value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
            case timedelta() if self.kind == "duration":
                return f"{cell.value.total_seconds():.3f}"
        return ""


def with_currencies(columns: list[Column], rows: Sequence[int]) -> tuple[list[Column], list[Doubt]]:
    """Amounts take the currency that stands in a column of its own."""
    named = [at for at, column in enumerate(columns) if _names_currencies(column, rows)]
    settled, doubts = list(columns), []
    for at, column in enumerate(columns) if named else ():
        if column.kind != "number" or any(column.units):
            continue
        nearest = min(named, key=lambda other: (abs(other - at), other < at))
        priced = replace(column, units=[text.upper() for text in columns[nearest].texts])
        if abs(nearest - at) == 1 or any("." in value for value in column.values):
            settled[at] = priced
        else:
            name = columns[nearest].name
            cause = f"{column.name} may be in the currencies under {name}. Add: by {name}"
            doubts.append(Doubt(cause, priced))
    return settled, doubts


def _names_currencies(column: Column, rows: Sequence[int]) -> bool:
    if column.kind != "text":
        return False
    texts = {column.texts[row].upper() for row in rows} - {""}
    known = sum(map(is_currency, texts)) if all(len(text) <= 4 for text in texts) else 0
    return known * 2 > len(texts)


def _shown_unit(text: str, value: Decimal) -> str:
    """A format may show 61,200 as "£61 k", and then only the currency holds for the value."""
    if not (amount := amount_of(text)):
        return ""
    is_scaled = all(abs(Decimal(shown)) * 100 < abs(value) - 1 for shown in filter(None, amount[:2]))
    return " ".join(filter(is_currency, amount.unit.split())) if is_scaled else amount.unit


def _with_sides(column: Column) -> Column:
    """DR is a minus. So is CR where it alone marks the exceptions, as on a card's statement."""
    sides = {unit: found[1].upper() for unit in set(column.units) if (found := _SIDE.search(unit))}
    if not sides:
        return column
    has_plain = any(
        value and unit not in sides for value, unit in zip(column.values, column.units, strict=True)
    )
    minus = "CR" if has_plain and "DR" not in sides.values() else "DR"
    values = [
        f"-{value.lstrip('-')}" if value and sides.get(unit) == minus else value
        for value, unit in zip(column.values, column.units, strict=True)
    ]
    return replace(column, values=values, units=[_SIDE.sub("", unit) for unit in column.units])


def _with_units(column: Column) -> Column:
    """EUR is €, and a currency that is written once, or in the heading, holds for the bare figures too."""
    written = set(column.units) - {""}
    same = {code: sign for code, sign in SYMBOLS.items() if {code, sign} <= written}
    same |= {unit: f"{unit}s" for unit in written if len(unit) > 1 and f"{unit}s" in written}
    units = {same.get(unit, unit) for unit in written}
    stated = set(filter(is_currency, _HEADING_PARTS.findall(column.name))) or units
    if len(stated) == 1 and is_currency(only := stated.pop()):
        same[""] = SYMBOLS[only] if SYMBOLS.get(only) in units else only
    return replace(column, units=[same.get(unit, unit) for unit in column.units]) if same else column
