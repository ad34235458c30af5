"""An article as plain, formatted text, with the cited sentence marked."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QResizeEvent,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QTextBrowser, QTextEdit

from app.desktop.children.paragraphs import Paragraph
from app.desktop.children.reading import Match, Place, Sheet
from app.desktop.look.tables import cell_format, table_format
from app.desktop.look.theme import SERIF, theme
from app.desktop.look.widgets import side_margin

_CHARACTERS_AT_ONCE = 3000  # the rest follows in later turns of the event loop
_SCROLL_BAR_WIDTH = 10


class ArticleView(QTextBrowser):
    followed = Signal(object)

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Document")
        self.setAcceptDrops(False)
        self.setUndoRedoEnabled(False)
        self.sheet: Sheet | None = None
        self.focus_position = 0
        self._positions: list[list[int]] = []  # of each paragraph that is written, or of each of its cells
        self._matches: Sequence[Match] = ()
        self._current: Match | None = None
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
        self.sheet, self._positions, self._links, self.focus_position = sheet, [], [], 0
        self._offset, self._is_placed = offset, False
        if sheet.previous is not None:
            self._write_link(
                self._new_block(),
                "← Earlier part",
                Place(sheet.title, sheet.library, paragraph=sheet.previous),
            )
        self._writer.start()
        self._write_more()

    def show_matches(self, matches: Sequence[Match], current: Match | None) -> None:
        """Highlight those that lie in this part, and bring the current one into view."""
        self._matches, self._current = matches, current
        selections = []
        for match in matches if self.is_whole else ():
            if cursor := self._cursor_at(match):
                selection = QTextEdit.ExtraSelection()
                selection.cursor = cursor
                selection.format.setBackground(
                    QColor(theme().colour("accent" if match == current else "match"))
                )
                if match == current:
                    selection.format.setForeground(QColor(theme().colour("on_accent")))
                    self._bring_in(cursor)
                selections.append(selection)
        self.setExtraSelections(selections)

    def is_behind(self, match: Match) -> bool:
        """Whether the reader has scrolled past it."""
        if cursor := self._cursor_at(match):
            return cursor.position() < self.cursorForPosition(QPoint(12, 0)).position()
        return bool(self.sheet and match.paragraph < self.sheet.start)

    def resizeEvent(self, event: QResizeEvent) -> None:
        side = side_margin(self.width()) - 4
        self.setViewportMargins(side, 8, side - _SCROLL_BAR_WIDTH, 0)
        super().resizeEvent(event)

    def _cursor_at(self, match: Match) -> QTextCursor | None:
        at = match.paragraph - (self.sheet.start if self.sheet else 0)
        # The library may have changed between reading the sheet and finding in it.
        if not (0 <= at < len(self._positions) and match.piece < len(self._positions[at])):
            return None
        cursor, position = QTextCursor(self.document()), self._positions[at][match.piece]
        cursor.setPosition(position + match.span[0])
        cursor.setPosition(position + match.span[1], QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _bring_in(self, cursor: QTextCursor) -> None:
        self.document().size()  # finishes the layout, so that the scroll bars know their ranges
        box, view = self.cursorRect(cursor), self.viewport().rect()
        if not view.contains(box):
            down, across = self.verticalScrollBar(), self.horizontalScrollBar()
            down.setValue(down.value() + box.top() - view.height() // 3)
            across.setValue(across.value() + box.left() - view.width() // 2)

    def _recolour(self) -> None:
        if self.sheet:
            self.show_sheet(self.sheet, self.verticalScrollBar().value())

    def _write_more(self) -> None:
        sheet, length = self.sheet, 0
        assert sheet
        while len(self._positions) < len(sheet.paragraphs) and length < _CHARACTERS_AT_ONCE:
            paragraph = sheet.paragraphs[len(self._positions)]
            if paragraph.cells:
                positions = self._write_table(paragraph)
            else:
                positions = [self._write(self._new_block(paragraph.is_heading), paragraph)]
            if len(self._positions) == sheet.focus:
                pieces = zip(positions, paragraph.pieces, strict=True)
                marks = (position + piece.mark[0] for position, piece in pieces if piece.mark[1])
                self.focus_position = next(marks, positions[0])
            self._positions.append(positions)
            length += paragraph.weight
        if is_written := len(self._positions) == len(sheet.paragraphs):
            self._writer.stop()
            self._write_links(sheet)
        if len(self._positions) > sheet.focus and not self._is_placed:
            self._place()
        if is_written:
            self.show_matches(self._matches, self._current)

    def _write_table(self, table: Paragraph) -> list[int]:
        """Returns where each cell begins."""
        columns = [[cell.text for cell in table.cells[at :: table.columns]] for at in range(table.columns)]
        metrics = QFontMetrics(self._style(is_heading=True, is_cell=True).font().resolve(self.font()))
        shape = table_format(columns, metrics, self.viewport().width() - 3 * _SCROLL_BAR_WIDTH)
        looks = {is_heading: cell_format(is_heading) for is_heading in (False, True)}
        cursor = QTextCursor(self.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.beginEditBlock()  # or the table would be laid out again after every cell
        grid = cursor.insertTable(len(table.cells) // table.columns, table.columns, shape)
        positions = []
        for at, piece in enumerate(table.cells):
            cell = grid.cellAt(*divmod(at, table.columns))
            cell.setFormat(looks[piece.is_heading])
            positions.append(self._write(cell.firstCursorPosition(), piece, is_cell=True))
        cursor.endEditBlock()
        return positions

    def _place(self) -> None:
        bar, cursor = self.verticalScrollBar(), QTextCursor(self.document())
        cursor.setPosition(min(self.focus_position, self.document().characterCount() - 1))
        above = self.viewport().height() // 4 if self.sheet and self.sheet.has_quote else 8
        wanted = bar.value() + self.cursorRect(cursor).top() - above if self.focus_position else 0
        self.document().size()  # finishes the layout, so that the scroll bar knows its range
        bar.setValue(wanted if self._offset is None else self._offset)
        across, left = self.horizontalScrollBar(), self.cursorRect(cursor).left()
        if cursor.currentTable() and left > self.viewport().width() * 3 // 4:
            across.setValue(across.value() + left - self.viewport().width() // 2)
        self._is_placed = bar.value() < bar.maximum()

    def _leave_scrolling_to_user(self) -> None:
        self._is_placed = True

    def _new_block(self, is_heading: bool = False) -> QTextCursor:
        cursor, block = QTextCursor(self.document()), QTextBlockFormat()
        cursor.movePosition(QTextCursor.MoveOperation.End)
        block.setTopMargin(20 if is_heading else 9)
        block.setLineHeight(112, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        block.setLayoutDirection(Qt.LayoutDirection.LayoutDirectionAuto)
        # A table leaves an empty block behind it.
        if self.document().isEmpty() or (cursor.atBlockStart() and cursor.block().previous().isValid()):
            cursor.setBlockFormat(block)
        else:
            cursor.insertBlock(block)
        return cursor

    def _write(self, cursor: QTextCursor, paragraph: Paragraph, *, is_cell: bool = False) -> int:
        """Returns where it begins."""
        position, (begin, end) = cursor.position(), paragraph.mark
        style = self._style(paragraph.is_heading, is_cell=is_cell)
        marked = QTextCharFormat(style)
        marked.setBackground(QColor(theme().colour("mark")))
        cursor.insertText(paragraph.text[:begin], style)
        cursor.insertText(paragraph.text[begin:end], marked)
        cursor.insertText(paragraph.text[end:], style)
        return position

    def _write_links(self, sheet: Sheet) -> None:
        if sheet.following is not None:
            self._write_link(
                self._new_block(), "Next part →", Place(sheet.title, sheet.library, paragraph=sheet.following)
            )
        if sheet.links:
            self._write(self._new_block(is_heading=True), Paragraph("Links", is_heading=True))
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

    def _style(self, is_heading: bool = False, *, is_cell: bool = False) -> QTextCharFormat:
        style = QTextCharFormat()
        style.setFontPointSize(theme().points * (0.92 if is_cell else 1.2 if is_heading else 1.08))
        if is_heading:
            style.setFontWeight(QFont.Weight.DemiBold)
        elif not is_cell:
            style.setFontFamilies([SERIF])
        return style
