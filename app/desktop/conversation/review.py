"""A draft under review: its own text, in which each claim is marked as its verdict comes."""

from functools import partial

from PySide6.QtWidgets import QFrame, QMenu, QProgressBar

from app.agent.runs import Statement
from app.desktop.conversation.answer import Hooks
from app.desktop.conversation.exchange import Exchange
from app.desktop.conversation.marked_text import MarkedText
from app.desktop.conversation.reply import SourceList
from app.desktop.look.widgets import (
    Line,
    attach_menu,
    button,
    clear,
    label,
    menu_item,
    named,
    notice,
    row,
    stack,
)
from app.export import FILE_FORMATS, wording
from app.research.review.draft import draft_of
from app.system.progress import time_left

_HINT = "Click a marked claim to open its quote."


class ReviewCard(QFrame):
    def __init__(self, exchange: Exchange, hooks: Hooks) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName("Review")
        self._exchange, self._hooks = exchange, hooks
        self._warned: object = None
        self._summary, self._progress = label(role="strong", selectable=True), Line(role="small")
        self._bar = named(QProgressBar(maximum=1000, textVisible=False), "Progress of the review")
        self.text = MarkedText(draft_of(exchange.run.request))
        self.text.chosen.connect(self._open)
        self._warnings, self._verdict = stack(), stack(gap=4)
        self._next = button("Next problem", self.text.choose_next_problem, "quiet", "down")
        self._continue = button("Continue", exchange.resume, "primary", "play")
        self._export = attach_menu(button("Export", role="quiet", glyph="download"), self._list_formats)
        foot = row(self._next, self._export, self._continue, gap=4)
        foot.insertWidget(0, self._progress, 1)
        parts = (self._summary, self._bar, self._warnings, self.text, self._verdict, foot)
        self.setLayout(stack(*parts, margins=(18, 14, 18, 10)))
        exchange.changed.connect(self._sync)
        self._sync()

    def _sync(self) -> None:
        exchange, run = self._exchange, self._exchange.run
        is_live, is_stopped = bool(exchange.live), run.result.outcome == "stopped"
        self._summary.setText(wording.review_summary(run))
        self._bar.setValue(round(run.outline.share * self._bar.maximum()))
        self._bar.setVisible(is_stopped and not exchange.problem)
        self.text.show_marks(run.result.statements)
        verdicts = {one.verdict for one in run.result.statements} - {"no claim"}
        left = run.outline.seconds_left if is_live else None
        self._progress.setText(_HINT * bool(verdicts) if left is None else time_left(left).capitalize())
        self._next.setVisible(bool(verdicts - {"supported"}))
        self._export.setVisible(bool(verdicts) and not is_live)
        self._continue.setVisible(is_stopped and not is_live)
        has_failed_at_once = exchange.problem and not run.result.statements
        warnings = list(run.result.notes) if is_live or has_failed_at_once else wording.review_warnings(run)
        if (warnings, exchange.problem) != self._warned:
            self._warned = warnings, exchange.problem
            clear(self._warnings)
            if exchange.problem:
                self._warnings.addWidget(exchange.conversation.services.advice(exchange.problem, "bad"))
            for warning in warnings:
                self._warnings.addWidget(notice(warning, "warn"))

    def _open(self, claim: Statement) -> None:
        """The verdict stands below the text, and the deciding quote opens in its document beside it."""
        citations = [self._exchange.run.result.citations[at - 1] for at in claim.citations]
        name = wording.MARKS[claim.verdict]
        clear(self._verdict)
        if citations:
            self._verdict.addWidget(SourceList(f"{name} by", citations, self._hooks.cite))
            self._hooks.cite(citations[-1], None)
        else:
            search = button("Search yourself", partial(self._hooks.search, claim.text))
            self._verdict.addWidget(notice(f"{name}. {wording.NO_QUOTE}", "warn", search))

    def _list_formats(self, menu: QMenu) -> None:
        for format, name in FILE_FORMATS.items():
            menu_item(menu, f"{name}…", partial(self._hooks.export, self._exchange.run, format))
