"""Asks for the password of a protected PDF."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from app.desktop.look import dialogs
from knowledge_base.readers.passwords import PasswordWanted


class PasswordPrompt:
    def __init__(self, window: QWidget) -> None:
        self._window = window
        self.given: list[str] = []  # in memory until the window closes, to draw the files' pages

    def ask(self, wanted: PasswordWanted, then: Callable[[str | None], None], is_stored: bool = True) -> None:
        """`is_stored` says that the file's text will go into a library on disk."""

        def answer(password: str | None) -> None:
            if password and password not in self.given:
                self.given.insert(0, password)
            then(password)

        text = "The password is not saved."
        text += " The file's text is stored in the library, which is not encrypted." * is_stored
        dialogs.ask_secret(self._window, wanted.text, text, "Open", answer, may_skip=is_stored)
