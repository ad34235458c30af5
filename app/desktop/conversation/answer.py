"""The end of a run: the answer above its sources, or what to do where there is none."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QLabel, QVBoxLayout, QWidget

from app.agent.runs import Citation, Run
from app.desktop.conversation.exchange import Exchange
from app.desktop.look.theme import theme
from app.desktop.look.widgets import TOP, Line, Pressable, button, label, notice, row, rule, stack, tooltip
from app.history.export import CHECKED, CLOSEST, UNCONFIRMED, place, warnings
from app.reply_layout import as_html
from app.tasks.episodes import ENVIRONMENTS

_VERDICTS = {
    "SUPPORTS": ("Supported", "good"),
    "REFUTES": ("Refuted", "bad"),
    "NOT ENOUGH INFO": ("Not enough information", "warn"),
}
_LAYOUT = (
    "<style>p, ul, ol { margin-top: 3px; margin-bottom: 3px } ul, ol { margin-left: 22px; -qt-list-indent: 0 }"
    "li { margin-bottom: 3px } th { text-align: left; border-bottom: 1px solid gray }</style>"
)
_CAVEAT = "The check can err, and a source can be wrong. Read the quotes where it matters."


@dataclass(frozen=True)
class Hooks:
    """What an answer can ask of the page around it."""

    cite: Callable[[Citation, QWidget], None]  # with the widget that was clicked
    search: Callable[[str], None]


class AnswerCard(QFrame):
    def __init__(self, exchange: Exchange, hooks: Hooks, edit_last_step: Callable[[], None]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName("Answer")
        self._exchange, self._hooks, self._run = exchange, hooks, exchange.run
        self._explanation: QLabel | None = None
        result = self._run.result
        body = stack(margins=(18, 14, 18, 10))
        self.setLayout(body)
        if exchange.problem:
            body.addWidget(notice(exchange.problem, "bad"))
        self._add_statement(body)
        for warning in warnings(result):
            body.addWidget(notice(warning, "warn"))
        if result.unconfirmed:
            body.addWidget(notice("\n• ".join([f"{UNCONFIRMED}:", *result.unconfirmed]), "warn"))
        if result.citations:
            self._add_sources(body, "Sources", result.citations)
        elif result.closest:
            self._add_sources(body, CLOSEST, result.closest)
        if result.outcome == "stopped":
            body.addLayout(row(button("Continue", exchange.resume, "primary", "play"), None))
        elif result.outcome == "not_found" and self._run.request.task not in ENVIRONMENTS:
            self._add_next_moves(body, edit_last_step)
        if self._run.steps:
            self._add_footer(body)
        else:
            body.addSpacing(4)

    def _add_statement(self, body: QVBoxLayout) -> None:
        result = self._run.result
        eyebrow, headline, tone = _headline(self._run)
        if self._run.steps and eyebrow:
            badge = [label("From memory, no source", "caution", wrap=False)] if result.from_memory else []
            if result.checked:
                badge.append(label("Checked against its quotes", "badge", wrap=False))
                badge[-1].setToolTip(tooltip(f"{CHECKED} {_CAVEAT}"))
            body.addLayout(row(label(eyebrow.upper(), "eyebrow", wrap=False), *badge, None))
        if headline:
            title = label(headline, "title" if result.outcome == "answered" else "heading", selectable=True)
            title.setProperty("tone", tone)
            body.addWidget(title)
        if result.explanation:
            self._explanation = label(role="prose")
            self._explanation.setTextFormat(Qt.TextFormat.RichText)
            self._explanation.setTextInteractionFlags(
                Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.LinksAccessibleByMouse
            )
            self._explanation.linkActivated.connect(
                lambda at: self._hooks.cite(result.citations[int(at)], self)
            )
            self._write_explanation()
            theme().changed.connect(self._write_explanation)
            body.addWidget(self._explanation)

    def _write_explanation(self) -> None:
        result, style = self._run.result, f"color: {theme().colour('accent')}; text-decoration: none"

        def link(number: int) -> str | None:
            return f'href="{number - 1}" style="{style}"' if 0 < number <= len(result.citations) else None

        assert self._explanation
        self._explanation.setText(_LAYOUT + as_html(result.explanation, link))

    def _add_sources(self, body: QVBoxLayout, title: str, citations: Sequence[Citation]) -> None:
        sources = stack(4, rule(), 10, label(title.upper(), "eyebrow"), 2, gap=0)
        for number, citation in enumerate(citations, 1):
            sources.addWidget(self._source(number, citation))
        body.addLayout(sources)

    def _source(self, number: int, citation: Citation) -> Pressable:
        line = row(gap=10, margins=(4, 6, 6, 6))
        line.addWidget(label(str(number), "number", wrap=False), 0, TOP)
        line.addLayout(
            stack(Line(place(citation), "strong"), label(f"“{citation.quote}”", "quote"), gap=2), 1
        )
        source: Pressable = Pressable(
            f"Source {number}: {citation.title}", line, "passage", lambda: self._hooks.cite(citation, source)
        )
        source.setAccessibleDescription(citation.quote)
        return source

    def _add_next_moves(self, body: QVBoxLayout, edit_last_step: Callable[[], None]) -> None:
        advice = "Name the subject more exactly, steer the agent, or add a library that covers it."
        question = self._run.as_turn().question
        body.addWidget(label(advice, "muted"))
        body.addLayout(
            row(
                button("Edit a step", edit_last_step),
                button("Search yourself", lambda: self._hooks.search(question)),
                button(
                    "Add a library",
                    lambda: self._exchange.conversation.services.page_wanted.emit("libraries"),
                ),
                None,
                gap=6,
            )
        )

    def _add_footer(self, body: QVBoxLayout) -> None:
        run, conversation = self._run, self._exchange.conversation
        facts = Line(f"{run.usage.seconds:.1f} s · {run.request.model} · {run.request.method}", "small")
        facts.setToolTip(f"{run.usage.prompt_tokens:,} tokens read, {run.usage.generated_tokens:,} written")
        footer = row(gap=2)
        footer.addWidget(facts, 1)
        body.addLayout(footer)
        if run.result.outcome == "stopped":
            return
        self._copy = button("Copy the answer", self._copy_answer, "icon", "copy")
        footer.addWidget(self._copy)
        if not conversation.is_private:
            good = button("Mark as good", role="icon", glyph="good")
            good.setToolTip("Mark as good: tuning may learn from this run")
            good.setCheckable(True)
            good.toggled.connect(lambda is_on: theme().decorate(good, "good", "accent" if is_on else "muted"))
            good.setChecked(run.id in conversation.good)
            good.toggled.connect(lambda is_on: conversation.mark_good(run, is_on))
            footer.addWidget(good)
        again = button("Try again", self._exchange.try_again, "quiet", "again")
        again.setToolTip("The agent writes a lesson from this attempt, and retries with it")
        footer.addWidget(again)

    def _copy_answer(self) -> None:
        result = self._run.result
        sources = [f"[{at}] {place(one)}: “{one.quote}”" for at, one in enumerate(result.citations, 1)]
        parts = [_headline(self._run)[1], result.explanation, "\n".join(sources), *warnings(result)]
        QGuiApplication.clipboard().setText("\n\n".join(filter(None, parts)))
        theme().decorate(self._copy, "check", "accent")
        QTimer.singleShot(1500, self._copy, lambda: theme().decorate(self._copy, "copy"))


def _headline(run: Run) -> tuple[str, str, str]:
    """The small line above it, the headline, and its tone."""
    result = run.result
    if result.outcome == "stopped":
        return "", "Stopped", ""
    if run.request.task in ENVIRONMENTS:
        verdict = (
            "Success" if result.succeeded else f"Score {result.score:.0%}" if result.score else "Not solved"
        )
        return "Result", verdict, "good" if result.succeeded else "warn"
    if run.request.task == "claim" and result.answer in _VERDICTS:
        return "Verdict", *_VERDICTS[result.answer]
    if result.outcome == "not_found":
        return "", "Not found", "warn"
    return "Answer", result.answer or "", ""
