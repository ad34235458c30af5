"""An article as plain, formatted text, with the cited sentence marked."""

from PySide6.QtCore import Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QColor, QFont, QResizeEvent, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextBrowser

from app.desktop.children.reading import Paragraph, Place, Sheet
from app.desktop.look.theme import SERIF, theme
from app.desktop.look.widgets import side_margin

_CHARACTERS_AT_ONCE = 3000  # the rest follows in later turns of the event loop
_SCROLL_BAR_WIDTH = 10


class ArticleView(QTextBrowser):
    followed = Signal(object)

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Article")
        self.setAcceptDrops(False)
        self.setUndoRedoEnabled(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.sheet: Sheet | None = None
        self.focus_position = 0
        self._written = 0
        self._links: list[Place] = []
        self._offset: int | None = None
        self._is_placed = False
        self._writer = QTimer(self, interval=1)
        self._writer.timeout.connect(self._write_more)
        self.anchorClicked.connect(self._follow)
        self.verticalScrollBar().actionTriggered.connect(self._leave_scrolling_to_user)
        theme().changed.connect(self._recolour)

    @property
    def is_whole(self) -> bool:
        return self.sheet is not None and not self._writer.isActive()

    def show_sheet(self, sheet: Sheet, offset: int | None = None) -> None:
        """It opens at the sheet's focus, or where `offset` says that the reader left it."""
        self.clear()
        self.sheet, self._written, self._links, self.focus_position = sheet, 0, [], 0
        self._offset, self._is_placed = offset, False
        if sheet.previous is not None:
            self._write_link(
                self._new_block(),
                "← Earlier part",
                Place(sheet.title, sheet.library, paragraph=sheet.previous),
            )
        self._writer.start()
        self._write_more()

    def resizeEvent(self, event: QResizeEvent) -> None:
        side = side_margin(self.width()) - 4
        self.setViewportMargins(side, 8, side - _SCROLL_BAR_WIDTH, 0)
        super().resizeEvent(event)

    def _recolour(self) -> None:
        if self.sheet:
            self.show_sheet(self.sheet, self.verticalScrollBar().value())

    def _write_more(self) -> None:
        sheet, length = self.sheet, 0
        assert sheet
        while self._written < len(sheet.paragraphs) and length < _CHARACTERS_AT_ONCE:
            paragraph = sheet.paragraphs[self._written]
            cursor = self._new_block(paragraph.is_heading)
            if self._written == sheet.focus:
                self.focus_position = cursor.position() + paragraph.mark[0]
            self._write(cursor, paragraph)
            self._written, length = self._written + 1, length + max(len(paragraph.text), 100)
        if self._written == len(sheet.paragraphs):
            self._writer.stop()
            self._write_links(sheet)
        if self._written > sheet.focus and not self._is_placed:
            self._place()

    def _place(self) -> None:
        bar, cursor = self.verticalScrollBar(), QTextCursor(self.document())
        cursor.setPosition(min(self.focus_position, self.document().characterCount() - 1))
        above = self.viewport().height() // 4 if self.sheet and self.sheet.has_quote else 8
        wanted = bar.value() + self.cursorRect(cursor).top() - above if self.focus_position else 0
        self.document().size()  # finishes the layout, so that the scroll bar knows its range
        bar.setValue(wanted if self._offset is None else self._offset)
        self._is_placed = bar.value() < bar.maximum()

    def _leave_scrolling_to_user(self) -> None:
        self._is_placed = True

    def _new_block(self, is_heading: bool = False) -> QTextCursor:
        cursor, block = QTextCursor(self.document()), QTextBlockFormat()
        cursor.movePosition(QTextCursor.MoveOperation.End)
        block.setTopMargin(20 if is_heading else 9)
        block.setLineHeight(112, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        block.setLayoutDirection(Qt.LayoutDirection.LayoutDirectionAuto)
        if self.document().isEmpty():
            cursor.setBlockFormat(block)
        else:
            cursor.insertBlock(block)
        return cursor

    def _write(self, cursor: QTextCursor, paragraph: Paragraph) -> None:
        style, (begin, end) = self._style(paragraph.is_heading), paragraph.mark
        marked = QTextCharFormat(style)
        marked.setBackground(QColor(theme().colour("mark")))
        cursor.insertText(paragraph.text[:begin], style)
        cursor.insertText(paragraph.text[begin:end], marked)
        cursor.insertText(paragraph.text[end:], style)

    def _write_links(self, sheet: Sheet) -> None:
        if sheet.following is not None:
            self._write_link(
                self._new_block(), "Next part →", Place(sheet.title, sheet.library, paragraph=sheet.following)
            )
        if sheet.links:
            self._write(self._new_block(is_heading=True), Paragraph("Linked articles", is_heading=True))
            cursor = self._new_block()
            for number, title in enumerate(sheet.links):
                cursor.insertText(" · " * bool(number), self._style())
                self._write_link(cursor, title, Place(title, sheet.library))
        self._new_block()

    def _write_link(self, cursor: QTextCursor, text: str, place: Place) -> None:
        style = self._style()
        style.setAnchor(True)
        style.setAnchorHref(f"place:{len(self._links)}")
        style.setForeground(QColor(theme().colour("accent")))
        self._links.append(place)
        cursor.insertText(text, style)

    def _follow(self, address: QUrl) -> None:
        self.followed.emit(self._links[int(address.path())])

    def _style(self, is_heading: bool = False) -> QTextCharFormat:
        style = QTextCharFormat()
        style.setFontPointSize(theme().points * (1.2 if is_heading else 1.08))
        if is_heading:
            style.setFontWeight(QFont.Weight.DemiBold)
        else:
            style.setFontFamilies([SERIF])
        return style
