"""A document's table with a query over it: the figure, the rows behind it, and a chart."""

import re
from dataclasses import replace
from decimal import Decimal
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QFrame, QScrollArea, QStackedWidget

from app.desktop.children import tables
from app.desktop.children.reading import TableSpot
from app.desktop.children.tables import Wanted, Worked
from app.desktop.look import dialogs
from app.desktop.look.widgets import Segments, button, clear, label, named, notice, row, stack
from app.desktop.services import Services
from app.desktop.tables.chart import MOST_BARS, Chart
from app.desktop.tables.editor import QueryEditor
from app.desktop.tables.rows import RowsView
from app.desktop.worker import Call
from knowledge_base.tables.model import Table
from knowledge_base.tables.query import Query


class TableView(QFrame):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self.setAccessibleName("Table and query")
        self._services = services
        self._wanted: Wanted | None = None
        self._spot = TableSpot(())
        self._worked: Worked | None = None
        self._call: Call | None = None
        self._which = named(QComboBox(), "Which table")
        self._which.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._which.activated.connect(self._change_table)
        self._editor = QueryEditor()
        self._editor.changed.connect(self._change_query)
        self._words, self._figure = (
            label(role="muted", selectable=True),
            label(role="heading", selectable=True),
        )
        self._remarks, self._refusal = label(role="small", selectable=True), stack()
        self._mode = Segments({"used": "Rows used", "all": "All rows", "chart": "Chart"}, "used")
        self._mode.chosen.connect(self._show_body)
        self._saver = button("Save as CSV", self._save, "quiet", "download")
        self.rows, self.chart = RowsView(), Chart()
        self.chart.setObjectName("column")
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setWidget(self.chart)
        self._bodies = QStackedWidget()
        self._bodies.addWidget(self.rows)
        self._bodies.addWidget(self._scroller)
        result = stack(self._words, self._figure, self._remarks, self._refusal, gap=2)
        layout = stack(
            self._which, self._editor, result, row(self._mode, None, self._saver), margins=(18, 10, 18, 12)
        )
        layout.addWidget(self._bodies, 1)
        self.setLayout(layout)

    def open(self, title: str, library: str, spot: TableSpot) -> None:
        """Asked again for the same, it keeps the user's changes."""
        if self._wanted and (self._wanted.title, self._wanted.library, self._spot) == (title, library, spot):
            return
        self.forget()
        self._spot = spot
        self._which.addItems(spot.names)
        self._which.setCurrentIndex(spot.number)
        self._which.setVisible(len(spot.names) > 1)
        self._ask(Wanted(title, library, spot.number, spot.query), is_new=True)

    def forget(self) -> None:
        self._wanted = self._worked = None
        self._which.clear()
        self._editor.show_query(Table("", [], []), Query())
        self.rows.forget()
        self.chart.show_figures((), False)
        clear(self._refusal)
        for text in (self._words, self._figure, self._remarks):
            text.clear()

    def _change_table(self, number: int) -> None:
        if self._wanted:
            self._ask(replace(self._wanted, number=number, query=""), is_new=True)

    def _change_query(self) -> None:
        if self._wanted and self._worked and self._editor.query != self._wanted.query:
            self._ask(replace(self._wanted, query=self._editor.query), is_new=False)

    def _ask(self, wanted: Wanted, is_new: bool) -> None:
        if self._call:
            self._services.reader.withdraw(self._call)
        self._wanted = wanted
        self._worked = None if is_new else self._worked
        self._call = Call(tables.work, (wanted,), partial(self._arrive, wanted), self._services.complain)
        self._services.submit_reading(self._call)

    def _arrive(self, wanted: Wanted, worked: Worked) -> None:
        if wanted is not self._wanted:
            return
        before, self._worked = self._worked, worked
        table, query, outcome = worked.table, worked.query, worked.outcome
        if before is None:
            self._editor.show_query(table, query or Query())
        figures = outcome.figures if outcome else []
        self._words.setText(query.in_words(table) if query else f"{len(table.rows):,} rows")
        self._figure.setText(_headline(worked))
        used = [f"From {len(outcome.behind):,} of the {len(table.rows):,} rows."] if outcome else []
        is_cut = bool(query and query.by and not _is_over_time(worked)) and len(figures) > MOST_BARS
        cut = [f"The chart has the first {MOST_BARS} groups, and the CSV all."] * is_cut
        self._remarks.setText(" ".join([*used, *(worked.remarks if outcome else table.notes), *cut]))
        for text in (self._figure, self._remarks):
            text.setVisible(bool(text.text()))
        clear(self._refusal)
        if worked.refusal:
            self._refusal.addWidget(notice(worked.refusal, "warn"))
        self._saver.setEnabled(not worked.refusal)
        has_chart = bool(query and query.by and figures and isinstance(figures[0].value, Decimal))
        self.chart.show_figures(figures if has_chart else (), _is_over_time(worked))
        modes = ["used"] * bool(outcome) + ["all"] + ["chart"] * has_chart
        is_regrouped = has_chart and query and not (before and before.query and before.query.by == query.by)
        keeps_mode = before and before.outcome and self._mode.current in modes
        self._mode.offer(modes)
        wants_chart = is_regrouped and (before or self._spot.row is None)
        self._mode.choose("chart" if wants_chart else self._mode.current if keeps_mode else modes[0])
        self._show_body()

    def _show_body(self) -> None:
        if not (self._worked and self._wanted):
            return
        table, query, outcome = self._worked.table, self._worked.query, self._worked.outcome
        self._bodies.setCurrentWidget(self._scroller if self._mode.current == "chart" else self.rows)
        is_cited = self._wanted.number == self._spot.number
        self.rows.show_rows(
            table,
            outcome.behind if outcome and self._mode.current == "used" else range(len(table.lines)),
            outcome.left_out if outcome else table.asides,
            self._spot.row if is_cited else None,
            (query and query.column) or (self._spot.column if is_cited else ""),
            set(outcome.behind) if outcome else None,
        )
        QTimer.singleShot(0, self.rows, self.rows.reveal)  # once the layout has given it its size

    def _save(self) -> None:
        """The figures while the chart is in view, and otherwise the rows."""
        if not self._wanted:
            return
        wanted = replace(self._wanted, query="") if self._mode.current == "all" else self._wanted
        of_figures = self._mode.current == "chart"
        name = " ".join([*re.findall(r"\w+", wanted.title[:60]), "figures" if of_figures else "rows"])
        if path := dialogs.pick_destination(self, "Save as CSV", f"{name}.csv"):
            self._services.submit_reading(
                Call(
                    tables.save_csv,
                    (wanted, path, of_figures),
                    lambda _: self._services.notified.emit(f"Saved to {path}.", "good"),
                    self._services.complain,
                )
            )


def _is_over_time(worked: Worked) -> bool:
    return bool(worked.query and worked.query.by and worked.table.column(worked.query.by).kind == "date")


def _headline(worked: Worked) -> str:
    if not (worked.query and worked.outcome):
        return ""
    figures = worked.outcome.figures
    if not figures:
        return "No row has a figure" if worked.outcome.rows else "No row matches"
    if worked.query.by and len(figures) > 1 and isinstance(figures[0].value, Decimal):
        return f"{len({figure.group for figure in figures}):,} groups"
    texts = [f"{one.group[:40]}: {one.written}" if one.group else one.written for one in figures[:12]]
    return " · ".join(texts) + " …" * (len(figures) > len(texts))
