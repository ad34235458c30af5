"""The main window: the sidebar, and one page at a time."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from app.desktop.children import installed
from app.desktop.children.reading import Place
from app.desktop.conversation.archive import Archive, Conversation
from app.desktop.conversation.commands import Command
from app.desktop.look.tab_order import move_focus
from app.desktop.look.theme import ICON, theme
from app.desktop.look.widgets import button, clear, frame, row, stack
from app.desktop.menus import add_menus
from app.desktop.pages.ask import AskPage
from app.desktop.pages.conversation_page import ConversationPage
from app.desktop.pages.libraries import LibrariesPage
from app.desktop.pages.models import ModelsPage
from app.desktop.pages.play import PlayPage
from app.desktop.pages.settings import SettingsPage
from app.desktop.pages.welcome import WelcomePage
from app.desktop.reader import Reader
from app.desktop.run_bar import RunBar
from app.desktop.services import Services
from app.desktop.sidebar import Sidebar
from app.errors import Problem, explain
from app.games.episodes import ENVIRONMENTS
from app.model_setup import language_models
from app.research.reports.requests import summary_request
from app.system.settings import load_settings

_GOOD_NEWS_MILLISECONDS = 6000


class Window(QMainWindow):
    moved_on = Signal()  # to another page or conversation

    def __init__(self) -> None:
        super().__init__()
        self.services = Services(self)
        self._apply_theme()
        self.services.preferences_changed.connect(self._apply_theme)  # first: others size by it
        self.setWindowTitle("Footnote")
        self.setWindowIcon(QIcon(str(ICON)))
        self.setAcceptDrops(True)
        self.archive = Archive(self.services)
        self.sidebar = Sidebar(self.archive)
        self.sidebar.started.connect(self.new_conversation)
        self.sidebar.opened.connect(self._open)
        self.page_name = ""
        self._pages: dict[str, QWidget] = {}
        self._stack = QStackedWidget()
        self._notices = stack(margins=(12, 10, 12, 4))
        self._notice_box = frame(self._notices)
        self._notice_timer = QTimer(self, singleShot=True, interval=_GOOD_NEWS_MILLISECONDS)
        self._notice_timer.timeout.connect(self._notice_box.hide)
        self._run_bar = RunBar(self.archive)
        self._run_bar.wanted.connect(self._show_busy_conversation)
        main = stack(self._run_bar, self._notice_box, gap=0)
        main.addWidget(self._stack, 1)
        self.setCentralWidget(frame(row(self.sidebar, main, gap=0)))
        self._notice_box.hide()
        self.moved_on.connect(add_menus(self, self))
        self.services.notified.connect(lambda text, tone: self._notify(Problem(text), tone))
        self.services.complained.connect(partial(self._notify, tone="bad"))
        self.services.page_wanted.connect(self.show_page)
        self.services.reading_wanted.connect(self._read)
        self.services.asking_wanted.connect(self._ask_about)
        self.services.summary_wanted.connect(self._summarise)
        if not self.restoreGeometry(QByteArray.fromBase64(self.services.preferences.geometry.encode())):
            room = self.screen().availableSize()
            self.resize(min(1240, room.width()), min(820, room.height() - 30))
        self.show_page("welcome" if _is_first_run() else "ask")
        self._refresh()

    @property
    def ask(self) -> AskPage:
        page = self.page("ask")
        assert isinstance(page, AskPage)
        return page

    @property
    def conversation(self) -> Conversation | None:
        """The one in view."""
        page = self._stack.currentWidget()
        return page.conversation if isinstance(page, ConversationPage) else None

    def page(self, name: str) -> QWidget:
        """Each is built when it is first wanted, which keeps the start quick."""
        if name not in self._pages:
            with_archive = {"ask": AskPage, "play": PlayPage, "settings": SettingsPage}
            with_services = {
                "read": Reader,
                "libraries": LibrariesPage,
                "models": ModelsPage,
                "welcome": WelcomePage,
            }
            page: QWidget = (
                with_archive[name](self.archive)
                if name in with_archive
                else with_services[name](self.services)
            )
            self._pages[name] = page
            self._stack.addWidget(page)
            if isinstance(page, ConversationPage):
                page.switched.connect(self._mark)
        return self._pages[name]

    def show_page(self, name: str) -> None:
        self.page_name = name
        self._stack.setCurrentWidget(self.page(name))
        self.page(name).setFocus()
        if self.services.jobs.all:
            self.services.refresh()  # a library can be used while it is being imported
        self._mark()

    def new_conversation(self, is_private: bool) -> None:
        self.ask.show_conversation(Conversation(self.archive, is_private))
        self.show_page("ask")

    def apply(self, command: Command) -> None:
        if self.conversation:
            command(self, self.conversation)

    def switch_task(self) -> None:
        self.ask.composer.switch_task()
        self.show_page("ask")

    def find_text(self) -> None:
        """In the document in view, else in the history."""
        if not (self._reader and self._reader.begin_finding()):
            self.find_in_history()

    def find_in_history(self) -> None:
        self.sidebar.show()
        self.sidebar.search.setFocus()
        self.sidebar.search.selectAll()

    def escape(self) -> None:
        if self._reader and self._reader.finder.isVisible():
            self._reader.finder.dismiss()
        elif self.archive.running:
            self.archive.stop()
        elif self._notice_box.isVisible():
            self._notice_box.hide()
        elif self.page_name == "ask":
            self.ask.close_sources()

    def add_paths(self, paths: Iterable[Path]) -> None:
        for path in paths:
            page = self.services.add_path(path)
            if self.page_name != "welcome":
                self.show_page(page)

    def focusNextPrevChild(self, is_forward: bool) -> bool:
        move_focus(self.centralWidget() or self, is_forward)
        return True

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        is_on_page = self._stack.rect().contains(self._stack.mapFrom(self, event.position().toPoint()))
        if self.page_name == "ask" and is_on_page:
            conversation = self.ask.conversation
            then = partial(self._take_dropped, conversation, paths)
            self.services.submit(installed.documents_among, paths, conversation.is_private, then=then)
        else:
            self.add_paths(paths)

    def changeEvent(self, event: QEvent) -> None:
        if (
            event.type() == QEvent.Type.ActivationChange
            and self.isActiveWindow()
            and self.services.knows_installed
        ):
            self._refresh()  # another instance, or the command line, may have changed something
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.services.prefer(geometry=bytes(self.saveGeometry().toBase64().data()).decode())
        self.hide()
        self.services.close()

    @property
    def _reader(self) -> Reader | None:
        """The one in view."""
        page = self._stack.currentWidget()
        reader = page.reader if isinstance(page, AskPage) else page
        return reader if isinstance(reader, Reader) and reader.isVisible() else None

    def _take_dropped(self, conversation: Conversation, paths: list[Path], documents: list[Path]) -> None:
        """Documents are asked about, or in Check mode reviewed. The rest are libraries or models."""
        if conversation is self.ask.conversation and self.ask.composer.task.current == "claim":
            self.ask.review_files(documents)
        elif conversation is self.ask.conversation:
            self.ask.composer.scope.attach(documents)
            self.ask.setFocus()
        self.add_paths(path for path in paths if path not in documents)

    def _read(self, place: Place) -> None:
        self.show_page("read")
        assert self._reader
        self._reader.visit(place)

    def _ask_about(self, documents: list[tuple[str, str]]) -> None:
        if self.ask.conversation.exchanges:
            self.new_conversation(self.ask.conversation.is_private)
        self.show_page("ask")
        self.ask.composer.scope.choose({title: library for library, title in documents})

    def _summarise(self, documents: list[tuple[str, str]]) -> None:
        """From the sources beside a conversation, it is a turn of that conversation."""
        if self.page_name != "ask":
            self._ask_about(documents)
        libraries = tuple(dict.fromkeys(library for library, _ in documents))
        request = summary_request([title for _, title in documents])
        self.ask.start(replace(request, model=self.services.installed.default_model, libraries=libraries))

    def _refresh(self) -> None:
        self.services.refresh()
        self.sidebar.refresh()

    def _apply_theme(self) -> None:
        theme().choose(self.services.preferences.theme, self.services.preferences.text_size)

    def _mark(self) -> None:
        self.sidebar.mark(self.page_name, self.conversation.id if self.conversation else "")
        self._run_bar.set_in_view(self.conversation)
        self.moved_on.emit()

    def _open(self, id: str, run: str) -> None:
        """`run` is the one in which a search found its words, or empty."""

        def show(conversation: Conversation) -> None:
            if conversation is not self.conversation:
                self._show_conversation(conversation)
            page = self._stack.currentWidget()
            assert isinstance(page, ConversationPage)
            page.transcript.show_run(run)

        if self.conversation and self.conversation.id == id:
            show(self.conversation)
        else:
            self.archive.open(id, show)

    def _show_busy_conversation(self, conversation: Conversation) -> None:
        if conversation is self.ask.conversation:
            self.show_page("ask")
        elif conversation.id:
            self._open(conversation.id, "")
        else:
            self._show_conversation(conversation)

    def _show_conversation(self, conversation: Conversation) -> None:
        name = "play" if conversation.runs[0].request.task in ENVIRONMENTS else "ask"
        page = self.page(name)
        assert isinstance(page, ConversationPage)
        page.show_conversation(conversation)
        self.show_page(name)

    def _notify(self, news: Problem, tone: str) -> None:
        clear(self._notices)
        dismiss = button("Dismiss", self._notice_box.hide, "icon", "close")
        self._notices.addWidget(self.services.advice(news, tone, dismiss))
        self._notice_box.show()
        self._notice_timer.stop()
        if tone == "good":
            self._notice_timer.start()


def _is_first_run() -> bool:
    try:
        return not load_settings().first_run_done and not language_models.store().names()
    except Exception as error:
        if explain(error) is None:
            raise
        return False  # listing what is installed meets the same error, and shows it
