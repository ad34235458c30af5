"""The menu bar, which also holds every shortcut."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Protocol

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu

from app import __version__
from app.desktop.conversation import commands
from app.desktop.conversation.archive import Archive, Conversation
from app.desktop.history_lock import ask_to_lock
from app.desktop.look import dialogs
from app.desktop.look.theme import TEXT_SIZES
from app.desktop.look.widgets import Handler, label
from app.desktop.services import Services
from app.desktop.sidebar import ADVANCED_PAGE, PAGES, Sidebar
from app.export import FILE_FORMATS

_Key = QKeySequence.StandardKey
_ABOUT = (
    "An offline research agent. A small model reasons and searches in turn, on this machine, and each "
    "statement is checked against its quotes. The check can err, and a source can be wrong.\n\n"
    "Footnote's source is under the MIT licence. The window uses Qt, under the LGPL."
)


class Controls(Protocol):
    """What the menus can make the window do."""

    services: Services
    archive: Archive
    sidebar: Sidebar

    @property
    def conversation(self) -> Conversation | None: ...

    def new_conversation(self, is_private: bool) -> None: ...

    def add_paths(self, paths: Iterable[Path]) -> None: ...

    def show_page(self, name: str) -> None: ...

    def apply(self, command: commands.Command) -> None: ...

    def find_text(self) -> None: ...

    def find_in_history(self) -> None: ...

    def switch_task(self) -> None: ...

    def escape(self) -> None: ...


def add_menus(parent: QMainWindow, window: Controls) -> Handler:
    """Returns what to call when another conversation comes into view."""
    services, bar = window.services, parent.menuBar()

    file = bar.addMenu("&File")
    _item(file, "&New conversation", partial(window.new_conversation, False), _Key.New)
    _item(file, "New &private conversation", partial(window.new_conversation, True), "Ctrl+Shift+N")
    file.addSeparator()
    _item(
        file,
        "&Add a library or a model…",
        lambda: window.add_paths(dialogs.pick_files(parent, "Add files")),
        _Key.Open,
    )
    file.addSeparator()
    _item(file, "&Lock the history…", lambda: ask_to_lock(parent, window.archive))
    _item(file, "&Settings", partial(window.show_page, "settings"), "Ctrl+,").setMenuRole(
        QAction.MenuRole.PreferencesRole
    )
    _item(file, "&Quit", parent.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    edit = bar.addMenu("&Edit")
    for text, slot, key in (
        ("Cu&t", "cut", _Key.Cut),
        ("&Copy", "copy", _Key.Copy),
        ("&Paste", "paste", _Key.Paste),
    ):
        # Shown only: the field that has the keyboard handles the keys itself.
        native = QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)
        _item(edit, f"{text}\t{native}", partial(_tell_focused, slot))
    edit.addSeparator()
    _item(edit, "&Find", window.find_text, _Key.Find)
    _item(edit, "Find in the &history", window.find_in_history, "Ctrl+Shift+F")

    talk = bar.addMenu("&Conversation")
    _item(talk, "Go to the &question field", partial(window.show_page, "ask"), "Ctrl+L")
    _item(talk, "Switch between Ask, &Check and Report", window.switch_task, "Ctrl+K")
    steps = _item(
        talk,
        "Step &by step",
        lambda: services.prefer(step_by_step=not services.preferences.step_by_step),
        "Ctrl+T",
    )
    steps.setCheckable(True)
    _item(talk, "&Stop", window.escape, "Esc")
    talk.addSeparator()
    saved = [_item(talk, "&Rename…", partial(window.apply, commands.rename))]
    exports = [
        _item(
            talk,
            f"Export as {name}…",
            partial(window.apply, partial(commands.export, format=format)),
            "Ctrl+E" * (format == "md"),
        )
        for format, name in FILE_FORMATS.items()
    ]
    saved.append(_item(talk, "&Delete…", partial(window.apply, commands.delete)))

    def update() -> None:
        steps.setChecked(services.preferences.step_by_step)
        conversation = window.conversation
        for action in saved:
            action.setEnabled(bool(conversation and conversation.id))
        for action in exports:
            action.setEnabled(bool(conversation and conversation.exchanges))

    talk.aboutToShow.connect(update)

    view = bar.addMenu("&View")
    pages = {
        page: _item(view, name, partial(window.show_page, page), f"Ctrl+{number}")
        for number, (page, (name, _)) in enumerate(PAGES.items(), 1)
    }
    pages[ADVANCED_PAGE].setVisible(services.preferences.advanced)
    services.preferences_changed.connect(
        lambda: pages[ADVANCED_PAGE].setVisible(services.preferences.advanced)
    )
    view.addSeparator()
    larger = _item(view, "&Larger text", partial(_resize_text, services, 1))
    larger.setShortcuts([QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")])
    _item(view, "&Smaller text", partial(_resize_text, services, -1), "Ctrl+-")
    _item(view, "&Usual text size", partial(services.prefer, text_size=100), "Ctrl+0")
    view.addSeparator()
    _item(
        view,
        "Show or hide the side&bar",
        lambda: window.sidebar.setVisible(window.sidebar.isHidden()),
        "Ctrl+B",
    )

    help = bar.addMenu("&Help")
    _item(help, "&Getting started", partial(window.show_page, "welcome"), _Key.HelpContents)
    about = _item(
        help, "&About Footnote", lambda: dialogs.inform(parent, f"Footnote {__version__}", label(_ABOUT))
    )
    about.setMenuRole(QAction.MenuRole.AboutRole)
    return update


def _item(menu: QMenu, text: str, handler: Handler, key: str | QKeySequence.StandardKey = "") -> QAction:
    action = menu.addAction(text)
    action.setMenuRole(QAction.MenuRole.NoRole)
    action.setShortcut(QKeySequence(key))
    action.triggered.connect(lambda: handler())
    return action


def _resize_text(services: Services, direction: int) -> None:
    now = services.preferences.text_size
    services.prefer(
        text_size=next((size for size in TEXT_SIZES[::direction] if (size - now) * direction > 0), now)
    )


def _tell_focused(slot: str) -> None:
    if method := getattr(QApplication.focusWidget(), slot, None):
        method()
