"""Searching and reading the libraries, with back and forward. It is a page, and also a side panel."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QFrame, QLineEdit, QMenu, QStackedLayout, QStackedWidget, QWidget

from app.desktop.article_view import ArticleView
from app.desktop.children import reading
from app.desktop.children.reading import Place, Sheet
from app.desktop.find_bar import FindBar
from app.desktop.look.widgets import (
    Column,
    Handler,
    Line,
    Pressable,
    Segments,
    attach_menu,
    button,
    clear,
    empty_state,
    frame,
    label,
    menu_item,
    named,
    notice,
    row,
    side_margin,
    stack,
    tooltip,
)
from app.desktop.page_view import PageView
from app.desktop.services import Services
from app.desktop.tables.view import TableView
from app.desktop.worker import Call
from app.errors import Problem
from knowledge_base.articles import Hit

_SNIPPET_LENGTH = 260
_MOST_HEADINGS = 60


@dataclass
class _Visit:
    target: str | Place  # a query, or somewhere to read
    offset: int | None = None  # how far the article was scrolled


class Reader(QFrame):
    page_shown = Signal()  # of a PDF or a picture, which needs more room than text

    def __init__(
        self,
        services: Services,
        libraries: Callable[[], tuple[str, ...]] = tuple,
        close: Handler | None = None,
    ) -> None:
        super().__init__()
        self.setProperty("role", "reader")
        self.setAccessibleName("Sources")
        self._services, self._libraries = services, libraries
        self._visits: list[_Visit] = []
        self._at = -1
        self._call: Call | None = None
        self._back = button("Back", partial(self._move, -1), "icon", "back")
        self._forward = button("Forward", partial(self._move, 1), "icon", "forward")
        self.field = named(QLineEdit(placeholderText="Search the libraries"), "Search the libraries")
        self.field.returnPressed.connect(lambda: self.visit(self.field.text().strip()))
        self._contents = attach_menu(button("Contents", role="icon", glyph="contents"), self._list_contents)
        closer = [button("Close the sources", close, "icon", "close")] if close else []
        bar = frame(
            row(
                self._back,
                self._forward,
                4,
                self.field,
                4,
                self._contents,
                *closer,
                gap=2,
                margins=(8, 0, 8, 0),
            ),
            "bar",
        )
        bar.setFixedHeight(48)
        self.title, self.facts = label(role="title", selectable=True), label(role="small", selectable=True)
        self._stale = notice("The quote is no longer in this document: the library has changed.", "warn")
        self._ocr = label("Read from a picture by OCR, so single characters may be wrong.", "small")
        self._ocr.setProperty("tone", "warn")
        self._mode = Segments({"page": "Page", "table": "Table", "text": "Text"}, "text")
        self._mode.chosen.connect(self._show_mode)
        self._opener = button("Open the original", self._open_original, "quiet", "open")
        self._originals = frame(row(self._mode, self._opener, None))
        heading = row(button("Summarise", self._summarise, "quiet", "contents"))
        heading.insertWidget(0, self.title, 1)
        self._head = stack(heading, self.facts, self._ocr, self._stale, self._originals, gap=4)
        self.page = PageView(services)
        self.table = TableView(services)
        self.article = ArticleView()
        self.finder = FindBar(services, self.article)
        self.finder.part_wanted.connect(self._show_part)
        self.article.followed.connect(self.visit)
        self._list = Column(gap=2, top=12)
        self._bodies = QStackedWidget()
        self._bodies.addWidget(self.article)
        self._bodies.addWidget(self.page)
        self._bodies.addWidget(self.table)
        self._views = QStackedLayout()
        self._views.addWidget(self._list)
        self._views.addWidget(frame(stack(frame(self._head, "bar"), self.finder, self._bodies, gap=0)))
        self.setLayout(stack(bar, self._views, gap=0))
        self.setFocusProxy(self.field)
        for key, step in ((QKeySequence.StandardKey.Back, -1), (QKeySequence.StandardKey.Forward, 1)):
            QShortcut(key, self, context=Qt.ShortcutContext.WindowShortcut).activated.connect(
                partial(self._move, step)
            )
        self._show(
            empty_state(
                "book", "Read your libraries", "Search by title, by keywords or with a whole question."
            )
        )

    def visit(self, target: str | Place) -> None:
        if target:
            self._note_offset()
            if not self._visits or self._visits[self._at].target != target:
                self._at += 1
            self._visits[self._at :] = [_Visit(target)]
            self._load()

    def forget(self) -> None:
        """Leave no trail of a private conversation."""
        self._visits, self._at = [], -1
        self.field.clear()
        self.page.forget()
        self.table.forget()
        self._show()
        self.finder.field.clear()

    def begin_finding(self) -> bool:
        """False if no article is open."""
        if is_open := bool(self._views.currentIndex()):
            self._mode.choose("text")
            self.finder.begin()
        return is_open

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._head.setContentsMargins(side_margin(self.width()), 16, side_margin(self.width()), 10)

    def _move(self, step: int) -> None:
        if 0 <= self._at + step < len(self._visits):
            self._note_offset()
            self._at += step
            self._load()

    def _note_offset(self) -> None:
        if self._visits and self._views.currentIndex():
            self._visits[self._at].offset = self.article.verticalScrollBar().value()

    def _load(self) -> None:
        if self._call:
            self._services.reader.withdraw(self._call)
        visit = self._visits[self._at]
        arrive = partial(self._arrive, visit)
        if isinstance(visit.target, str):
            self.field.setText(visit.target)
            self.field.setCursorPosition(0)
            self._call = Call(reading.search, (visit.target, self._libraries()), arrive, arrive)
        else:
            self._call = Call(reading.read, (visit.target,), arrive, arrive)
        self._services.submit_reading(self._call)
        self._show(label("Searching…" if isinstance(visit.target, str) else "Opening…", "muted"))

    def _arrive(self, visit: _Visit, found: Sheet | list[Hit] | Problem) -> None:
        if not self._visits or visit is not self._visits[self._at]:
            return
        if isinstance(found, Sheet):
            self._show_sheet(found, visit)
        elif isinstance(found, Problem):
            quote = visit.target.quote if isinstance(visit.target, Place) else ""
            quoted = [label(f"“{quote}”", "prose", selectable=True)] if quote else []
            self._show(self._services.advice(found, "warn"), *quoted)
        elif found:
            self._show(*map(self._result, found))
        else:
            self._show(
                empty_state("search", "Nothing found", "Try other words, or add a library on the subject.")
            )

    def _result(self, hit: Hit) -> Pressable:
        text = " ".join(hit.text.split())
        snippet = text if len(text) <= _SNIPPET_LENGTH else f"{text[:_SNIPPET_LENGTH].rsplit(' ', 1)[0]}…"
        title = Line(hit.title, "strong")
        title.setProperty("tone", "good")
        lines = stack(title, label(snippet, "quote"), Line(hit.library, "small"), gap=2, margins=(8, 8, 8, 8))
        return Pressable(
            f"Read {hit.title}",
            lines,
            "passage",
            partial(self.visit, Place(hit.title, hit.library, hit.text)),
        )

    def _show(self, *widgets: QWidget) -> None:
        self.finder.dismiss()
        clear(self._list.body)
        for widget in widgets:
            self._list.body.addWidget(widget)
        self._views.setCurrentIndex(0)
        self._contents.setEnabled(False)
        self._back.setEnabled(self._at > 0)
        self._forward.setEnabled(self._at + 1 < len(self._visits))

    def _show_sheet(self, sheet: Sheet, visit: _Visit) -> None:
        self.title.setText(sheet.title)
        self.facts.setText(" · ".join(sheet.facts))
        self._stale.setVisible(
            isinstance(visit.target, Place) and bool(visit.target.quote) and not sheet.has_quote
        )
        self._contents.setEnabled(bool(sheet.contents))
        self._views.setCurrentIndex(1)
        original = sheet.original
        has_pages = bool(original and original.page)
        self._ocr.setVisible(sheet.is_ocr)
        self._originals.setVisible(bool(original or sheet.table))
        self._opener.setVisible(bool(original))
        self._mode.offer(["page"] * has_pages + ["table"] * bool(sheet.table) + ["text"])
        if original:
            self._opener.setEnabled(original.is_there)
            self._opener.setText(
                " Open the original" if original.is_there else " The original is out of reach"
            )
            self._opener.setToolTip(tooltip(str(original.path)))
        self.page.forget()
        self.table.forget()
        self._bodies.setCurrentWidget(self.article)
        self.article.show_sheet(sheet, visit.offset)
        wants_text = isinstance(visit.target, Place) and visit.target.paragraph is not None
        wants_table = sheet.table and sheet.table.is_wanted and (sheet.table.query or not has_pages)
        self._mode.choose(
            "text" if wants_text else "table" if wants_table else "page" if has_pages else "text"
        )
        self._show_mode()

    def _show_mode(self) -> None:
        sheet, target = self.article.sheet, self._visits[self._at].target
        if self._mode.current == "page" and sheet and sheet.original and isinstance(target, Place):
            self.finder.dismiss()
            self._bodies.setCurrentWidget(self.page)
            self.page_shown.emit()
            self.page.show_original(sheet.original, target.quote)
        elif self._mode.current == "table" and sheet and sheet.table:
            self.finder.dismiss()
            self._bodies.setCurrentWidget(self.table)
            self.table.open(sheet.title, sheet.library, sheet.table)
        else:
            self._bodies.setCurrentWidget(self.article)

    def _show_part(self, place: Place) -> None:
        """Another part of the same article, for finding. It is no step in the way back."""
        visit = self._visits[self._at]
        if isinstance(visit.target, Place):
            place = replace(visit.target, paragraph=place.paragraph)

        def arrive(sheet: Sheet) -> None:
            if self._visits and visit is self._visits[self._at]:
                visit.target = place
                self.article.show_sheet(sheet)

        if self._call:
            self._services.reader.withdraw(self._call)
        self._call = Call(reading.read, (place,), arrive, self._services.complain)
        self._services.submit_reading(self._call)

    def _summarise(self) -> None:
        if sheet := self.article.sheet:
            self._services.summary_wanted.emit([(sheet.library, sheet.title)])

    def _open_original(self) -> None:
        assert self.article.sheet and self.article.sheet.original
        path = self.article.sheet.original.path
        if not (path.is_file() and QDesktopServices.openUrl(QUrl.fromLocalFile(path))):
            self._services.complain(
                Problem(f"No program opened {path}. Check that it is there, and open it yourself.")
            )

    def _list_contents(self, menu: QMenu) -> None:
        if sheet := self.article.sheet:
            for heading, paragraph in sheet.contents[:: len(sheet.contents) // _MOST_HEADINGS + 1]:
                menu_item(
                    menu,
                    heading[:80],
                    partial(self.visit, Place(sheet.title, sheet.library, paragraph=paragraph)),
                )
