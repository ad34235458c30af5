"""Conversations, and their way into and out of the history."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from app import history
from app.agent.runs import TURNS_REMEMBERED, Run, Turn
from app.desktop.children import records
from app.desktop.conversation.exchange import Exchange
from app.desktop.services import Services
from app.export import save_export


class Conversation:
    def __init__(self, archive: "Archive", is_private: bool = False) -> None:
        self.archive = archive
        self.services = archive.services
        self.is_private = is_private
        self.id = ""  # that of its first run, once that is saved
        self.title = ""
        self.exchanges: list[Exchange] = []
        self.documents: dict[str, str] = {}  # the titles that questions are confined to, with their libraries
        self.good: set[str] = set()
        self._saved: set[str] = set()

    @property
    def running(self) -> Exchange | None:
        """The one that has the model, or else the first that waits for it."""
        live = [(exchange.live.is_queued, exchange) for exchange in self.exchanges if exchange.live]
        return min(live, key=lambda pair: pair[0])[1] if live else None

    @property
    def runs(self) -> list[Run]:
        """The branches that are shown."""
        return [exchange.run for exchange in self.exchanges]

    def turns(self, before: Exchange | None = None) -> tuple[Turn, ...]:
        """What a follow-up may refer to. Small talk is left out."""
        runs = self.runs[: self.exchanges.index(before) if before else None]
        return tuple(run.as_turn() for run in runs if run.is_research)[-TURNS_REMEMBERED:]

    def add_exchange(self) -> Exchange:
        self.exchanges.append(Exchange(self, []))
        return self.exchanges[-1]

    def take_turn(self, exchange: Exchange) -> None:
        self.archive.take_turn(self, exchange)

    def end_turn(self) -> None:
        self.archive.pass_on()

    def stop_all(self) -> None:
        """Those that wait come first, or they would begin."""
        for exchange in sorted(self.exchanges, key=lambda one: one is self.archive.running):
            exchange.stop()

    def keep(self, run: Run) -> None:
        """Called after every step, so that closing or a crash loses none."""
        self.title = self.title or " ".join(run.request.text.split())
        if not self.is_private:
            self.id = self.id or run.id
            self.services.submit(records.save, run, self.id)
            if run.id not in self._saved:
                self._saved.add(run.id)
                self.services.history_changed.emit()

    def mark_good(self, run: Run, is_good: bool) -> None:
        (self.good.add if is_good else self.good.discard)(run.id)
        self.services.submit(records.mark_good, run.id, is_good)


class Archive(QObject):
    activity = Signal()  # a run began, ended or joined the queue
    renamed = Signal(str, str)
    deleted = Signal(str)  # the id; empty for all

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.services = services
        self._latest: Exchange | None = None
        self._latest_conversation: Conversation | None = None
        self._waiting: list[tuple[Conversation, Exchange]] = []
        services.preferences_changed.connect(lambda: self.running.proceed_if_free() if self.running else None)

    @property
    def running(self) -> Exchange | None:
        live = self._latest and self._latest.live
        return self._latest if live and not live.is_queued else None

    @property
    def running_conversation(self) -> Conversation | None:
        return self._latest_conversation if self.running else None

    @property
    def busy_conversations(self) -> list[Conversation]:
        """The one that has the model, and those that wait for it."""
        return list(filter(None, [self.running_conversation, *(one for one, _ in self._waiting)]))

    @property
    def waiting_count(self) -> int:
        return len(self._waiting)

    def take_turn(self, conversation: Conversation, exchange: Exchange) -> None:
        """There is one model, so a run waits for those before it.

        One that was stopped to be edited comes back before its turn is passed on, and so keeps it.
        """
        self._waiting = [pair for pair in self._waiting if pair[1] is not exchange]
        self._waiting.insert(len(self._waiting) if self.running else 0, (conversation, exchange))
        self.pass_on()

    def pass_on(self) -> None:
        self._waiting = [pair for pair in self._waiting if pair[1].live]
        if self._waiting and not self.running:
            self._latest_conversation, self._latest = self._waiting.pop(0)
            self.services.share_private_files(self.services.agent)
            self._latest.start()
        self.activity.emit()

    def stop(self) -> None:
        if self.running:
            self.running.stop()

    def open(self, id: str, then: Callable[[Conversation], None]) -> None:
        def restore(loaded: tuple[history.Conversation, list[list[Run]], set[str]]) -> None:
            conversation = Conversation(self)
            listed, turns, conversation.good = loaded
            conversation.id, conversation.title = listed.id, listed.title
            conversation.exchanges = [Exchange(conversation, branches) for branches in turns]
            last = conversation.runs[-1].request
            library = last.libraries[0] if len(last.libraries) == 1 else ""
            conversation.documents = dict.fromkeys(last.documents, library)
            then(conversation)

        if busy := [one for one in self.busy_conversations if one.id == id]:
            then(busy[0])
        else:
            self.services.submit(records.load, id, then=restore)

    def rename(self, id: str, title: str) -> None:
        self.services.submit(records.rename, id, title)
        for conversation in filter(None, [self._latest_conversation, *self.busy_conversations]):
            if conversation.id == id:
                conversation.title = title
        self.renamed.emit(id, title)
        self.services.history_changed.emit()

    def delete(self, id: str = "") -> None:
        """Without an id, all of the history."""
        for conversation in reversed(self.busy_conversations):
            if conversation.id and id in ("", conversation.id):
                conversation.is_private = True  # or its last step would save it again
                conversation.stop_all()
        if id:
            self.services.submit(records.delete, id)
        else:
            self.services.submit(records.delete_all)
        self.deleted.emit(id)
        self.services.history_changed.emit()

    def export(self, runs: list[Run], path: Path, title: str, format: str) -> None:
        self.services.submit(
            save_export,
            *(runs, path, title, format),
            then=lambda _: self.services.notified.emit(f"Exported to {path}.", "good"),
        )
