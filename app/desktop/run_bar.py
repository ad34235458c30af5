"""The run that is under way, above every page but its own."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame, QProgressBar

from app.desktop.conversation.archive import Archive, Conversation
from app.desktop.conversation.exchange import Exchange
from app.desktop.look.widgets import Line, button, frame, label, named, row, stack

_ENDINGS = {"answered": "Ready", "not_found": "Not found", "stopped": "Stopped"}


class RunBar(QFrame):
    """A run that ended out of sight stays here until it is looked at."""

    wanted = Signal(object)  # a Conversation

    def __init__(self, archive: Archive) -> None:
        super().__init__()
        self.setAccessibleName("Work under way")
        self._archive = archive
        self._in_view: Conversation | None = None
        self._unseen: list[tuple[Conversation, Exchange]] = []  # each was last seen running
        self._shown: tuple[Conversation, Exchange] | None = None
        self._title, self._status = Line(role="strong"), Line(role="small")
        self._clock = label(role="small", wrap=False)
        self._bar = named(QProgressBar(textVisible=False), "Progress of the run")
        self._bar.setFixedWidth(72)
        self._stop = button("Stop the run", archive.stop, "quiet", "stop")
        self._stop.setText(" Stop")
        self._ready = button("Show what is ready", self._show_ended)
        show = button("Show the run", self._show)
        show.setText("Show")
        self._dismiss = button("Dismiss the run", self._forget_ended, "icon", "close")
        tools = (self._clock, self._bar, self._ready, show, self._stop, self._dismiss)
        line = row(*tools, gap=10, margins=(12, 6, 8, 6))
        line.insertLayout(0, stack(self._title, self._status, gap=0), 1)
        self.setLayout(stack(frame(line, "info"), margins=(12, 10, 12, 4)))
        self._ticker = QTimer(self, interval=500)
        self._ticker.timeout.connect(self._sync)
        archive.activity.connect(self._sync)
        archive.deleted.connect(self._forget_deleted)
        self.hide()

    def set_in_view(self, conversation: Conversation | None) -> None:
        self._in_view = conversation
        self._sync()

    @property
    def _ended(self) -> list[tuple[Conversation, Exchange]]:
        return [pair for pair in self._unseen if not pair[1].live]

    def _is_in_view(self, owner: Conversation) -> bool:
        """One that has ended may have been opened afresh from the history."""
        return owner is self._in_view or bool(self._in_view and owner.id and owner.id == self._in_view.id)

    def _sync(self) -> None:
        conversation, exchange = self._archive.running_conversation, self._archive.running
        running = (conversation, exchange) if conversation and exchange else None
        if running and running not in self._unseen:
            self._unseen.append(running)
        # Whoever stopped a run knows of its end.
        self._unseen = [
            (owner, one)
            for owner, one in self._unseen
            if one.live or not (self._is_in_view(owner) or one.was_stopped)
        ]
        ended = self._ended
        is_elsewhere = running and running[0] is not self._in_view
        self._shown = running if is_elsewhere else ended[-1] if ended else None
        self.setVisible(bool(self._shown))
        if not running:
            self._ticker.stop()
        elif not self._ticker.isActive():
            self._ticker.start()
        if self._shown:
            self._describe(self._shown[1], len(ended))

    def _describe(self, exchange: Exchange, ended: int) -> None:
        run, live, waiting = exchange.run, exchange.live, self._archive.waiting_count
        self._title.setText(run.request.text)
        for widget in (self._clock, self._bar, self._stop):
            widget.setVisible(bool(live))
        self._dismiss.setVisible(not live)
        self._ready.setVisible(bool(live and ended))
        self._ready.setText(f"{ended} ready")
        if live:
            self._status.setText(exchange.status + f" · {waiting} more waiting" * bool(waiting))
            self._clock.setText(str(live.timing))
            self._bar.setMaximum(100 if run.outline.parts or not live.is_working else 0)
            self._bar.setValue(round(run.outline.share * 100))
        elif exchange.problem:
            self._status.setText(f"Failed: {exchange.problem.text}")
        else:
            self._status.setText(
                "The plan is ready" if exchange.awaits_approval else _ENDINGS[run.result.outcome]
            )

    def _show(self) -> None:
        if self._shown:
            self.wanted.emit(self._shown[0])

    def _show_ended(self) -> None:
        for conversation, _ in self._ended[-1:]:
            self.wanted.emit(conversation)

    def _forget_ended(self) -> None:
        self._unseen = [pair for pair in self._unseen if pair != self._shown]
        self._sync()

    def _forget_deleted(self, id: str) -> None:
        self._unseen = [pair for pair in self._unseen if id not in ("", pair[0].id)]
        self._sync()
