"""Small widgets. Qt guesses whether a string is HTML; everything made here treats it as plain text."""

import html
from collections.abc import Callable, Collection
from typing import TypeVar

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QIcon, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from app.desktop.look.theme import ICON, theme

Handler = Callable[[], object]
Item = QWidget | QLayout | int | None  # a number is a gap, and None takes the room that is left
Margins = tuple[int, int, int, int]
TOP = Qt.AlignmentFlag.AlignTop
_Widget = TypeVar("_Widget", bound=QWidget)
_Box = TypeVar("_Box", bound=QBoxLayout)
_NOTICE_GLYPHS = {
    "info": ("info", "action"),
    "good": ("check", "accent"),
    "warn": ("warning", "warn"),
    "bad": ("warning", "bad"),
}


def named(widget: _Widget, name: str) -> _Widget:
    """Give a widget the name that a screen reader speaks."""
    widget.setAccessibleName(name)
    return widget


def label(text: str = "", role: str = "", *, wrap: bool = True, selectable: bool = False) -> QLabel:
    made = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setText(text)
    made.setProperty("role", role)
    if wrap:
        made.setMinimumWidth(1)  # one long word must not widen the page
    if selectable:
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def picture(glyph: str, colour: str = "muted", size: int = 16) -> QLabel:
    made = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
    made.setFixedSize(size, size + 2)
    theme().decorate(made, glyph, colour, size)
    return made


def tile(glyph: str, size: int = 38) -> QLabel:
    made = picture(glyph, "accent", size // 2)
    made.setProperty("role", "tile")
    made.setFixedSize(size, size)
    return made


def logo(size: int) -> QLabel:
    made = QLabel()
    made.setPixmap(QIcon(str(ICON)).pixmap(size, size))
    return made


def button(text: str, handler: Handler | None = None, role: str = "plain", glyph: str = "") -> QPushButton:
    made = QPushButton()
    made.setProperty("role", role)
    made.setAccessibleName(text)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # so the focus ring shows for the keyboard alone
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    made.setAutoDefault(True)  # Enter presses it, as Space does
    if glyph:
        theme().decorate(made, glyph, "on_accent" if role in ("primary", "send") else "muted")
    if role in ("icon", "send"):
        made.setToolTip(tooltip(text))
    else:
        made.setText(" " * bool(glyph) + literal(text))
    if handler:
        made.clicked.connect(lambda: handler())
    return made


def menu_item(menu: QMenu, text: str, handler: Handler, checked: bool | None = None) -> QAction:
    action = menu.addAction(literal(text))
    action.setCheckable(checked is not None)
    action.setChecked(bool(checked))
    action.triggered.connect(lambda: handler())
    return action


def attach_menu(owner: QPushButton, fill: Callable[[QMenu], None]) -> QPushButton:
    """The menu is filled afresh each time it opens."""
    menu = QMenu(owner)

    def refill() -> None:
        menu.clear()
        fill(menu)

    menu.aboutToShow.connect(refill)
    owner.setMenu(menu)
    return owner


def literal(text: str) -> str:
    """For buttons and menus, where & marks a shortcut."""
    return text.replace("&", "&&")


def tooltip(text: str) -> str:
    return f"<span style='white-space: pre-wrap'>{html.escape(text)}</span>"


def row(*items: Item, gap: int = 8, margins: Margins = (0, 0, 0, 0)) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, gap, margins)


def stack(*items: Item, gap: int = 8, margins: Margins = (0, 0, 0, 0)) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, gap, margins)


def frame(layout: QLayout, role: str = "") -> QFrame:
    made = QFrame()
    made.setProperty("role", role)
    made.setLayout(layout)
    return made


def rule() -> QFrame:
    return frame(row(), "rule")


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)
            inner.deleteLater()


def notice(text: str, tone: str, *buttons: QWidget) -> QFrame:
    """The tone is info, good, warn or bad."""
    line = row(picture(*_NOTICE_GLYPHS[tone]), gap=10, margins=(12, 8, 10, 8))
    line.addWidget(label(text, selectable=True), 1)
    for one in buttons:
        line.addWidget(one)
    made = frame(line, tone)
    made.setAccessibleName(text)
    return made


def empty_state(glyph: str, title: str, text: str) -> QFrame:
    heading, body = label(title, "heading"), label(text, "muted")
    for one in (heading, body):
        one.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return frame(stack(row(None, tile(glyph, 48), None), 4, heading, body, margins=(16, 56, 16, 24)))


class Line(QLabel):
    """One line that ends in an ellipsis where it does not fit."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        text = " ".join(self.text()[:400].split())
        shown = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.setLayoutDirection(Qt.LayoutDirection.LayoutDirectionAuto)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, shown)


class Pressable(QFrame):
    """A card that works as a button, since a button cannot wrap its text."""

    pressed = Signal()

    def __init__(self, name: str, layout: QLayout, role: str, handler: Handler) -> None:
        super().__init__()
        self.setProperty("role", role)
        self.setAccessibleName(name)
        self.setLayout(layout)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.pressed.connect(lambda: handler())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.rect().contains(event.position().toPoint()):
            self.pressed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.pressed.emit()
        else:
            super().keyPressEvent(event)


class Segments(QFrame):
    """A choice of one among a few, all in view."""

    chosen = Signal(str)

    def __init__(self, options: dict[str, str], current: str) -> None:
        super().__init__()
        self.setProperty("role", "segments")
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._buttons = {key: button(text, role="segment") for key, text in options.items()}
        group = QButtonGroup(self)
        for one in self._buttons.values():
            one.setCheckable(True)
            group.addButton(one)
        self.setLayout(row(*self._buttons.values(), gap=0, margins=(2, 2, 2, 2)))
        self.choose(current if current in options else next(iter(options)))
        group.buttonToggled.connect(lambda _, is_on: self.chosen.emit(self.current) if is_on else None)

    @property
    def current(self) -> str:
        return next(key for key, one in self._buttons.items() if one.isChecked())

    def choose(self, key: str) -> None:
        self._buttons[key].setChecked(True)

    def offer(self, keys: Collection[str]) -> None:
        """Show only these, and nothing where they leave no choice."""
        for key, one in self._buttons.items():
            one.setVisible(key in keys)
        self.setVisible(len(keys) > 1)


class Fold(QWidget):
    """A heading that shows or hides what stands below it."""

    def __init__(self, text: str, name: str, body: QWidget) -> None:
        super().__init__()
        toggle = named(button(text, role="fold", glyph="down"), name)
        toggle.setCheckable(True)
        toggle.setChecked(True)
        toggle.toggled.connect(body.setVisible)
        toggle.toggled.connect(lambda is_open: theme().decorate(toggle, "down" if is_open else "forward"))
        self.setLayout(stack(row(toggle, None), body))


class Column(QScrollArea):
    """A scrolling page whose content keeps a readable width, in the middle."""

    def __init__(self, gap: int = 10, top: int = 24) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.body = stack(gap=gap)
        self._outer = stack(top, self.body, 20, None, gap=0)
        content = QWidget()
        content.setObjectName("column")
        content.setLayout(self._outer)
        self.setWidget(content)

    def resizeEvent(self, event: QResizeEvent) -> None:
        # The right margin gives way to the scroll bar, so that text does not reflow when that appears.
        side, bar = side_margin(self.width()), self.width() - self.viewport().width()
        self._outer.setContentsMargins(side, 0, max(side - bar, 0), 0)
        super().resizeEvent(event)


class Foot(QFrame):
    """Stands below a Column, and keeps to its width."""

    def __init__(self, layout: QLayout) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setLayout(layout)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setContentsMargins(side_margin(self.width()), 4, side_margin(self.width()), 14)


def side_margin(width: int) -> int:
    return max(18, (width - theme().scaled(760)) // 2)


def _filled(layout: _Box, items: tuple[Item, ...], gap: int, margins: Margins) -> _Box:
    layout.setSpacing(gap)
    layout.setContentsMargins(*margins)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
