"""The documents that a conversation is confined to, shown above the question field."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame

from app.desktop.children import installed
from app.desktop.conversation.archive import Conversation
from app.desktop.look.widgets import Handler, Line, button, clear, label, literal, row, tooltip
from app.desktop.services import Services
from app.desktop.worker import Call, Worker
from app.errors import Problem
from app.history import locking
from app.libraries.attachments import Attached
from app.system.progress import counted

_CHIPS_WIDTH = 330  # for all titles together; the composer may be this narrow
_MOST_CHIPS = 3
_PROBLEMS_NAMED = 5


class ScopeBar(QFrame):
    changed = Signal()
    attached = Signal()  # all the files that were being read are in

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self._conversation: Conversation | None = None
        self._waiting: list[Path] = []
        self._reading: list[Path] = []
        self._worker = Worker("The process that reads the file ended unexpectedly. Try again.", services)
        services.closing.connect(self._worker.close)
        self._line = row(gap=4)
        self.setLayout(self._line)
        self.hide()

    @property
    def documents(self) -> dict[str, str]:
        """Each title with its library, which is empty where a saved conversation leaves that open."""
        return self._conversation.documents if self._conversation else {}

    @property
    def libraries(self) -> tuple[str, ...]:
        """Those that hold the documents. Empty for all."""
        names = set(self.documents.values())
        return () if "" in names else tuple(sorted(names))

    @property
    def is_reading(self) -> bool:
        return bool(self._reading)

    def show_conversation(self, conversation: Conversation) -> None:
        if conversation is not self._conversation:
            self._stop_reading()
            self._services.hold_private_files(None)
            self._conversation = conversation
        self._sync()

    def choose(self, documents: dict[str, str]) -> None:
        assert self._conversation
        self._conversation.documents = documents
        self._sync()

    def attach(self, paths: Sequence[Path]) -> None:
        assert self._conversation
        self._waiting += paths
        if self._waiting and not self._reading:
            self._reading, self._waiting = self._waiting, []
            # While the history is locked, every conversation is a private one.
            is_private = self._conversation.is_private or locking.is_locked()
            arguments = (self._reading, is_private, self._services.private_files)
            call = Call(installed.attach, arguments, self._arrive, self._fail)
            reply = partial(self._worker.reply, call)
            call.event = lambda wanted: self._services.passwords.ask(wanted, reply, is_stored=not is_private)
            self._worker.submit(call)
        self._sync()

    def _arrive(self, attached: Attached) -> None:
        assert self._conversation
        self._reading = []
        self._conversation.documents |= {title: library for library, title in attached.documents}
        if attached.image:
            self._services.hold_private_files(attached.image)
        if problems := attached.problems:
            more = [f"And {len(problems) - _PROBLEMS_NAMED:,} more."] * (len(problems) > _PROBLEMS_NAMED)
            tone = "warn" if attached.documents else "bad"
            self._services.notified.emit("\n".join(problems[:_PROBLEMS_NAMED] + more), tone)
        self._services.refresh()
        self.attach([])
        if not self._reading:
            self._worker.release()
            if attached.documents:
                self.attached.emit()

    def _fail(self, problem: Problem) -> None:
        self._arrive(Attached(problems=[problem.text]))

    def _stop_reading(self) -> None:
        self._waiting, self._reading = [], []
        self._worker.release()
        self._sync()

    def _sync(self) -> None:
        clear(self._line)
        documents, coming = self.documents, self._reading + self._waiting
        if documents:
            self._line.addWidget(label("Only in", "small", wrap=False))
        if len(documents) > _MOST_CHIPS:
            self._add_chip(counted(len(documents), "document"), partial(self.choose, {}), _CHIPS_WIDTH)
        for title in documents if len(documents) <= _MOST_CHIPS else ():
            rest = {other: library for other, library in documents.items() if other != title}
            self._add_chip(title, partial(self.choose, rest), _CHIPS_WIDTH // len(documents))
        what = coming[0].name if len(coming) == 1 else counted(len(coming), "file")
        self._line.addWidget(Line(f"Reading {what}…" if coming else "", "small"), 1)
        if coming:
            self._line.addWidget(button("Stop reading", self._stop_reading, "icon", "close"))
        self.setVisible(bool(documents or coming))
        self.changed.emit()

    def _add_chip(self, text: str, remove: Handler, width: int) -> None:
        chip = button(f"Leave out {text}", remove, "chip", "close")
        chip.setText(literal(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, width - 30)))
        chip.setToolTip(tooltip(f"{text}\nClick to leave it out"))
        self._line.addWidget(chip)
