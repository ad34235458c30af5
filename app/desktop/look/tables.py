"""How a table in an article looks."""

from collections.abc import Sequence

from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QTextFrameFormat,
    QTextLength,
    QTextTableCellFormat,
    QTextTableFormat,
)

from app.desktop.look.theme import theme

_PADDING = 5
_SLACK = 2 * _PADDING + 4
_UNBROKEN_WIDTH = 140  # a value up to this wide stays on one line, and the table scrolls sideways instead
_LONGEST_WORD = 40  # in characters; only a longer one is broken
_MEASURED_CHARACTERS = 200


def table_format(columns: Sequence[Sequence[str]], metrics: QFontMetrics, room: int) -> QTextTableFormat:
    """Qt's own widths would squeeze a wide table until its figures break in two."""

    def width_of(text: str) -> int:
        return metrics.horizontalAdvance(text[:_MEASURED_CHARACTERS]) + _SLACK

    wanted = [max(map(width_of, column)) for column in columns]
    words = [max(" ".join(column).split(), key=len, default="")[:_LONGEST_WORD] for column in columns]
    least = [
        min(width, max(_UNBROKEN_WIDTH, width_of(word))) for width, word in zip(wanted, words, strict=True)
    ]
    share = min(max(room - sum(least), 0) / (sum(wanted) - sum(least) or 1), 1)
    widths = [low + (high - low) * share for low, high in zip(least, wanted, strict=True)]
    shape = QTextTableFormat()
    shape.setColumnWidthConstraints([QTextLength(QTextLength.Type.FixedLength, width) for width in widths])
    shape.setBorder(0)
    shape.setBorderCollapse(True)
    shape.setCellPadding(_PADDING)
    shape.setTopMargin(8)
    shape.setBottomMargin(14)
    return shape


def cell_format(is_heading: bool) -> QTextTableCellFormat:
    shape = QTextTableCellFormat()
    shape.setBorder(1)
    shape.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
    shape.setBorderBrush(QColor(theme().colour("line")))
    if is_heading:
        shape.setBackground(QColor(theme().colour("side")))
    return shape
