"""The light and the dark look."""

import sys
from functools import cache
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QWidget

from app.desktop.look.glyphs import glyph_icon

ICON = Path(__file__).parents[1] / "icon.svg"
SERIF = {"win32": "Georgia", "darwin": "Charter"}.get(sys.platform, "serif")
TEXT_SIZES = (90, 100, 115, 130, 150)  # per cent

# Each name has its light colour and its dark one.
_COLOURS = {
    "ground": ("#fbfaf7", "#17191b"),
    "side": ("#f2f0ea", "#111315"),
    "card": ("#ffffff", "#202326"),
    "hover": ("#e9e6de", "#2a2e32"),
    "line": ("#e2ded4", "#2f3438"),
    "edge": ("#c9c4b8", "#474d53"),
    "ink": ("#1f2422", "#e8e9e6"),
    "muted": ("#626863", "#9fa6a4"),
    "faint": ("#a3a6a0", "#62686a"),
    "accent": ("#0d7269", "#52cdbd"),
    "accent_hover": ("#0a5d56", "#78dccf"),
    "on_accent": ("#ffffff", "#0b2321"),
    "accent_wash": ("#e2f1ed", "#183532"),
    "thought": ("#6a47b8", "#b9a1f5"),
    "thought_wash": ("#f4f0fb", "#24212f"),
    "action": ("#1c5fb8", "#85b6f7"),
    "action_wash": ("#edf3fb", "#1a2430"),
    "observation": ("#626863", "#9fa6a4"),
    "observation_wash": ("#f3f1eb", "#1e2123"),
    "warn": ("#855600", "#ecc063"),
    "warn_wash": ("#fcf3da", "#322a16"),
    "bad": ("#b3312a", "#f59289"),
    "bad_wash": ("#fcebe8", "#38201f"),
    "mark": ("#ffe894", "#5e4e14"),
    "match": ("#bfe6de", "#1f524c"),
}
_ROLES = {
    "ground": ("Window",),
    "card": ("Base", "Button", "ToolTipBase", "AlternateBase"),
    "ink": ("WindowText", "Text", "ButtonText", "ToolTipText"),
    "muted": ("PlaceholderText",),
    "accent": ("Highlight", "Link", "LinkVisited", "Accent"),
    "on_accent": ("HighlightedText",),
}
_SIZES = {"body": 1, "small": 0.9, "lead": 1.12, "heading": 1.35, "title": 1.9}


class Theme(QObject):
    changed = Signal()

    def __init__(self, application: QApplication) -> None:
        super().__init__(application)
        self._application = application
        self._choice = "system"
        self._is_dark: bool | None = None
        self._applied: object = None
        application.setStyle("Fusion")
        self.points = self._usual_points = max(application.font().pointSizeF(), 10)
        application.styleHints().colorSchemeChanged.connect(self._apply)

    def choose(self, choice: str, text_size: int = 100) -> None:
        """One of system, light and dark, and a size in per cent."""
        self._choice = choice
        self.points = self._usual_points * min(max(text_size, TEXT_SIZES[0]), TEXT_SIZES[-1]) / 100
        schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
        # The title bar and the system's dialogs follow this, where the platform allows it.
        self._application.styleHints().setColorScheme(schemes.get(choice, Qt.ColorScheme.Unknown))
        self._apply()

    def scaled(self, pixels: int) -> int:
        """A length that grows with the chosen text size."""
        return round(pixels * self.points / self._usual_points)

    def colour(self, name: str) -> str:
        return _COLOURS[name][bool(self._is_dark)]

    def decorate(self, widget: QWidget, glyph: str, colour: str = "muted", size: int = 16) -> None:
        """Give a button or a label an icon that follows the theme."""
        widget.setProperty("glyph", f"{glyph} {colour} {size}")
        icon = glyph_icon(glyph, self.colour(colour))
        if isinstance(widget, QAbstractButton):
            widget.setIcon(icon)
        elif isinstance(widget, QLabel):
            widget.setPixmap(icon.pixmap(size, size))

    def _apply(self) -> None:
        system_is_dark = self._application.styleHints().colorScheme() == Qt.ColorScheme.Dark
        is_dark = self._choice == "dark" or (self._choice != "light" and system_is_dark)
        if (is_dark, self.points) == self._applied:
            return
        self._is_dark, self._applied = is_dark, (is_dark, self.points)
        font = self._application.font()
        font.setPointSizeF(self.points)
        self._application.setFont(font)
        palette = QPalette(QColor(self.colour("card")), QColor(self.colour("ground")))
        for name, roles in _ROLES.items():
            for role in roles:
                palette.setColor(QPalette.ColorRole[role], QColor(self.colour(name)))
        self._application.setPalette(palette)
        folder = Path(__file__).parent
        values = {name: self.colour(name) for name in _COLOURS}
        values |= {name: f"{self.points * scale:.1f}pt" for name, scale in _SIZES.items()}
        sheet = Template((folder / "style.qss").read_text(encoding="utf-8"))
        self._application.setStyleSheet(sheet.substitute(values, serif=SERIF, folder=folder.as_posix()))
        for widget in self._application.allWidgets():
            if wanted := widget.property("glyph"):
                glyph, colour, size = wanted.split()
                self.decorate(widget, glyph, colour, int(size))
        self.changed.emit()


@cache
def theme() -> Theme:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    return Theme(application)
