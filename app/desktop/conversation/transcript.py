"""A conversation's exchanges in one scrolling column, which follows the run that is under way."""

from functools import partial

from PySide6.QtCore import QPoint, QTimer, Signal
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QWidget

from app.desktop.conversation.answer import Hooks
from app.desktop.conversation.archive import Conversation
from app.desktop.conversation.exchange import Exchange
from app.desktop.conversation.exchange_view import ExchangeView
from app.desktop.look.widgets import Column, button, clear, frame, row

_EXCHANGES_AT_ONCE = 4
_SETTLING_MILLISECONDS = 400  # wrapped text takes a few layout passes to find its height


class Transcript(Column):
    left_field = Signal()

    def __init__(self, hooks: Hooks) -> None:
        super().__init__(gap=30)
        self.setAccessibleName("Conversation")
        self.views: list[ExchangeView] = []
        self._hooks = hooks
        self._exchanges: list[Exchange] = []
        self._followed: ExchangeView | None = None
        self._is_at_top = False
        self._settling = QTimer(self, singleShot=True, interval=_SETTLING_MILLISECONDS)
        self._settling.timeout.connect(self._let_go)
        self._soon = QTimer(self, singleShot=True, interval=15)
        self._soon.timeout.connect(self._scroll)
        self.verticalScrollBar().rangeChanged.connect(self._scroll_soon)
        self.verticalScrollBar().actionTriggered.connect(self._user_scrolled)

    def show_widget(self, widget: QWidget) -> None:
        self._clear()
        self.body.addWidget(widget)

    def show_conversation(self, conversation: Conversation) -> None:
        self._clear()
        self._exchanges = conversation.exchanges
        self._earlier = frame(row(None, button("Show earlier questions", self._show_earlier, "quiet"), None))
        self.body.addWidget(self._earlier)
        self._show_earlier()
        self._follow(self.views[-1])

    def append(self, conversation: Conversation, exchange: Exchange) -> None:
        if not self.views:
            self.show_conversation(conversation)
            return
        for view in self.views:
            if not view.exchange.live:
                view.toggle.setChecked(False)
        self.views.append(self._view(exchange))
        self.body.addWidget(self.views[-1])
        self._follow(self.views[-1])

    def show_run(self, id: str) -> None:
        """Scroll to its question, with its branch shown. It stays there while the text finds its height."""
        for exchange in self._exchanges:
            if id in (ids := [run.id for run in exchange.branches]):
                while not (views := [view for view in self.views if view.exchange is exchange]):
                    self._show_earlier()
                exchange.show_branch(ids.index(id))
                self._follow(views[0], from_its_top=True)

    def reveal(self, widget: QWidget) -> None:
        self._followed = None
        QTimer.singleShot(60, widget, lambda: self._bring_in(widget))

    def hold_position(self) -> None:
        """Call it before the column changes its width: the line under the pointer then stays in view."""
        pointed = self.viewport().mapFromGlobal(QCursor.pos())
        self._followed = None
        if self.viewport().rect().contains(pointed) and (widget := self.viewport().childAt(pointed)):
            bar = self.verticalScrollBar()
            share = (bar.value() + pointed.y() - self._top(widget)) / max(1, widget.height())
            QTimer.singleShot(
                60,
                widget,
                lambda: bar.setValue(self._top(widget) + round(share * widget.height()) - pointed.y()),
            )

    def _bring_in(self, widget: QWidget) -> None:
        top, bar = self._top(widget), self.verticalScrollBar()
        bar.setValue(min(max(bar.value(), top + widget.height() + 16 - self.viewport().height()), top - 12))

    def _clear(self) -> None:
        for view in self.views:
            view.exchange.hold(False)
        self.views, self._exchanges, self._followed = [], [], None
        clear(self.body)

    def _show_earlier(self) -> None:
        hidden = self._exchanges[: len(self._exchanges) - len(self.views)]
        for exchange in reversed(hidden[-_EXCHANGES_AT_ONCE:]):
            self.views.insert(0, self._view(exchange))
            self.body.insertWidget(1, self.views[0])
        self._earlier.setVisible(len(hidden) > _EXCHANGES_AT_ONCE)

    def _view(self, exchange: Exchange) -> ExchangeView:
        view = ExchangeView(exchange, self._hooks)
        view.wants_following.connect(partial(self._follow, view))
        view.grew.connect(self._scroll_soon)
        view.wants_in_view.connect(self.reveal)
        view.left_field.connect(self.left_field)
        return view

    def _follow(self, view: ExchangeView, from_its_top: bool = False) -> None:
        self._followed, self._is_at_top = view, from_its_top
        self._settling.stop()
        self._scroll_soon()

    def _scroll_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _scroll(self) -> None:
        if view := self._followed:
            bottom = self._top(view) + view.height() + 20 - self.viewport().height()
            wanted = min(bottom, self._top(view.outcome) - 12) if view.outcome else bottom
            self.verticalScrollBar().setValue(self._top(view) - 12 if self._is_at_top else wanted)
            if not view.exchange.live and not self._settling.isActive():
                self._settling.start()

    def _top(self, widget: QWidget) -> int:
        return widget.mapTo(self, QPoint()).y() + self.verticalScrollBar().value()

    def _let_go(self) -> None:
        self._followed = None

    def _user_scrolled(self) -> None:
        bar, self._is_at_top = self.verticalScrollBar(), False
        is_following = bar.sliderPosition() >= bar.maximum() and self.views and not self.views[-1].outcome
        self._followed = self.views[-1] if is_following and self.views[-1].exchange.live else None
