"""What can be done to a whole conversation, from the menu bar, the sidebar or the page's own menu."""

import re
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from app.agent.runs import Run
from app.desktop.conversation.archive import Archive, Conversation
from app.desktop.look import dialogs
from app.desktop.look.widgets import menu_item
from app.export import FILE_FORMATS

Command = Callable[[QWidget, Conversation], None]


def fill_menu(menu: QMenu, apply: Callable[[Command], None], is_saved: bool = True) -> None:
    menu_item(menu, "Rename…", lambda: apply(rename)).setEnabled(is_saved)
    for format, name in FILE_FORMATS.items():
        menu_item(menu, f"Export as {name}…", partial(apply, partial(export, format=format)))
    menu.addSeparator()
    menu_item(menu, "Delete…", lambda: apply(delete)).setEnabled(is_saved)


def rename(parent: QWidget, conversation: Conversation) -> None:
    if conversation.id:
        then = partial(conversation.archive.rename, conversation.id)
        dialogs.ask_text(parent, "Rename the conversation", conversation.title, "Rename", then)


def export(parent: QWidget, conversation: Conversation, format: str) -> None:
    """JSON holds every branch; a document holds those that are shown."""
    every = [run for exchange in conversation.exchanges for run in exchange.branches]
    runs = every if format == "json" else conversation.runs
    export_runs(parent, conversation.archive, runs, conversation.title, format)


def export_runs(parent: QWidget, archive: Archive, runs: list[Run], title: str, format: str) -> None:
    name = " ".join(re.findall(r"\w+", title))[:60].strip() or "Conversation"
    if runs and (path := dialogs.pick_destination(parent, "Export", f"{name}.{format}")):
        archive.export(runs, path, title, format)


def delete(parent: QWidget, conversation: Conversation) -> None:
    if conversation.id:
        text = f"“{conversation.title[:200]}” and all its branches will be erased. This cannot be undone."
        then = partial(conversation.archive.delete, conversation.id)
        dialogs.confirm(parent, "Delete the conversation?", text, "Delete", then)
