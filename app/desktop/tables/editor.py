"""A query as a few lists to choose from, so that nobody has to know its language."""

from collections.abc import Iterable
from functools import partial
from itertools import islice

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QFrame

from app.desktop.look.widgets import button, clear, label, named, row, stack
from knowledge_base.tables.filters import exact_operand
from knowledge_base.tables.model import Table
from knowledge_base.tables.query import BLANK, DATE_TESTS, PERIODS, TESTS, Condition, Query

_VERBS = {"count": "Count", "sum": "Sum", "mean": "Mean", "max": "Highest", "min": "Lowest"}
_MOST_SUGGESTIONS = 200
_TYPING_PAUSE_MS = 250


def _choice(name: str) -> QComboBox:
    box = named(QComboBox(), name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(4)
    return box


def _fill(box: QComboBox, options: Iterable[tuple[str, str]], current: str) -> None:
    """Each option is its key and its text."""
    box.clear()
    for key, text in options:
        box.addItem(text, key)
    box.setCurrentIndex(max(box.findData(current), 0))


class _Filter(QFrame):
    changed = Signal()

    def __init__(self, table: Table, condition: Condition, number: int) -> None:
        super().__init__()
        self._table = table
        self._column, self._test = _choice(f"Column of filter {number}"), _choice(f"Test of filter {number}")
        self.operand = _choice(f"Value of filter {number}")
        self.operand.setEditable(True)
        self.operand.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.remover = button(f"Remove filter {number}", role="icon", glyph="close")
        _fill(self._column, ((one.name, one.name) for one in table.columns), condition.column)
        self._offer(condition.test, condition.operand)
        pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        pause.timeout.connect(self.changed)
        self.operand.editTextChanged.connect(lambda _: pause.start())
        self._column.activated.connect(lambda _: self._offer("=", ""))
        for box in (self._column, self._test):
            box.activated.connect(self.changed)
        line = row(label("where" if number == 1 else "and", "muted", wrap=False), gap=6)
        for box, share in ((self._column, 4), (self._test, 3), (self.operand, 4)):
            line.addWidget(box, share)
        line.addWidget(self.remover)
        self.setLayout(line)

    @property
    def condition(self) -> Condition:
        return Condition(
            self._column.currentData(), self._test.currentData(), self.operand.currentText().strip()
        )

    def _offer(self, test: str, operand: str) -> None:
        column = self._table.column(self._column.currentData())
        tests = DATE_TESTS if column.kind == "date" else TESTS
        _fill(self._test, islice(tests.items(), 3 if column.kind == "text" else None), test)
        if column.kind == "date":
            offered = sorted({value[:7] for value in column.values} - {""})
        else:
            offered = list(filter(None, dict.fromkeys(column.texts[at] for at in self._table.rows)))
        self.operand.clear()
        self.operand.addItems([*(exact_operand(column, text) for text in offered[:_MOST_SUGGESTIONS]), BLANK])
        self.operand.setEditText(operand)
        if field := self.operand.lineEdit():
            field.setPlaceholderText("YYYY-MM-DD" if column.kind == "date" else "Any")


class QueryEditor(QFrame):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._table = Table("", [], [])
        self._verb, self._column, self._by = _choice("Figure"), _choice("Column"), _choice("Grouping")
        self._groupings: list[tuple[str, str]] = []  # a column and a period
        self._filters: list[_Filter] = []
        self._verb.activated.connect(lambda _: self._offer_columns(self._column.currentData()))
        for box in (self._verb, self._column, self._by):
            box.activated.connect(self.changed)
        first = row(gap=6)
        for box, share in ((self._verb, 3), (self._column, 4), (self._by, 5)):
            first.addWidget(box, share)
        first.addWidget(button("Add a filter", self._add_filter, "icon", "filter"))
        self._lines = stack(gap=6)
        self.setLayout(stack(first, self._lines, gap=6))

    @property
    def query(self) -> Query:
        """A filter without a value lets every row through."""
        conditions = tuple(one.condition for one in self._filters if one.condition.operand)
        by, period = self._groupings[self._by.currentIndex()]
        return Query(self._verb.currentData(), self._column.currentData() or "", by, period, conditions)

    def show_query(self, table: Table, query: Query) -> None:
        self._table = table
        verbs = [verb for verb in _VERBS if verb == "count" or self._measurable(verb)]
        _fill(self._verb, ((verb, _VERBS[verb]) for verb in verbs), query.verb)
        self._offer_columns(query.column)
        self._groupings = [("", "")] + [
            (column.name, period)
            for column in table.columns
            for period in ("", *(PERIODS if column.kind == "date" else ()))
        ]
        self._by.clear()
        self._by.addItems(
            [
                f"by {Query(by=by, period=period).grouping}" if by else "in all"
                for by, period in self._groupings
            ]
        )
        chosen = (query.by, query.period)
        self._by.setCurrentIndex(self._groupings.index(chosen) if chosen in self._groupings else 0)
        self._show_filters(query.conditions)

    def _measurable(self, verb: str) -> list[str]:
        return [
            one.name
            for one in self._table.columns
            if (one.is_addable if verb in ("sum", "mean") else one.values)
        ]

    def _offer_columns(self, current: str) -> None:
        verb = self._verb.currentData()
        if verb == "count":
            _fill(self._column, [("", "of rows")], "")
        else:
            names = self._measurable(verb)
            _fill(self._column, ((name, name) for name in names), current if current in names else names[-1])

    def _show_filters(self, conditions: Iterable[Condition]) -> None:
        clear(self._lines)
        self._filters = [_Filter(self._table, one, number) for number, one in enumerate(conditions, 1)]
        for one in self._filters:
            one.changed.connect(self.changed)
            one.remover.clicked.connect(partial(self._remove_filter, one))
            self._lines.addWidget(one)

    def _add_filter(self) -> None:
        self._show_filters([*(one.condition for one in self._filters), Condition("", "=", "")])
        self._filters[-1].operand.setFocus(Qt.FocusReason.OtherFocusReason)

    def _remove_filter(self, gone: _Filter, *_: object) -> None:
        self._show_filters([one.condition for one in self._filters if one is not gone])
        self.changed.emit()
