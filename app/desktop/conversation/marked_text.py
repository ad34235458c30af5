"""A draft's text with its claims marked. A click or the arrow keys choose one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QKeyEvent,
    QMouseEvent,
    QResizeEvent,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QTextBrowser, QTextEdit

from app.agent.runs import Statement
from app.desktop.look.theme import SERIF, theme
from app.export import wording
from app.research.review.draft import UserDraft
from app.research.review.marking import located

_Line = QTextCharFormat.UnderlineStyle
# Wash, ink and underline. The line tells them apart for those who cannot see the colours.
_LOOKS = {
    "supported": ("accent_wash", "accent", _Line.NoUnderline),
    "contradicted": ("bad_wash", "bad", _Line.WaveUnderline),
    "unsupported": ("warn_wash", "warn", _Line.DotLine),
}
_STEPS = {Qt.Key.Key_Right: 1, Qt.Key.Key_Left: -1}
_SHARE_OF_WINDOW = 0.42  # so that the chosen claim's quote stays in view below it


@dataclass(frozen=True)
class _Mark:
    start: int  # as Qt counts
    end: int
    claim: Statement


class MarkedText(QTextBrowser):
    chosen = Signal(object)  # a claim

    def __init__(self, draft: UserDraft) -> None:
        super().__init__()
        self.setAccessibleName("The draft")
        self.setAcceptDrops(False)
        self.setTabChangesFocus(True)
        self.setMouseTracking(True)
        self._draft = draft
        self._marks: list[_Mark] = []
        self._current = -1
        self.document().setDocumentMargin(0)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        theme().changed.connect(self._write)
        self._write()

    def show_marks(self, statements: Sequence[Statement]) -> None:
        """Only the new ones are painted, so a long draft does not slow the window."""
        claims, text = list(located(self._draft.text, statements)), self._draft.text
        if [claim for _, claim in claims[: len(self._marks)]] != [mark.claim for mark in self._marks]:
            self._marks, self._current = [], -1  # another branch is shown
            self._write()
        known = len(self._marks)
        starts = [claims[known - 1][0] if known else 0, *(start for start, _ in claims[known:])]
        position = self._marks[-1].start if known else 0
        for (before, start), (_, claim) in zip(pairwise(starts), claims[known:], strict=True):
            position += _length(text[before:start])
            self._marks.append(_Mark(position, position + _length(claim.text), claim))
            self._paint(self._marks[-1])

    def choose_next_problem(self) -> None:
        problems = [at for at, mark in enumerate(self._marks) if mark.claim.verdict != "supported"]
        if problems:
            self._choose(next((at for at in problems if at > self._current), problems[0]))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        is_on_claim = self._mark_at(event.position().toPoint()) is not None
        self.viewport().setCursor(
            Qt.CursorShape.PointingHandCursor if is_on_claim else Qt.CursorShape.IBeamCursor
        )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        is_click = event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection()
        if is_click and (at := self._mark_at(event.position().toPoint())) is not None:
            self._choose(at)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = _STEPS.get(Qt.Key(event.key()))
        if step and self._marks and not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            self._choose(min(max(self._current + step, 0), len(self._marks) - 1))
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()
        if self._current >= 0:  # the source has opened beside it, and the lines have moved
            self.ensureCursorVisible()

    def _write(self) -> None:
        self.document().setDefaultFont(QFont(SERIF, round(theme().points * 1.1)))
        self.setPlainText(self._draft.text)
        spacing, bold = QTextBlockFormat(), QTextCharFormat()
        spacing.setBottomMargin(8)
        bold.setFontWeight(QFont.Weight.Bold)
        self._selection(0, _length(self._draft.text)).mergeBlockFormat(spacing)
        for block in map(self.document().findBlockByNumber, self._draft.headings):
            self._selection(block.position(), block.position() + block.length() - 1).mergeCharFormat(bold)
        for mark in self._marks:
            self._paint(mark)
        self.setExtraSelections([])

    def _paint(self, mark: _Mark) -> None:
        wash, ink, line = _LOOKS[mark.claim.verdict]
        look = QTextCharFormat()
        look.setBackground(QColor(theme().colour(wash)))
        look.setUnderlineColor(QColor(theme().colour(ink)))
        look.setUnderlineStyle(line)
        look.setToolTip(wording.MARKS[mark.claim.verdict])
        self._selection(mark.start, mark.end).mergeCharFormat(look)

    def _choose(self, at: int) -> None:
        self._current, mark = at, self._marks[at]
        chosen = QTextEdit.ExtraSelection()
        chosen.cursor, look = self._selection(mark.start, mark.end), QTextCharFormat()
        look.setBackground(QColor(theme().colour(_LOOKS[mark.claim.verdict][1])))
        look.setForeground(QColor(theme().colour("card")))
        chosen.format = look
        self.setExtraSelections([chosen])
        for position in (mark.end, mark.start):  # scrolls to all of it
            self.setTextCursor(self._selection(position, position))
        self.setAccessibleDescription(f"{wording.MARKS[mark.claim.verdict]}: {mark.claim.text}")
        self.chosen.emit(mark.claim)

    def _mark_at(self, point: QPoint) -> int | None:
        scrolled = point + QPoint(0, self.verticalScrollBar().value())
        position = self.document().documentLayout().hitTest(scrolled, Qt.HitTestAccuracy.ExactHit)
        return next((at for at, mark in enumerate(self._marks) if mark.start <= position <= mark.end), None)

    def _selection(self, start: int, end: int) -> QTextCursor:
        cursor = QTextCursor(self.document())
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _fit(self) -> None:
        most = max(160, round(self.window().height() * _SHARE_OF_WINDOW))
        self.setFixedHeight(min(round(self.document().size().height()) + 4, most))


def _length(text: str) -> int:
    """Qt counts an emoji as two."""
    return len(text.encode("utf-16-le")) // 2
