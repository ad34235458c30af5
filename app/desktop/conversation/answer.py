"""The end of a run: the answer or the report above its sources, or what to do where there is none."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QMimeData, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QMenu, QVBoxLayout, QWidget

from app.agent.runs import Request, Run, TableQuery
from app.desktop.conversation.efforts import method_name
from app.desktop.conversation.exchange import Exchange
from app.desktop.conversation.listing import DocumentList
from app.desktop.conversation.reply import Cite, ReplyText, SourceList
from app.desktop.look.theme import theme
from app.desktop.look.widgets import (
    Line,
    attach_menu,
    button,
    label,
    menu_item,
    notice,
    row,
    stack,
    tooltip,
)
from app.desktop.services import Services
from app.errors import Problem
from app.export import FILE_FORMATS, drafts, wording
from app.export.reply_layout import blocks
from app.games.episodes import ENVIRONMENTS
from app.system.progress import counted

_TONES = {"SUPPORTS": "good", "REFUTES": "bad", "NOT ENOUGH INFO": "warn"}
_LONGEST_TITLE = 60  # a longer short answer is set smaller


@dataclass(frozen=True)
class Hooks:
    """What an answer can ask of the page around it."""

    cite: Cite
    search: Callable[[str], None]
    ask: Callable[[Request], None]
    export: Callable[[Run, str], None]  # in a format
    open_query: Callable[[TableQuery], None] = lambda _: None


class AnswerCard(QFrame):
    """While a report is being written, it holds the text so far."""

    def __init__(self, exchange: Exchange, hooks: Hooks, edit_last_step: Callable[[], None]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName("Answer")
        self._exchange, self._hooks, self._run = exchange, hooks, exchange.run
        self._services: Services = exchange.conversation.services
        result = self._run.result
        body = stack(margins=(18, 14, 18, 10))
        self.setLayout(body)
        if exchange.problem:
            body.addWidget(self._services.advice(exchange.problem, "bad"))
        self._add_statement(body)
        warnings = wording.problems(result)
        for query in result.queries:
            opener = button("Show the rows", partial(hooks.open_query, query))
            opener.setToolTip("See the rows behind the figure, and change the column, filter or grouping")
            extent, warnings = _extent_of(query, warnings)
            body.addWidget(notice(f"{query.words}, in “{query.title}”.{extent}", "info", opener))
        self._add_warnings(body, warnings)
        if result.citations:
            body.addWidget(SourceList("Sources", result.citations, hooks.cite))
        elif result.closest:
            body.addWidget(SourceList(wording.CLOSEST, result.closest, hooks.cite))
        if result.outcome == "stopped" and not self._run.outline.parts:  # a plan has its own button
            body.addLayout(row(button("Continue", exchange.resume, "primary", "play"), None))
        elif result.outcome == "not_found" and self._run.request.task not in ENVIRONMENTS:
            self._add_next_moves(body, edit_last_step)
        if self._run.steps and not exchange.live:
            self._add_footer(body)
        else:
            body.addSpacing(4)

    def _add_statement(self, body: QVBoxLayout) -> None:
        result = self._run.result
        eyebrow, headline, tone = _headline(self._run)
        if self._run.steps and eyebrow:
            # A report's end is far below, so its export stands at the top.
            export = [self._export_button("quiet")] if self._exchange.is_report else []
            if result.is_draft:
                export.append(self._copy_button("Copy the draft", "quiet"))
            body.addLayout(row(label(eyebrow.upper(), "eyebrow", wrap=False), *self._badges(), None, *export))
        if headline:
            is_large = result.outcome == "answered" and len(headline) <= _LONGEST_TITLE
            title = label(headline, "title" if is_large else "heading", selectable=True)
            title.setProperty("tone", tone)
            body.addWidget(title)
        if result.listed:
            body.addWidget(DocumentList(result, self._hooks.cite))
        elif result.explanation:
            body.addWidget(ReplyText(result, self._hooks.cite))

    def _badges(self) -> list[QWidget]:
        result = self._run.result
        if result.from_memory:
            text, role, meaning = "From memory, no source", "caution", "The model read nothing for this."
        elif marks := len(drafts.doubts(result)):
            text, role, meaning = f"{counted(marks, 'statement')} to check", "caution", wording.DOUBTED
        elif result.checked:
            text, role, meaning = "Checked against its quotes", "badge", f"{wording.CHECKED} {wording.CAVEAT}"
        elif wording.is_unchecked(result):
            text, role, meaning = "Not checked", "caution", wording.UNCHECKED
        else:
            return []
        badge = label(text, role, wrap=False)
        badge.setToolTip(tooltip(meaning))
        return [badge]

    def _add_warnings(self, body: QVBoxLayout, warnings: list[Problem]) -> None:
        result = self._run.result
        for warning in warnings:
            body.addWidget(self._services.advice(warning, "warn"))
        if unconfirmed := wording.unconfirmed(result):
            body.addWidget(notice("\n• ".join([f"{wording.UNCONFIRMED}:", *unconfirmed]), "warn"))
        if result.needs_report:
            offer = button("Write a report", partial(self._ask_anew, task="report", method="react"))
            text = "Much of these documents was not read. A report reads them whole."
            body.addWidget(notice(text, "info", offer))

    def _ask_anew(self, **changes: object) -> None:
        """A follow-up is asked as the model spelt it out."""
        request = replace(self._run.request, text=self._run.as_turn().question, rejected=(), options={})
        self._hooks.ask(replace(request, **changes))  # type: ignore[arg-type]

    def _add_next_moves(self, body: QVBoxLayout, edit_last_step: Callable[[], None]) -> None:
        request = self._run.request
        moves = [button("Search yourself", lambda: self._hooks.search(self._run.as_turn().question))]
        if request.documents:
            advice = "Only the chosen documents were searched."
            moves.append(button("Ask all libraries", partial(self._ask_anew, documents=(), libraries=())))
        else:
            advice = "Name the subject more exactly, or add a library that covers it."
            moves.append(button("Add a library", partial(self._services.page_wanted.emit, "libraries")))
        if not self._exchange.is_report:
            moves.append(button("Edit a step", edit_last_step))
        body.addWidget(label(advice, "muted"))
        body.addLayout(row(*moves, None, gap=6))

    def _add_footer(self, body: QVBoxLayout) -> None:
        run, conversation, is_report = self._run, self._exchange.conversation, self._exchange.is_report
        seconds = run.usage.seconds
        method = "" if is_report else method_name(run.request.method, self._services.preferences.advanced)
        duration = f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
        facts = Line(" · ".join(filter(None, [duration, run.request.model, method])), "small")
        facts.setToolTip(f"{run.usage.prompt_tokens:,} tokens read, {run.usage.generated_tokens:,} written")
        footer = row(gap=2)
        footer.addWidget(facts, 1)
        body.addLayout(footer)
        if run.result.outcome == "stopped" and not run.result.citations:
            return
        if not run.result.is_draft:  # whose button stands above it
            footer.addWidget(self._copy_button("Copy the answer", "icon"))
        if is_report:
            return
        footer.addWidget(self._export_button("icon"))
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

    def _export_button(self, role: str) -> QWidget:
        return attach_menu(button("Export", role=role, glyph="download"), self._list_formats)

    def _list_formats(self, menu: QMenu) -> None:
        for format, name in FILE_FORMATS.items():
            menu_item(menu, f"{name}…", partial(self._hooks.export, self._run, format))

    def _copy_button(self, name: str, role: str) -> QWidget:
        def copy() -> None:
            QGuiApplication.clipboard().setMimeData(self._as_copied())
            theme().decorate(made, "check", "accent")
            QTimer.singleShot(1500, made, lambda: theme().decorate(made, "copy"))

        made = button(name, copy, role, "copy")
        return made

    def _as_copied(self) -> QMimeData:
        result, data = self._run.result, QMimeData()
        data.setText(text := drafts.to_paste(result) if result.is_draft else self._with_sources())
        if result.is_draft and any(block.kind == "table" for block in blocks(text)):
            data.setHtml(drafts.draft_as_html(text, lambda _: None))  # a mail program then pastes a table
        return data

    def _with_sources(self) -> str:
        result = self._run.result
        sources = [
            f"[{at}] {wording.place(one)}: “{one.quote}”" for at, one in enumerate(result.citations, 1)
        ]
        asides = ["\n- ".join([f"{heading}:", *texts]) for heading, texts in wording.asides(result).items()]
        parts = [_headline(self._run)[1], result.explanation, "\n".join(sources), *wording.warnings(result)]
        return "\n\n".join(filter(None, [*parts, *asides]))


def _extent_of(query: TableQuery, warnings: list[Problem]) -> tuple[str, list[Problem]]:
    """A query's note opens with the rows that it covered, which is no warning. The rest of it is one."""
    for at, warning in enumerate(warnings):
        opening, found, rest = warning.text.partition(f": {query.query}.")
        if found and opening.startswith("Computed over"):
            others = [*warnings[:at], *[Problem(rest.strip())] * bool(rest), *warnings[at + 1 :]]
            return f" {opening.partition(': ')[0]}.", others
    return "", warnings


def _headline(run: Run) -> tuple[str, str, str]:
    """The small line above it, the headline, and its tone."""
    result = run.result
    if run.outline.parts and result.outcome != "not_found":
        kind = "Summary" if run.outline.is_summary else "Report"
        return kind if result.outcome == "answered" else f"{kind} so far", "", ""
    if result.outcome == "stopped":
        return "", "Stopped", ""
    if run.request.task in ENVIRONMENTS:
        verdict = (
            "Success" if result.succeeded else f"Score {result.score:.0%}" if result.score else "Not solved"
        )
        return "Result", verdict, "good" if result.succeeded else "warn"
    if run.request.task == "claim" and result.answer in _TONES:
        return "Verdict", wording.VERDICTS[result.answer], _TONES[result.answer]
    if result.outcome == "not_found":
        return "", "Not found", "warn"
    if result.is_draft:
        return "Draft", "", ""
    return "Answer", result.answer or "", ""
