"""A page of a PDF, or a picture, as it looks, with the quote marked on it."""

from functools import partial
from statistics import median
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap, QResizeEvent
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea

from app.desktop.children import reading
from app.desktop.children.reading import Original
from app.desktop.look.widgets import button, label, named, row, stack
from app.desktop.services import Services
from app.desktop.worker import Call
from app.errors import Problem
from knowledge_base.readers.passwords import PasswordWanted

if TYPE_CHECKING:
    from knowledge_base.readers.documents.pdf.preview import PageImage

_ZOOM_STEP = 1.4
_MOST_ZOOM = 5.0  # times the width of the view
_MARGIN = 12  # pixels beside the text
# The height of a printed line, against that of a line in the window.
_READABLE, _COMFORTABLE = 0.8, 1.1
_SCROLL_BAR_WIDTH = 10


class PageView(QFrame):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self._original: Original | None = None
        self._quote = ""
        self._call: Call | None = None
        self._page = 0
        self._found: PageImage | None = None
        self._zoom: float | None = None  # None until the user chooses one
        self.image = QPixmap()
        self._picture = named(QLabel(), "The page")
        self._scroll = QScrollArea(alignment=Qt.AlignmentFlag.AlignHCenter)
        self._scroll.setWidget(self._picture)
        self._previous = button("Previous page", partial(self._turn, -1), "icon", "back")
        self._next = button("Next page", partial(self._turn, 1), "icon", "forward")
        self._smaller = button("Zoom out", partial(self._change_zoom, 1 / _ZOOM_STEP), "icon", "minus")
        self._larger = button("Zoom in", partial(self._change_zoom, _ZOOM_STEP), "icon", "add")
        self._number, self._note = label(role="small", wrap=False), label(role="small")
        self._note.setContentsMargins(18, 0, 18, 6)
        tools = row(
            *(self._previous, 4, self._number, 4, self._next, None, self._smaller, self._larger),
            gap=2,
            margins=(12, 4, 12, 4),
        )
        self._unlock = button("Enter the password…", self._ask_password)
        self._unlock.hide()
        self.setFocusProxy(self._scroll)
        self.setLayout(stack(tools, self._note, row(18, self._unlock, None), self._scroll, gap=0))

    def show_original(self, original: Original, quote: str) -> None:
        """Opens at the original's page, and marks the quote on that one."""
        if (original, quote) != (self._original, self._quote):
            self._original, self._quote, self._page = original, quote, original.page
            self._zoom = None
            self._turn(0)

    def forget(self) -> None:
        self._original, self._quote, self._call = None, "", None
        self._show(None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._draw()

    def _turn(self, step: int, has_new_password: bool = False) -> None:
        assert self._original
        if self._call:
            self._services.reader.withdraw(self._call)
        self._page += step
        quote = self._quote if self._page == self._original.page else ""
        passwords = tuple(self._services.passwords.given)
        call = self._call = Call(reading.render, (self._original.path, self._page, quote, passwords))
        call.done = call.failed = partial(self._arrive, call, quote, has_new_password)
        self._services.reader.submit(call)
        self._number.setText(f"Page {self._page}")
        self._previous.setEnabled(self._page > 1)
        self._next.setEnabled(False)
        self._say("Drawing the page…")
        self._show(None)

    def _arrive(
        self, call: Call, quote: str, has_new_password: bool, found: "PageImage | PasswordWanted | Problem"
    ) -> None:
        if call is not self._call:
            return
        if isinstance(found, PasswordWanted):
            self._say(f"{found.text} Enter it to see the page, or choose Text.")
            self._unlock.show()
            if has_new_password:
                self._ask_password(was_wrong=True)
            return
        if isinstance(found, Problem):
            self._say(found.text)
            return
        self._number.setText(f"Page {self._page} of {found.pages:,}")
        self._next.setEnabled(self._page < found.pages)
        is_lost = quote and not found.marks
        self._say("The quote could not be placed on this page. It is marked in the text." if is_lost else "")
        self._show(found)

    def _ask_password(self, was_wrong: bool = False) -> None:
        def draw_again(password: str | None) -> None:
            if password and self._original:
                self._turn(0, has_new_password=True)

        assert self._original
        wanted = PasswordWanted(self._original.path.name, was_wrong)
        self._services.passwords.ask(wanted, draw_again, is_stored=False)

    def _show(self, found: "PageImage | None") -> None:
        self._found, self.image = found, QPixmap()
        self._unlock.hide()
        if found:
            self.image.loadFromData(found.png)
        self._draw()

    def _change_zoom(self, factor: float) -> None:
        self._zoom = min(max(self._picture.width() / self._room * factor, 1), _MOST_ZOOM)
        self._draw()

    @property
    def _room(self) -> int:
        return max(self.width() - _SCROLL_BAR_WIDTH, 4 * _MARGIN)

    def _framing(self, found: "PageImage") -> tuple[float, float]:
        """The page's width in pixels, and the share of it at which the view begins.

        It shows as much as can be read: the page, else its text without margins, else the quote's column.
        """
        room, printed = self._room - 2 * _MARGIN, found.printed
        if not found.marks:
            return min(room / max(printed.width, 0.01), 1.4 * self._room), printed.left
        aspect = self.image.height() / self.image.width()
        # A line of a turned page stands upright.
        line = median(min(mark.height * aspect, mark.width) for mark in found.marks)
        like_the_window = self.fontMetrics().height() / max(line, 0.001)
        least = _READABLE * like_the_window
        if self._room >= least:
            return self._room, 0
        if room / max(printed.width, 0.01) >= least:
            return min(room / max(printed.width, 0.01), _COMFORTABLE * like_the_window), printed.left
        left, right = min(mark.left for mark in found.marks), max(mark.right for mark in found.marks)
        width = max(least, min(room / max(right - left, 0.01), like_the_window))
        return width, max(printed.left, min(left, right - room / width))

    def _draw(self) -> None:
        found = self._found
        if not found:
            self._picture.clear()
            self._picture.resize(0, 0)
            return
        width, left = self._framing(found)
        width = min(
            max(self._zoom * self._room if self._zoom else width, self._room), _MOST_ZOOM * self._room
        )
        ratio = self.devicePixelRatioF()
        image = self.image.scaledToWidth(int(width * ratio), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        self._picture.setPixmap(image)
        self._picture.resize(image.deviceIndependentSize().toSize())
        self._smaller.setEnabled(width > self._room)
        self._larger.setEnabled(width < _MOST_ZOOM * self._room)
        top = min((mark.top for mark in found.marks), default=0) * self._picture.height()
        if self._zoom and found.marks:
            right = max(mark.right for mark in found.marks)
            left = max(left, min(min(mark.left for mark in found.marks), right - self._room / width))
        self._scroll.verticalScrollBar().setValue(int(top) - self._scroll.viewport().height() // 3)
        self._scroll.horizontalScrollBar().setValue(int(left * width) - _MARGIN)

    def _say(self, text: str) -> None:
        self._note.setText(text)
        self._note.setVisible(bool(text))
