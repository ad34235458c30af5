"""Ctrl+F in an article. The search process finds the matches, as the window holds only one part of a book."""

from bisect import bisect
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QLineEdit

from app.desktop.article_view import ArticleView
from app.desktop.children import reading
from app.desktop.children.reading import MOST_MATCHES, Match, Place
from app.desktop.look.widgets import button, label, named, row
from app.desktop.services import Services
from app.desktop.worker import Call


class FindBar(QFrame):
    part_wanted = Signal(object)  # the Place of a match that lies in another part

    def __init__(self, services: Services, article: ArticleView) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self._services, self._article = services, article
        self._matches: list[Match] = []
        self._at = 0
        self._call: Call | None = None
        self.field = named(QLineEdit(placeholderText="Find in this document"), "Find in this document")
        self.field.textChanged.connect(self._find)
        self._count = label(role="small", wrap=False)
        self.setLayout(
            row(
                *(self.field, 4, self._count),
                button("Previous match", partial(self._step, -1), "icon", "up"),
                button("Next match", partial(self._step, 1), "icon", "down"),
                button("Stop finding", self.dismiss, "icon", "close"),
                gap=2,
                margins=(12, 6, 8, 6),
            )
        )
        for key, step in (
            (QKeySequence.StandardKey.FindNext, 1),
            (QKeySequence.StandardKey.FindPrevious, -1),
        ):
            QShortcut(key, self).activated.connect(partial(self._step, step))
        self.hide()

    def begin(self) -> None:
        if self.isHidden():
            self.show()
            self._find()
        self.field.setFocus()
        self.field.selectAll()

    def dismiss(self) -> None:
        if self.field.hasFocus():
            self._article.setFocus()
        self.hide()
        self._call, self._matches = None, []
        self._article.show_matches([], None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        else:
            super().keyPressEvent(event)

    def _find(self) -> None:
        if self._call:
            self._services.reader.withdraw(self._call)
        if (sheet := self._article.sheet) and not self.isHidden():
            call = self._call = Call(reading.find, (Place(sheet.title, sheet.library), self.field.text()))
            call.done, call.failed = partial(self._arrive, call), self._services.complain
            self._services.submit_reading(call)

    def _arrive(self, call: Call, matches: list[Match]) -> None:
        if call is self._call:
            self._matches = matches
            self._at = bisect(matches, False, key=lambda match: not self._article.is_behind(match))
            self._step(0)

    def _step(self, step: int) -> None:
        matches, sheet = self._matches, self._article.sheet
        if not matches or not sheet:
            self._count.setText("No matches" if self.field.text().strip() else "")
            self._article.show_matches([], None)
            return
        self._at = (self._at + step) % len(matches)
        self._count.setText(f"{self._at + 1:,} of {len(matches):,}{'+' * (len(matches) == MOST_MATCHES)}")
        match = matches[self._at]
        self._article.show_matches(matches, match)
        if not 0 <= match.paragraph - sheet.start < len(sheet.paragraphs):
            self.part_wanted.emit(Place(sheet.title, sheet.library, paragraph=match.paragraph))
