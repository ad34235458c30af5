"""What the Ask and the Play page share: a conversation under its title."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from app.agent.runs import Request, Run
from app.desktop.conversation import commands
from app.desktop.conversation.answer import Hooks
from app.desktop.conversation.archive import Archive, Conversation
from app.desktop.conversation.transcript import Transcript
from app.desktop.look.widgets import Line, attach_menu, button, frame, label, row


class ConversationPage(QWidget):
    switched = Signal()
    untitled = "New conversation"

    def __init__(self, archive: Archive, hooks: Hooks) -> None:
        super().__init__()
        self.archive = archive
        self.conversation = Conversation(archive)
        self._title = Line(role="strong")
        self._private = label("Private: not saved", "caution", wrap=False)
        self._private.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._menu = attach_menu(button("Conversation menu", role="icon", glyph="more"), self.fill_menu)
        line = row(self._private, self._menu, margins=(18, 0, 10, 0))
        line.insertWidget(0, self._title, 1)
        self.header = frame(line, "bar")
        self.header.setFixedHeight(48)
        self.transcript = Transcript(hooks)
        archive.activity.connect(self.sync)
        archive.renamed.connect(self._rename)
        archive.deleted.connect(self._forget)

    def empty_view(self) -> QWidget:
        raise NotImplementedError

    def show_conversation(self, conversation: Conversation) -> None:
        left, self.conversation = self.conversation, conversation
        if left is not conversation and left.is_private:
            left.stop_all()  # nothing leads back to it
        if conversation.exchanges:
            self.transcript.show_conversation(conversation)
        else:
            self.transcript.show_widget(self.empty_view())
        self.sync()

    def start(self, request: Request) -> None:
        exchange = self.conversation.add_exchange()
        exchange.ask(request)
        self.transcript.append(self.conversation, exchange)

    def stop(self) -> None:
        if running := self.conversation.running:
            running.stop()

    def sync(self) -> None:
        self._title.setText(self.conversation.title or self.untitled)
        self._private.setVisible(self.conversation.is_private)
        self._menu.setEnabled(bool(self.conversation.exchanges))
        self.switched.emit()

    def fill_menu(self, menu: QMenu) -> None:
        commands.fill_menu(menu, lambda command: command(self, self.conversation), bool(self.conversation.id))

    def export_run(self, run: Run, format: str) -> None:
        commands.export_runs(self, self.archive, [run], run.as_turn().question, format)

    def _rename(self, id: str, title: str) -> None:
        if id == self.conversation.id:
            self.conversation.title = title
            self.sync()

    def _forget(self, id: str) -> None:
        if self.conversation.id and id in ("", self.conversation.id):
            self.show_conversation(Conversation(self.archive))
