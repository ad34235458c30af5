"""Tells totals from rows of data, by their formulas and their arithmetic. No label is understood.

A row that equals the sum of its neighbours may do so by chance, as 30 does after 10 and 20. So each match
gets odds against chance. Long odds make a total, and short ones a doubt.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise

from knowledge_base.tables.model import Column

TOTAL, MEAN, CLOSING = "a total of other rows", "an average of other rows", "a line below the total"

_SURE = 25.0  # odds from which a match in the last row is a total
_RARE_PLACE = 40.0  # how much longer they must be anywhere else
_SET_OFF = 50.0  # what it is worth that the row looks different
_AFTER_GAP = 10.0  # and that a blank row stands above it
_PEER = 4.0  # how much longer they must be for each further subtotal that is vouched for
_MISMATCH = 20.0  # what each figure costs that is no sum
_LONGEST_FOOT = 6  # rows
_MOST_STARTS = 3  # levels of subtotals, beside the grand total
_MOST_WEIGHED = 1000  # of the rows that a total adds up
_NEARLY = Decimal("0.02")
_LEAST_CENT = Decimal("0.01")

_Key = tuple[int, str]  # a column and a unit
_Look = tuple[bool, frozenset[int]]  # whether a row is bold, and which labels it lacks


@dataclass
class Totals:
    sure: dict[int, str] = field(default_factory=dict)
    doubtful: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class _Match:
    row: int
    odds: float
    addends: int
    is_set_off: bool


@dataclass(frozen=True)
class _Start:
    """Where a run of rows may begin, with the sums before it."""

    count: int
    sums: dict[_Key, Decimal]


def find_totals(
    columns: Sequence[Column],
    rows: Sequence[int],
    bold: Collection[int],
    by_formula: Collection[int],
    breaks: Collection[int],
) -> Totals:
    """`breaks` are the rows that follow a gap or a subheading."""
    ledger = _Ledger(columns, rows, bold, by_formula, breaks)
    totals = Totals(dict.fromkeys(by_formula, TOTAL))
    if len(ledger.rows) > 1 and ledger.measures:
        ledger.judge(ledger.matches(ledger.rows), ledger.rows[-1], totals)
        if not totals.sure:
            # Some tables give the total first.
            upward = ledger.matches(ledger.rows[::-1], is_upward=True)
            ledger.judge([match for match in upward if match.odds >= _SURE], None, totals)
        ledger.read_foot(totals)
    totals.doubtful = [row for row in dict.fromkeys(totals.doubtful) if row not in totals.sure]
    return totals


class _Ledger:
    def __init__(
        self,
        columns: Sequence[Column],
        rows: Sequence[int],
        bold: Collection[int],
        by_formula: Collection[int],
        breaks: Collection[int],
    ) -> None:
        self._bold, self._by_formula, self._breaks = bold, by_formula, breaks
        self.measures = [
            column
            for column in columns
            if column.is_addable and not (column is columns[0] and _counts_up(column, rows))
        ]
        self._labels = [
            column.values or column.texts for column in columns if all(column is not m for m in self.measures)
        ]
        self._names = [column.texts for column in columns if column.kind == "text"]
        self.rows = [row for row in rows if row in by_formula or any(c.values[row] for c in self.measures)]

    def figures(self, row: int) -> dict[_Key, Decimal]:
        return {
            (at, column.units[row]): Decimal(column.values[row])
            for at, column in enumerate(self.measures)
            if column.values[row] and column.merged.get(row, row) == row
        }

    def look(self, row: int) -> _Look:
        return row in self._bold, frozenset(at for at, texts in enumerate(self._labels) if not texts[row])

    def is_set_off(self, row: int, others: Sequence[int]) -> bool:
        """Whether it alone is bold, lacks a label that they all have, or adds to their common name."""
        if row in self._bold and not any(other in self._bold for other in others):
            return True
        if any(not texts[row] and all(texts[other] for other in others) for texts in self._labels):
            return True
        return any(
            set(texts[others[-1]].split() or [""]) < set(texts[row].split())
            and all(texts[other] == texts[others[-1]] for other in others)
            for texts in self._names
        )

    def matches(self, rows: Sequence[int], is_upward: bool = False) -> list[_Match]:
        found = self._with_true_looks(rows, is_upward, trusts_plain=True)
        if any(not match.is_set_off and match.row != rows[-1] for match in found):
            # Where the last row adds them in, the plain ones matched by chance.
            strict = self._with_true_looks(rows, is_upward, trusts_plain=False)
            if strict and strict[-1].row == rows[-1] and strict[-1].addends > 2:
                return strict
        return found

    def _with_true_looks(self, rows: Sequence[int], is_upward: bool, trusts_plain: bool) -> list[_Match]:
        """A look that ordinary rows share sets nothing off, which shows only after a first pass."""
        found = list(self._scan(rows, (), is_upward, trusts_plain))
        if not any(match.is_set_off for match in found):
            return found
        matched = {match.row for match in found}
        looks = [self.look(row) for row in rows if row not in matched and row not in self._by_formula]
        usual = max(counts := Counter(looks), key=counts.__getitem__)
        # What follows the last usual row may be an invoice's tax, which looks like its totals.
        ordinary = set(looks[: len(looks) - looks[::-1].index(usual)])
        proven = {self.look(match.row) for match in found if match.addends > 1}
        ordinary |= {self.look(match.row) for match in found} - proven
        is_affected = any(match.is_set_off and self.look(match.row) in ordinary for match in found)
        return list(self._scan(rows, ordinary, is_upward, trusts_plain)) if is_affected else found

    def _scan(
        self, rows: Sequence[int], ordinary: Collection[_Look], is_upward: bool, trusts_plain: bool
    ) -> Iterator[_Match]:
        data: list[int] = []
        sums: dict[_Key, Decimal] = defaultdict(Decimal)
        starts = [_Start(0, {})]
        names: set[tuple[str, ...]] = set()  # of the totals so far
        for row in rows:
            figures, match = self.figures(row), None
            if row in self._breaks and not is_upward and starts[-1].count < len(data):
                starts.append(_Start(len(data), dict(sums)))
            for place in dict.fromkeys([*range(len(starts) - 1, -1, -1)[:_MOST_STARTS], 0]):
                start = starts[place]
                gaps = {key: sums[key] - start.sums.get(key, 0) - value for key, value in figures.items()}
                count = len(data) - start.count
                if count and any(
                    value and _is_close(gaps[key], value, count) for key, value in figures.items()
                ):
                    run = data[max(start.count, len(data) - _MOST_WEIGHED) :]
                    is_set_off = self.look(row) not in ordinary and self.is_set_off(row, run)
                    is_named = bool(self._names) and self._name(row) in names
                    is_exact = not all(gaps.values())
                    if not is_set_off and not (
                        (trusts_plain or row == rows[-1]) and (is_exact or not is_upward)
                    ):
                        continue
                    if match := self._match(row, run, gaps, is_set_off, is_named):
                        del starts[place + 1 :]
                        break
            if match:
                yield match
                names.add(self._name(row))
            if match or row in self._by_formula:
                starts.append(_Start(len(data), dict(sums)))
                continue
            data.append(row)
            for key, value in figures.items():
                sums[key] += value

    def _name(self, row: int) -> tuple[str, ...]:
        return tuple(texts[row] for texts in self._names)

    def _match(
        self, row: int, run: Sequence[int], gaps: dict[_Key, Decimal], is_set_off: bool, is_named: bool
    ) -> _Match | None:
        odds, most = 1.0, 0
        above = [self.figures(other) for other in run]
        for key, value in self.figures(row).items():
            addends = [figures[key] for figures in above if figures.get(key)]
            is_rounded = _is_close(gaps[key], value, len(addends)) and (is_set_off or _steps(addends) > 500)
            if addends and (not gaps[key] or is_rounded):
                most = max(most, len(addends))
                is_expected = is_set_off or row == self.rows[-1]
                odds *= _odds(value, addends, is_expected) / (len(addends) if gaps[key] else 1)
            elif addends and value != addends[-1] and not is_set_off:
                odds /= _MISMATCH
        if (
            not most
            or (most == 1 and not (is_set_off or is_named))
            or (odds < 2 and most > 1 and not is_set_off)
        ):
            return None
        odds *= _AFTER_GAP if row in self._breaks else 1
        return _Match(row, odds * (_SET_OFF if is_set_off else 1), most, is_set_off)

    def judge(self, matches: Sequence[_Match], last: int | None, totals: Totals) -> None:
        """Subtotals that divide the whole table between them vouch for each other."""
        foot = self.rows[-_LONGEST_FOOT:]
        is_closed = bool(matches) and matches[-1].row == last
        together = _PEER * math.prod(
            min(match.odds, 1e9) / _PEER for match in matches[:20] if match.addends > 1
        )
        is_vouched = is_closed and together >= _SURE
        for match in matches:
            row = match.row
            # A page ends with what is carried forward, and the next begins with it.
            is_at_edge = row + 1 in self._breaks or (row in self._breaks and row - 1 in totals.sure)
            is_placed = is_at_edge or (match.is_set_off and (row in foot or len(matches) > 1))
            is_unlikely = match.odds >= _SURE * _RARE_PLACE and (match.is_set_off or match.addends > 2)
            has_peers = len(matches) > (1 if match.addends > 1 else 2)
            if (
                is_unlikely
                or (is_placed and match.odds >= _SURE * (1 if match.is_set_off else _MISMATCH))
                or (is_vouched and (row == last or match.is_set_off or has_peers))
            ):
                totals.sure[row] = TOTAL
            elif match.odds >= _SURE or is_closed or (match.addends > 1 and self._is_largest(row)):
                totals.doubtful.append(row)

    def _is_largest(self, row: int) -> bool:
        figures = self.figures(row)
        others = (self.figures(other) for other in self.rows if other != row)
        return not any(
            abs(own.get(key, Decimal())) >= abs(value) for own in others for key, value in figures.items()
        )

    def read_foot(self, totals: Totals) -> None:
        """The last rows may also be an average, a tax on the total, or a total that is out of date."""
        data = [row for row in self.rows if row not in totals.sure]
        for row in reversed(data[-2:]):
            others = [other for other in data if other < row]
            if len(others) > 1 and (odds := self._odds_of_mean(row, others)):
                if odds >= _SURE * _RARE_PLACE or self.is_set_off(row, others) or row - 1 in totals.sure:
                    totals.sure[row] = MEAN
                elif odds >= _SURE and row == data[-1]:
                    totals.doubtful.append(row)
        data = [row for row in data if row not in totals.sure]
        first = min((row for row, what in totals.sure.items() if what == TOTAL), default=None)
        items = [row for row in data if first is None or row < first]
        below = data[len(items) :]
        if first is not None and items and below and len(below) < _LONGEST_FOOT:
            is_subtotalled = any(self._adds_up(below, row) for row in totals.sure if row > below[-1])
            if all(self._is_bare(row, items) for row in below):
                totals.sure |= dict.fromkeys(below, CLOSING)
            elif not is_subtotalled and not any(self._is_full(row, first) for row in below):
                totals.doubtful += below
        if len(data) > 1 and data[-1] == self.rows[-1] and self._may_be_total(data[-1], data[:-1]):
            totals.doubtful.append(data[-1])

    def _is_bare(self, row: int, items: Sequence[int]) -> bool:
        """Whether it lacks a label or a figure that every item has."""
        lists = [*self._labels, *(column.values for column in self.measures)]
        return any(not texts[row] and all(texts[item] for item in items) for texts in lists)

    def _is_full(self, row: int, total: int) -> bool:
        return any(texts[row] and not texts[total] for texts in self._labels)

    def _adds_up(self, rows: Sequence[int], total: int) -> bool:
        return any(
            value == sum(self.figures(row).get(key, 0) for row in rows)
            for key, value in self.figures(total).items()
        )

    def _above(self, row: int, others: Sequence[int]) -> Iterator[tuple[Decimal, list[Decimal]]]:
        """Each of the row's figures, with those of its column and unit in the other rows."""
        for (at, unit), value in self.figures(row).items():
            values, units = self.measures[at].values, self.measures[at].units
            if found := [
                Decimal(values[other]) for other in others if values[other] and units[other] == unit
            ]:
                yield value, found

    def _odds_of_mean(self, row: int, others: Sequence[int]) -> float:
        odds = 0.0
        for value, above in self._above(row, others):
            if len(set(above)) < 2:
                continue
            if abs(sum(above) / Decimal(len(above)) - value) * 2 > _last_digit(value):
                return 0
            grain = min(map(_last_digit, above))
            is_finer = value % grain != 0
            odds = (odds or 1) * (_SURE * _RARE_PLACE if is_finer else min(_steps(above), _SURE * 4))
        return odds

    def _may_be_total(self, row: int, others: Sequence[int]) -> bool:
        is_set_off = self.is_set_off(row, others)
        for value, above in self._above(row, others):
            total, is_largest = sum(above, Decimal()), abs(value) > max(map(abs, above))
            if is_set_off and (
                value == total or (is_largest and len(above) > 1 and abs(value) < 2 * abs(total))
            ):
                return True
            # Half of the sum is what a grand total comes to among subtotals that were not found.
            if len(above) > 2 and is_largest and abs(total - value) <= abs(total) * _NEARLY:
                return len(self.figures(row)) == 1 or total != value
            if (
                len(above) > 3
                and value * 2 == total
                and abs(value) >= max(map(abs, above))
                and _steps(above) > 3
            ):
                return True
        return False


def _counts_up(column: Column, rows: Sequence[int]) -> bool:
    """Rows' numbers and years are labels."""
    values = [column.values[row] for row in rows if column.values[row]]
    return (
        len(values) > 2
        and all(map(str.isdecimal, values))
        and all(int(after) == int(before) + 1 for before, after in pairwise(values))
    )


def _last_digit(value: Decimal) -> Decimal:
    return Decimal(1).scaleb(min(int(value.as_tuple().exponent), 0))


def _is_close(gap: Decimal, total: Decimal, count: int) -> bool:
    """Within what rounding the shown figures can explain."""
    size = abs(gap)
    return not gap or (
        count > 1 and size <= 3 and size * 2 <= _last_digit(total) * min(count, 6) < abs(total) / 10
    )


def _steps(addends: Sequence[Decimal]) -> float:
    """How many figures of their size and roundness there are: 3 for 10, 20 and 30."""
    cents = [int(abs(addend) / _LEAST_CENT**2) for addend in addends[-_MOST_WEIGHED:]]
    return min(max(cents, default=0) / (math.gcd(*cents) or 1), 1e9) or 1


def _odds(value: Decimal, addends: Sequence[Decimal], is_expected: bool) -> float:
    """Against a further figure like these being their sum."""
    sizes = set(map(abs, addends))
    if len(addends) == 1 or abs(value) in sizes:
        return 1  # amounts recur, and others may have cancelled out
    if abs(value) > max(sizes) and len({addend > 0 for addend in addends}) == 1:
        return math.factorial(min(len(addends), 8)) * _steps(addends)
    # Gains and losses keep a sum within reach of every row, and each has its chance to meet it.
    return _steps(addends) if is_expected else min(_steps(addends) / len(addends), _SURE * _MISMATCH)
