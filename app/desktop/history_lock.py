"""Locking and unlocking the history, and what the window shows meanwhile."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFrame, QLineEdit, QWidget

from app.desktop.conversation.archive import Archive
from app.desktop.look.widgets import button, label, named, picture, row, stack
from app.desktop.worker import Call
from app.errors import Problem
from app.history import locking


def ask_to_lock(parent: QWidget, archive: Archive) -> None:
    text = (
        "Your saved conversations are encrypted, and nothing new is saved until you unlock them. "
        "If you forget the passphrase, nobody can recover them."
    )
    _PassphraseDialog(parent, archive, "Lock", text, ["Passphrase", "The same again"], locking.lock).open()


def ask_to_unlock(parent: QWidget, archive: Archive) -> None:
    text = "It then stays readable until you lock it again, even after Footnote is closed."
    _PassphraseDialog(parent, archive, "Unlock", text, ["Passphrase"], locking.unlock).open()


class LockedNotice(QFrame):
    """Stands in for the list of conversations. While it does, every conversation is a private one."""

    def __init__(self, archive: Archive) -> None:
        super().__init__()
        self._archive, self._is_locked = archive, False
        self.setLayout(
            stack(
                row(picture("lock"), label("The history is locked", "strong", wrap=False), None),
                label("You can still ask, but nothing is saved.", "small"),
                button("Unlock the history…", partial(ask_to_unlock, self, archive)),
                margins=(8, 10, 8, 0),
            )
        )
        self.hide()
        archive.activity.connect(self._keep_private)

    def set_locked(self, is_locked: bool) -> None:
        was_locked, self._is_locked = self._is_locked, is_locked
        self.setVisible(is_locked)
        if is_locked and not was_locked:
            self._archive.deleted.emit("")  # saved conversations leave the screen
            self._archive.activity.emit()
        if is_locked != was_locked:
            self._archive.services.history_changed.emit()  # the terminal may have done it

    def _keep_private(self) -> None:
        """Or a follow-up, asked after unlocking, would save the turns before it."""
        for conversation in self._archive.busy_conversations if self._is_locked else ():
            conversation.is_private, conversation.id = True, ""


class _PassphraseDialog(QDialog):
    """Stays open until the work is done, so that a wrong passphrase can be typed again."""

    def __init__(
        self,
        parent: QWidget,
        archive: Archive,
        verb: str,
        text: str,
        fields: list[str],
        work: Callable[[str], None],
    ) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("Footnote")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._services, self._work = archive.services, work
        self._fields = [
            named(QLineEdit(placeholderText=name, echoMode=QLineEdit.EchoMode.Password), name)
            for name in fields
        ]
        self._problem = label()
        self._problem.setProperty("tone", "bad")
        self._cancel, self._go = button("Cancel", self.reject), button(verb, self._submit, "primary")
        heading = label(f"{verb} the history", "heading")
        parts = [heading, label(text, "muted"), *self._fields, self._problem]
        self.setLayout(stack(*parts, row(None, self._cancel, self._go), gap=10, margins=(22, 20, 22, 18)))
        self._go.setDefault(True)
        self.setMinimumWidth(440)
        self.resize(440, self.heightForWidth(440))
        self._fields[0].setFocus()

    def reject(self) -> None:
        if self._cancel.isEnabled():
            super().reject()

    def _submit(self) -> None:
        if empty := [field for field in self._fields if not field.text()]:
            empty[0].setFocus()
        elif len({field.text() for field in self._fields}) > 1:
            self._refuse(Problem("The two passphrases differ. Type them again."))
        else:
            self._set_busy(True)
            self._services.records.submit(
                Call(self._work, (self._fields[0].text(),), self._finish, self._refuse)
            )

    def _set_busy(self, is_busy: bool) -> None:
        self._problem.clear()
        self.setCursor(Qt.CursorShape.BusyCursor if is_busy else Qt.CursorShape.ArrowCursor)
        for widget in (*self._fields, self._cancel, self._go):
            widget.setEnabled(not is_busy)

    def _refuse(self, problem: Problem) -> None:
        self._set_busy(False)
        self._problem.setText(problem.text)
        self.resize(self.width(), self.heightForWidth(self.width()))
        for field in self._fields:
            field.clear()
        self._fields[0].setFocus()

    def _finish(self, _: None) -> None:
        self._services.history_changed.emit()
        self.accept()
