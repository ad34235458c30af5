"""Figures as bars: across for groups, and upright on a time line for periods. Each unit has its own scale."""

from collections.abc import Sequence
from datetime import date
from itertools import groupby

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from app.desktop.look.theme import theme
from app.desktop.look.widgets import tooltip
from knowledge_base.tables.computing import Figure

MOST_BARS = 60  # of groups, for each unit
_TIME_LINE_HEIGHT = 190
_GAP = 8
_ALIGN = Qt.AlignmentFlag


class Chart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Chart of the figures")
        self._panels: list[tuple[list[Figure], bool]] = []  # with whether each is a time line
        self.bars: list[tuple[QRectF, Figure]] = []  # as they were last drawn

    def show_figures(self, figures: Sequence[Figure], is_over_time: bool) -> None:
        self._panels = []
        for _, same in groupby(sorted(figures, key=lambda one: one.unit), lambda one: one.unit):
            own = list(same)
            dated = [one for one in own if is_over_time and _moment(one.group) is not None]
            rest = [one for one in own if not is_over_time or _moment(one.group) is None][:MOST_BARS]
            self._panels += [panel for panel in ((dated, True), (rest, False)) if panel[0]]
        self.setMinimumHeight(sum(self._height(*panel) + 2 * _GAP for panel in self._panels))
        self.setAccessibleDescription("; ".join(f"{one.group}: {one.written}" for one in figures[:MOST_BARS]))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        self.bars, top = [], _GAP
        with QPainter(self) as painter:
            painter.setPen(QColor(theme().colour("ink")))
            for figures, is_time_line in self._panels:
                area = QRectF(0, top, self.width() - _GAP, self._height(figures, is_time_line))
                (self._draw_time_line if is_time_line else self._draw_groups)(painter, area, figures)
                top += int(area.height()) + 2 * _GAP

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            near = (one for bar, one in self.bars if bar.adjusted(-3, -6, 3, 6).contains(event.pos()))
            figure = next(near, None)
            QToolTip.showText(
                event.globalPos(), tooltip(f"{figure.group}: {figure.written}") if figure else ""
            )
            return True
        return super().event(event)

    def _height(self, figures: Sequence[Figure], is_time_line: bool) -> int:
        line = self.fontMetrics().height() + _GAP
        return theme().scaled(_TIME_LINE_HEIGHT) if is_time_line else line * len(figures)

    def _draw_groups(self, painter: QPainter, area: QRectF, figures: Sequence[Figure]) -> None:
        metrics, step = self.fontMetrics(), area.height() / len(figures)
        names = min(
            max(metrics.horizontalAdvance(one.group[:80]) for one in figures) + 2, area.width() * 0.35
        )
        values = max(metrics.horizontalAdvance(one.written) for one in figures) + _GAP
        low, high = _extent(figures)
        scale = max(area.width() - names - values - _GAP, 1) / (high - low)
        zero = names + _GAP - low * scale
        for at, figure in enumerate(figures):
            line = QRectF(0, area.top() + at * step, area.width(), step)
            name = metrics.elidedText(figure.group[:200], Qt.TextElideMode.ElideRight, int(names))
            painter.drawText(line, _ALIGN.AlignVCenter, name)
            painter.drawText(line, _ALIGN.AlignVCenter | _ALIGN.AlignRight, figure.written)
            self._bar(painter, QRectF(zero, line.top() + 4, float(figure.value) * scale, step - 8), figure)
        painter.fillRect(QRectF(zero, area.top(), 1, area.height()), QColor(theme().colour("edge")))

    def _draw_time_line(self, painter: QPainter, area: QRectF, figures: Sequence[Figure]) -> None:
        """A period without rows stays as a gap. A label is left off where it would run into another."""
        metrics, line = self.fontMetrics(), self.fontMetrics().height() + 2
        moments = [_moment(one.group) or 0 for one in figures]
        step = area.width() / (moments[-1] - moments[0] + 1)
        low, high = _extent(figures)
        scale = (area.height() - line * (3 if low else 2)) / (high - low)
        zero = area.top() + line + high * scale
        ends = {"name": -1e9, "value": -1e9}
        for figure, moment in zip(figures, moments, strict=True):
            middle, width = (moment - moments[0] + 0.5) * step, min(max(step * 0.7, 1), 64)
            tip = zero - float(figure.value) * scale
            self._bar(painter, QRectF(middle - width / 2, zero, width, tip - zero), figure)
            labels = {
                "name": (figure.group, area.bottom() - line),
                "value": (figure.written, tip - line * (tip <= zero)),
            }
            for kind, (text, top) in labels.items():
                size = metrics.horizontalAdvance(text) + 2
                left = min(max(middle - size / 2, 0), area.width() - size)
                if left > ends[kind] + 2 and (kind == "name" or size < step * 1.2):
                    painter.drawText(QRectF(left, top, size, line), _ALIGN.AlignCenter, text)
                    ends[kind] = left + size
        if ends["value"] < 0:
            painter.drawText(
                area, _ALIGN.AlignTop, f"Highest: {max(figures, key=lambda one: one.value).written}"
            )
        painter.fillRect(QRectF(0, zero, area.width(), 1), QColor(theme().colour("edge")))

    def _bar(self, painter: QPainter, box: QRectF, figure: Figure) -> None:
        painter.fillRect(
            box.normalized(), QColor(theme().colour("bad" if float(figure.value) < 0 else "accent"))
        )
        self.bars.append((box.normalized(), figure))


def _extent(figures: Sequence[Figure]) -> tuple[float, float]:
    """Bars start at zero."""
    values = [0, *(float(one.value) for one in figures)]
    return min(values), max(values) if max(values) > min(values) else 1


def _moment(period: str) -> int | None:
    """The count of years, months or days up to a period that is written in ISO form."""
    if not period[:4].isdecimal():
        return None
    year, *rest = map(int, period.split("-"))
    return date(year, *rest).toordinal() if len(rest) == 2 else year * 12 + rest[0] if rest else year
