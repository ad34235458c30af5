"""A table's rows, of which only those in view are ever drawn."""

from collections.abc import Mapping, Sequence, Set
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QTableView

from app.desktop.look.theme import theme
from app.desktop.look.widgets import tooltip
from knowledge_base.tables.model import Column, Table

_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_NO_PARENT = QModelIndex()
_WIDEST_COLUMN = 260
_MEASURED_ROWS = 100


class _Model(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.columns: Sequence[Column] = ()
        self.rows: Sequence[int] = ()
        self.left_out: Mapping[int, str] = {}
        self.cited: int | None = None
        self.deciding = ""
        self.used: Set[int] | None = None  # by the query, if there is one

    def rowCount(self, parent: _Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: _Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return str(self.rows[section] + 1) if role == _Role.DisplayRole else None
        column = self.columns[section]
        facts = {_Role.DisplayRole: column.name, _Role.ToolTipRole: tooltip(column.name)}
        return _alignment(column) if role == _Role.TextAlignmentRole else facts.get(_Role(role))

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        row, column = self.rows[index.row()], self.columns[index.column()]
        is_cited, is_deciding = row == self.cited, column.name == self.deciding
        is_deciding &= self.used is None or row in self.used
        match role:
            case _Role.DisplayRole:
                return "〃" if column.merged.get(row, row) != row else column.texts[row]
            case _Role.TextAlignmentRole:
                return _alignment(column)
            case _Role.ForegroundRole if row in self.left_out:
                return QColor(theme().colour("faint"))
            case _Role.BackgroundRole if is_cited and (is_deciding or not self.deciding):
                return QColor(theme().colour("mark"))
            case _Role.BackgroundRole if is_cited or is_deciding:
                return QColor(theme().colour("warn_wash" if is_cited else "accent_wash"))
            case _Role.ToolTipRole if row in self.left_out:
                return tooltip(f"Left out: {self.left_out[row]}")
            case _Role.ToolTipRole if column.texts[row]:
                value = column.values[row] if column.kind in ("number", "date") else ""
                return tooltip(column.texts[row] + (f"\nValue: {value}" if value else ""))
        return None


def _alignment(column: Column) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if column.is_addable else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter


class RowsView(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Rows of the table")
        self.setModel(model := _Model())
        self._model = model
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setResizeContentsPrecision(_MEASURED_ROWS)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.horizontalHeader().setHighlightSections(False)

    def show_rows(
        self,
        table: Table,
        rows: Sequence[int],
        left_out: Mapping[int, str],
        cited: int | None,
        deciding: str,
        used: Set[int] | None,
    ) -> None:
        model = self._model
        model.beginResetModel()
        model.columns, model.rows, model.left_out = table.columns, rows, left_out
        model.cited, model.deciding, model.used = cited, deciding, used
        model.endResetModel()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.resizeColumnsToContents()
        for at in range(len(table.columns)):
            self.setColumnWidth(at, min(self.columnWidth(at) + 6, theme().scaled(_WIDEST_COLUMN)))
        self.reveal()

    def reveal(self) -> None:
        """Bring the cited row and the deciding column into view."""
        model = self._model
        row = model.rows.index(model.cited) if model.cited in model.rows else 0
        column = next((at for at, one in enumerate(model.columns) if one.name == model.deciding), 0)
        self.scrollTo(model.index(row, 0), QAbstractItemView.ScrollHint.PositionAtCenter)
        self.scrollTo(model.index(row, column))

    def forget(self) -> None:
        self.show_rows(Table("", [], []), (), {}, None, "", None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Qt would copy only one cell of a selection."""
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
            return
        lines: dict[int, list[str]] = {}
        for index in sorted(self.selectedIndexes(), key=lambda one: (one.row(), one.column())):
            lines.setdefault(index.row(), []).append(index.data())
        QGuiApplication.clipboard().setText("\n".join(map("\t".join, lines.values())))
