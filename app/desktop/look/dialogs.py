"""Questions to the user. The answer goes to a handler, so that runs and jobs go on meanwhile."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QWidget

from app.desktop.look.widgets import Handler, button, frame, label, row, stack


def confirm(parent: QWidget, title: str, text: str, verb: str, then: Handler) -> None:
    _open(parent, title, label(text, "muted"), verb).accepted.connect(then)


def inform(parent: QWidget, title: str, body: QWidget) -> None:
    _open(parent, title, body, "")


def browse(
    parent: QWidget, title: str, body: QWidget, size: tuple[int, int], *tools: QWidget, verb: str = ""
) -> QDialog:
    """A large dialog, for a list."""
    dialog = _open(parent, title, body, verb, *tools)
    dialog.resize(QSize(*size).boundedTo(parent.window().size()))
    dialog.move(parent.window().geometry().center() - dialog.rect().center())
    return dialog


def ask_text(parent: QWidget, title: str, text: str, verb: str, then: Callable[[str], None]) -> None:
    field = QLineEdit(text)
    field.setAccessibleName(title)
    field.selectAll()
    dialog = _open(parent, title, field, verb)
    dialog.accepted.connect(lambda: then(field.text().strip()) if field.text().strip() else None)
    field.setFocus()


def ask_secret(
    parent: QWidget, title: str, text: str, verb: str, then: Callable[[str | None], None], may_skip: bool
) -> None:
    """`then` gets None on Cancel, and an empty text on Skip."""
    field = QLineEdit(placeholderText="Password", echoMode=QLineEdit.EchoMode.Password)
    field.setAccessibleName("Password")
    skip = button("Skip this file")
    skip.setAutoDefault(False)
    dialog = _open(parent, title, frame(stack(label(text, "muted"), field)), verb, *[skip] * may_skip)
    skip.clicked.connect(field.clear)
    skip.clicked.connect(dialog.accept)
    dialog.finished.connect(lambda is_accepted: then(field.text() if is_accepted else None))
    field.setFocus()


def pick_files(parent: QWidget, title: str, kinds: str = "") -> list[Path]:
    return [Path(name) for name in QFileDialog.getOpenFileNames(parent, title, "", kinds)[0]]


def pick_folder(parent: QWidget, title: str) -> Path | None:
    return Path(name) if (name := QFileDialog.getExistingDirectory(parent, title)) else None


def pick_destination(parent: QWidget, title: str, suggestion: str) -> Path | None:
    name = QFileDialog.getSaveFileName(parent, title, str(Path.home() / suggestion))[0]
    return Path(name) if name else None


def _open(parent: QWidget, title: str, body: QWidget, verb: str, *tools: QWidget) -> QDialog:
    dialog = QDialog(parent.window())
    dialog.setWindowTitle("Footnote")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    buttons = row(*tools, None, button("Cancel" if verb else "Close", dialog.reject))
    if verb:
        buttons.addWidget(accept := button(verb, dialog.accept, "primary"))
    dialog.setLayout(stack(label(title, "heading"), body, 8, buttons, gap=10, margins=(22, 20, 22, 18)))
    if verb:
        accept.setDefault(True)
    dialog.setMinimumWidth(440)
    dialog.resize(440, dialog.heightForWidth(440))
    dialog.open()
    return dialog
