"""How a conversation looks in the sidebar: its title and date, and below them what a search found."""

from collections.abc import Callable
from datetime import date, datetime

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QTextLayout
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from app import history
from app.desktop.children.records import Found
from app.desktop.look.theme import theme

_Index = QModelIndex | QPersistentModelIndex
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


class HistoryEntry(QStyledItemDelegate):
    def __init__(self, view: QListView, found_at: Callable[[int], Found]) -> None:
        super().__init__(view)
        self._view, self._found_at = view, found_at

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        size = super().sizeHint(option, index)
        return size + QSize(0, self._view.fontMetrics().height() if self._found_at(index.row()).match else 0)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        (listed, match), view = self._found_at(index.row()), self._view
        view.style().drawPrimitive(QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, view)
        line = view.fontMetrics().height()
        box = option.rect.adjusted(10, 0, -8, -line if match else 0)
        small, when = view.font(), _when(listed.updated)
        small.setPointSizeF(small.pointSizeF() * 0.82)
        painter.save()
        painter.setFont(small)
        painter.setPen(QColor(theme().colour("muted")))
        painter.drawText(box, _MIDDLE | Qt.AlignmentFlag.AlignRight, when)
        room = box.width() - painter.fontMetrics().horizontalAdvance(when) - 6
        if match:
            _paint_match(painter, QRect(box.left(), box.bottom() - 4, box.width(), line), match, small)
        box.setWidth(room)
        painter.setLayoutDirection(Qt.LayoutDirection.LayoutDirectionAuto)
        painter.setFont(view.font())
        painter.setPen(QColor(theme().colour("ink")))
        painter.drawText(
            box, _MIDDLE, view.fontMetrics().elidedText(listed.title, Qt.TextElideMode.ElideRight, room)
        )
        painter.restore()


def _paint_match(painter: QPainter, box: QRect, match: history.Match, font: QFont) -> None:
    """The marks are laid behind one whole line, which keeps joined and right-to-left scripts intact."""
    text = QFontMetrics(font).elidedText(match.text, Qt.TextElideMode.ElideRight, box.width())
    marks = []
    for start, end in match.spans:
        mark = QTextLayout.FormatRange()
        mark.start, mark.length = _units(text[:start]), _units(text[start:end])
        mark.format.setBackground(QColor(theme().colour("mark")))
        mark.format.setForeground(QColor(theme().colour("ink")))
        marks.append(mark)
    layout = QTextLayout(text, font)
    layout.setFormats(marks)
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    layout.draw(painter, QPointF(box.topLeft()))


def _units(text: str) -> int:
    """Qt counts in UTF-16."""
    return len(text.encode("utf-16-le")) // 2


def _when(moment: str) -> str:
    local, today = datetime.fromisoformat(moment).astimezone(), date.today()
    if local.date() == today:
        return f"{local:%H:%M}"
    return f"{local.day} {local:%b}" if local.year == today.year else str(local.year)
