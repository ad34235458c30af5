"""A page of a PDF, or a picture, as it looks, with the quote marked on it."""

from functools import partial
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

if TYPE_CHECKING:
    from knowledge_base.readers.documents.pdf.preview import PageImage

_ZOOMS = (1.0, 1.5, 2.0, 3.0)  # times the width of the view
_SCROLL_BAR_WIDTH = 10


class PageView(QFrame):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self._original: Original | None = None
        self._quote = ""
        self._call: Call | None = None
        self._page = self._zoom = 0
        self._mark_top = 0.0
        self.image = QPixmap()
        self._picture = named(QLabel(), "The page")
        self._scroll = QScrollArea(alignment=Qt.AlignmentFlag.AlignHCenter)
        self._scroll.setWidget(self._picture)
        self._previous = button("Previous page", partial(self._turn, -1), "icon", "back")
        self._next = button("Next page", partial(self._turn, 1), "icon", "forward")
        self._smaller = button("Zoom out", partial(self._change_zoom, -1), "icon", "minus")
        self._larger = button("Zoom in", partial(self._change_zoom, 1), "icon", "add")
        self._number, self._note = label(role="small", wrap=False), label(role="small")
        self._note.setContentsMargins(18, 0, 18, 6)
        tools = row(
            *(self._previous, 4, self._number, 4, self._next, None, self._smaller, self._larger),
            gap=2,
            margins=(12, 4, 12, 4),
        )
        self.setFocusProxy(self._scroll)
        self.setLayout(stack(tools, self._note, self._scroll, gap=0))

    def show_original(self, original: Original, quote: str) -> None:
        """Opens at the original's page, and marks the quote on that one."""
        if (original, quote) != (self._original, self._quote):
            self._original, self._quote, self._page = original, quote, original.page
            self._turn(0)

    def forget(self) -> None:
        self._original, self._quote, self._call = None, "", None
        self._draw(QPixmap())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._draw(self.image)

    def _turn(self, step: int) -> None:
        assert self._original
        if self._call:
            self._services.reader.withdraw(self._call)
        self._page += step
        quote = self._quote if self._page == self._original.page else ""
        call = self._call = Call(reading.render, (self._original.path, self._page, quote))
        call.done = call.failed = partial(self._arrive, call, quote)
        self._services.reader.submit(call)
        self._number.setText(f"Page {self._page}")
        self._previous.setEnabled(self._page > 1)
        self._next.setEnabled(False)
        self._say("Drawing the page…")
        self._draw(QPixmap())

    def _arrive(self, call: Call, quote: str, found: "PageImage | Problem") -> None:
        if call is not self._call:
            return
        if isinstance(found, Problem):
            self._say(found.text)
            return
        self._number.setText(f"Page {self._page} of {found.pages:,}")
        self._next.setEnabled(self._page < found.pages)
        is_lost = quote and found.mark_top is None
        self._say("The quote could not be placed on this page. It is marked in the text." if is_lost else "")
        image = QPixmap()
        image.loadFromData(found.png)
        self._mark_top = found.mark_top or 0.0
        self._draw(image)
        self._go_to_mark()

    def _change_zoom(self, step: int) -> None:
        self._zoom += step
        self._draw(self.image)
        self._go_to_mark()

    def _go_to_mark(self) -> None:
        above = self._scroll.viewport().height() // 3
        self._scroll.verticalScrollBar().setValue(int(self._mark_top * self._picture.height()) - above)

    def _draw(self, image: QPixmap) -> None:
        self.image = image
        self._smaller.setEnabled(self._zoom > 0)
        self._larger.setEnabled(self._zoom + 1 < len(_ZOOMS))
        if not image.isNull():
            width = (self.width() - _SCROLL_BAR_WIDTH) * _ZOOMS[self._zoom] * self.devicePixelRatioF()
            image = image.scaledToWidth(int(width), Qt.TransformationMode.SmoothTransformation)
            image.setDevicePixelRatio(self.devicePixelRatioF())
        self._picture.setPixmap(image)
        self._picture.resize(image.deviceIndependentSize().toSize())

    def _say(self, text: str) -> None:
        self._note.setText(text)
        self._note.setVisible(bool(text))
