"""What an empty conversation shows: what the libraries hold, and some questions that they can answer."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from app.desktop.children.overview import Overview, Suggestion, overview
from app.desktop.look.widgets import Pressable, button, frame, label, logo, row, stack, tile
from app.desktop.services import Services

# The sample library can answer these.
_EXAMPLES = (
    Suggestion("A fact", "Who wrote Frankenstein?"),
    Suggestion("Two articles together", "In which city was the designer of the Analytical Engine born?"),
    Suggestion("An explanation", "Why is the sky blue?"),
    Suggestion("A claim to check", "Marie Curie was born in Paris.", task="claim"),
)


class Start(QObject):
    changed = Signal()

    def __init__(self, services: Services, ask: Callable[[Suggestion], None]) -> None:
        super().__init__(services)
        self._services, self._ask = services, ask
        self._overview: Overview | None = None
        self._basis: object = None
        services.installed_changed.connect(self._look)
        self._look()

    def view(self, is_private: bool) -> QWidget:
        title = label("A private conversation" if is_private else "What would you like to know?", "title")
        text = label(
            "Nothing here is written to disk, not even a file that you drop. It is gone when you leave it."
            if is_private
            else "Footnote reads your libraries offline, shows its reasoning, and quotes its sources. "
            "Drop a file here to ask about it.",
            "muted",
        )
        for one in (title, text):
            one.setAlignment(Qt.AlignmentFlag.AlignCenter)
        mark = tile("lock", 52) if is_private else logo(56)
        top, margins = row(None, mark, None), (0, 24, 0, 0)
        return frame(stack(top, 2, title, text, 14, *self._holdings(), self._offers(), margins=margins))

    def _look(self) -> None:
        installed = self._services.installed
        own = [library for library in installed.libraries if library.kind == "documents"]
        if (basis := (own, installed.default_model)) != self._basis:
            self._basis = basis
            if own:
                self._services.submit(overview, then=self._take)
            else:
                self._overview = None

    def _take(self, found: Overview | None) -> None:
        if found != self._overview:
            self._overview = found
            self.changed.emit()

    def _holdings(self) -> list[QWidget]:
        if not self._overview:
            return []
        lines = (label(line, "muted") for line in self._overview.lines)
        line = row(tile("library"), gap=12, margins=(14, 10, 14, 10))
        line.addLayout(stack(label(self._overview.heading, "strong"), *lines, gap=2), 1)
        return [Pressable("Your documents", line, "choice", self._show_libraries)]

    def _offers(self) -> QGridLayout:
        grid, installed = QGridLayout(), self._services.installed
        grid.setSpacing(10)
        if installed.search_offers:
            text = "Searching by titles and keywords alone. Get the search models…"
            offer = button(text, self._show_libraries, "quiet", "download")
            offer.setMinimumWidth(1)
            grid.addWidget(offer, 2, 0, 1, 2, Qt.AlignmentFlag.AlignCenter)
        own = self._overview.suggestions if self._overview else ()
        for at, one in enumerate(_EXAMPLES if installed.only_sample else own):
            lines = stack(
                label(one.heading, "small"), label(one.question), None, gap=2, margins=(14, 10, 14, 10)
            )
            grid.addWidget(Pressable(one.question, lines, "choice", partial(self._ask, one)), at // 2, at % 2)
            grid.setColumnStretch(at % 2, 1)
        return grid

    def _show_libraries(self) -> None:
        self._services.page_wanted.emit("libraries")
