"""The conversation, with the sources beside it."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSplitter, QWidget

from app.agent.registry import check_request
from app.agent.runs import Citation, Request, TableQuery
from app.desktop.children import reading
from app.desktop.children.overview import Suggestion
from app.desktop.children.reading import Place
from app.desktop.conversation.answer import Hooks
from app.desktop.conversation.archive import Archive, Conversation
from app.desktop.conversation.composer import Composer
from app.desktop.conversation.warm_up import WarmUp
from app.desktop.look.theme import theme
from app.desktop.look.widgets import Foot, button, clear, frame, notice, stack
from app.desktop.pages.conversation_page import ConversationPage
from app.desktop.pages.start import Start
from app.desktop.reader import Reader
from app.desktop.worker import Call
from app.errors import FootnoteError, Problem
from app.research.review.draft import UserDraft, is_a_draft, pasted_draft, read_draft, review_request

_PAGE_WIDTH = 720  # pixels, at which a whole page of A4 can be read


class AskPage(ConversationPage):
    def __init__(self, archive: Archive) -> None:
        super().__init__(
            archive, Hooks(self._cite, self._search, self._ask_anew, self.export_run, self._open_query)
        )
        self._services = archive.services
        self.reader: Reader | None = None
        self.composer = Composer(self._services)
        self.composer.scope.show_conversation(self.conversation)
        self.composer.scope.attached.connect(self._submit_if_waiting)
        self._waiting_text = ""  # sent while a file was still being read
        self.composer.submitted.connect(self._submit)
        self.composer.stopped.connect(self.stop)
        self.composer.drafts_chosen.connect(self.review_files)
        self._warm_up = WarmUp(archive)
        self.composer.field.textChanged.connect(self._get_ready)
        self.transcript.left_field.connect(self.composer.setFocus)
        self._advice = stack()
        foot = Foot(stack(self._advice, self.composer))
        talk = frame(stack(self.header, self.transcript, foot, gap=0))
        talk.setMinimumWidth(_least_width())
        self._services.preferences_changed.connect(lambda: talk.setMinimumWidth(_least_width()))
        self._split = QSplitter(childrenCollapsible=False, handleWidth=1)
        self._split.addWidget(talk)
        self.setLayout(stack(self._split))
        self.setFocusProxy(self.composer.field)
        self._start = Start(self._services, self._try)
        self._start.changed.connect(self._advise)
        self._services.installed_changed.connect(self._advise)
        archive.activity.connect(self._open_cited_library)
        self._services.jobs.listed.connect(self._advise)
        self._advise()
        self.sync()

    def show_conversation(self, conversation: Conversation) -> None:
        if self.reader and self.conversation.is_private:
            self.reader.forget()
        self.close_sources()
        self._waiting_text = ""
        super().show_conversation(conversation)
        self.composer.scope.show_conversation(conversation)

    def close_sources(self) -> None:
        if self.reader and not self.reader.isHidden():
            self.composer.setFocus()
            self.reader.hide()

    def sync(self) -> None:
        super().sync()
        self.composer.show_running(bool(self.conversation.running))

    def review_files(self, paths: list[Path]) -> None:
        """The file joins no library, since it must not become a source."""
        conversation = self.conversation

        def review(draft: UserDraft) -> None:
            if conversation is self.conversation:
                self.start(review_request(draft, self.composer.request()))

        if len(paths) > 1:
            self._services.complain(Problem("A review takes one file. Choose the draft alone."))
        elif paths:
            self._services.submit_reading(Call(read_draft, (paths[0],), review, self._services.complain))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Typing anywhere on the page goes to the question field."""
        if event.text().strip() and event.text().isprintable():
            self.composer.setFocus()
            self.composer.field.insertPlainText(event.text())
        elif event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self.transcript.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def empty_view(self) -> QWidget:
        return self._start.view(self.conversation.is_private)

    def _try(self, suggestion: Suggestion) -> None:
        self.composer.task.choose(suggestion.task)
        self.composer.setFocus()
        if suggestion.document:  # for this question alone
            request = replace(self.composer.request(), text=suggestion.question)
            self.start(replace(request, documents=(suggestion.document,), libraries=(suggestion.library,)))
        else:
            self.composer.field.setPlainText(suggestion.question)
            self._submit()

    def _get_ready(self) -> None:
        if (request := self.composer.request()).text:
            self._warm_up.prepare(replace(request, earlier=self.conversation.turns()))

    def _ask_anew(self, request: Request) -> None:
        """An answer's own offer, such as a report on its question."""
        if not request.documents and self.conversation.documents:
            self.composer.scope.choose({})
        self.start(replace(request, model=self._services.installed.default_model, earlier=()))

    def _open_cited_library(self) -> None:
        """So that the first click on a source need not wait for a process to start."""
        citations = self.conversation.runs[-1].result.citations if self.conversation.runs else ()
        if citations and self._services.reader.pid is None and not self.archive.running:
            self._services.submit_reading(
                Call(reading.read, (Place(citations[0].title, citations[0].library),))
            )

    def _submit(self) -> None:
        request, running = self.composer.request(), self.conversation.running
        last = self.conversation.exchanges[-1] if self.conversation.exchanges else None
        if not request.text and last and last.awaits_approval and not running:
            last.resume()
        if not request.text:
            return
        if running and running.live and running.live.question:
            running.answer_agent(request.text)
            self.composer.field.clear()
            return
        self._waiting_text = request.text if self.composer.scope.is_reading else ""
        if self._waiting_text:
            return
        try:
            if request.task == "claim" and is_a_draft(request.text):
                request = review_request(pasted_draft(request.text), request)
            check_request(request)
        except FootnoteError as error:
            self._services.complain(Problem(str(error)))
            return
        if self._services.knows_installed and not request.model and request.task != "review":
            self._search(request.text)
            return
        self.composer.field.clear()
        self.start(replace(request, earlier=self.conversation.turns()))

    def _submit_if_waiting(self) -> None:
        if self._waiting_text and self._waiting_text == self.composer.request().text:
            self._submit()

    def _advise(self) -> None:
        clear(self._advice)
        if self._services.knows_installed and not self._services.installed.default_model:
            is_coming = any(order.kind.endswith("_model") for order in self._services.jobs.all)
            lead = "Until the model is ready" if is_coming else "Without a model"
            models = button(
                "See progress" if is_coming else "Get a model",
                lambda: self._services.page_wanted.emit("models"),
            )
            self._advice.addWidget(
                notice(f"{lead}, a question shows the passages that match it.", "info", models)
            )
        elif self._services.installed.checker_offer:
            offer = button("Get the checker", lambda: self._services.page_wanted.emit("models"))
            self._advice.addWidget(notice("One more download makes replies safer.", "info", offer))
        if not self.conversation.exchanges:
            self.transcript.show_widget(self.empty_view())

    def _cite(self, citation: Citation, clicked: QWidget | None) -> None:
        """The sources make the column narrower, which moves what was clicked."""
        if clicked:
            self.transcript.reveal(clicked)
        else:
            self.transcript.hold_position()
        place = Place(citation.title, citation.library, citation.quote, citation.section, citation.page)
        for run in self.conversation.runs:
            if any(one is citation for one in run.result.citations):
                answer = run.result.answer or run.result.explanation
                place = replace(place, queries=run.result.queries, question=run.request.text, answer=answer)
        self._sources().visit(place)

    def _open_query(self, query: TableQuery) -> None:
        self.transcript.hold_position()
        self._sources().visit(Place(query.title, query.library, queries=(query,)))

    def _search(self, query: str) -> None:
        self._sources().visit(query)

    def _sources(self) -> Reader:
        if self.reader is None:
            self.reader = Reader(self._services, lambda: self.composer.libraries, self.close_sources)
            self.reader.setMinimumWidth(300)
            self._split.addWidget(self.reader)
            self._split.setSizes([self.width() * 57 // 100, self.width() * 43 // 100])
            self.reader.page_shown.connect(self._make_room_for_a_page)
        self.reader.show()
        return self.reader

    def _make_room_for_a_page(self) -> None:
        wanted = min(theme().scaled(_PAGE_WIDTH), self._split.width() - _least_width())
        if self._split.sizes()[1] < wanted:
            self.transcript.hold_position()
            self._split.setSizes([self._split.width() - wanted, wanted])


def _least_width() -> int:
    """For the composer's icons, and the names of its tasks."""
    return 270 + theme().scaled(210)
