"""The history, and the way to each page."""

from functools import partial

from PySide6.QtCore import QModelIndex, QPoint, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QLineEdit, QListView, QMenu, QProgressBar

from app import history
from app.desktop.children import records
from app.desktop.conversation import commands
from app.desktop.conversation.archive import Archive
from app.desktop.history_list import HistoryEntry
from app.desktop.history_lock import LockedNotice
from app.desktop.look.theme import theme
from app.desktop.look.widgets import Line, Pressable, button, label, logo, named, row, rule, stack
from app.desktop.worker import Call

# Page to its name and glyph.
PAGES = {
    "ask": ("Ask", "ask"),
    "read": ("Read", "book"),
    "play": ("Play", "play"),
    "libraries": ("Libraries", "library"),
    "models": ("Models", "model"),
    "settings": ("Settings", "settings"),
}
ADVANCED_PAGE = "play"


class Sidebar(QFrame):
    started = Signal(bool)  # whether the new conversation is private
    opened = Signal(str, str)  # a conversation, and the run in which a search found its words

    def __init__(self, archive: Archive) -> None:
        super().__init__()
        self.setProperty("role", "sidebar")
        self._archive, self._services = archive, archive.services
        self.found: list[records.Found] = []
        self._current = ""
        self._search_call: Call | None = None
        self.search = named(
            QLineEdit(placeholderText="Search the history", clearButtonEnabled=True), "Search the history"
        )
        self.search.setProperty("role", "soft")
        self.search.textChanged.connect(self.refresh)
        self._titles = QStringListModel(self)
        self.list = self._history_list()
        self._empty = label(role="small")
        self._empty.setContentsMargins(10, 8, 10, 0)
        self._locked = LockedNotice(archive)
        self._job_title, self._job_bar = (
            Line(role="small"),
            named(QProgressBar(textVisible=False), "Progress"),
        )
        self._jobs = Pressable(
            "Show the jobs",
            stack(self._job_title, self._job_bar, gap=4, margins=(10, 6, 10, 8)),
            "passage",
            self._show_jobs,
        )
        self._pages = {
            page: button(f" {name}", partial(self._services.page_wanted.emit, page), "nav", glyph)
            for page, (name, glyph) in PAGES.items()
        }
        for page, one in self._pages.items():
            one.setAccessibleName(f"{PAGES[page][0]} page")
            one.setCheckable(True)
        new = row(button("New private conversation", partial(self.started.emit, True), "icon", "lock"), gap=4)
        new.insertWidget(0, button("New conversation", partial(self.started.emit, False), glyph="add"), 1)
        brand = row(logo(26), label("Footnote", "heading", wrap=False), None, margins=(6, 0, 0, 2))
        pages = stack(*self._pages.values(), gap=0)
        self.setLayout(
            stack(
                brand,
                new,
                self.search,
                self._locked,
                self._empty,
                self.list,
                self._jobs,
                rule(),
                pages,
                gap=7,
                margins=(10, 11, 10, 8),
            )
        )
        self._services.history_changed.connect(self.refresh)
        self._services.jobs.changed.connect(self._sync_jobs)
        self._sync_jobs()
        self._services.preferences_changed.connect(self._follow_preferences)
        self._follow_preferences()

    @property
    def listed(self) -> list[history.Conversation]:
        return [one.conversation for one in self.found]

    def refresh(self) -> None:
        if self._search_call:
            self._services.records.withdraw(self._search_call)
        self._search_call = self._services.submit(records.find, self.search.text(), then=self._show)

    def mark(self, page: str, conversation: str) -> None:
        for name, one in self._pages.items():
            one.setChecked(name == page)
        self._current = conversation
        at = (
            next((at for at, one in enumerate(self.listed) if one.id == conversation), None)
            if conversation
            else None
        )
        if at is None:
            self.list.clearSelection()
        else:
            self.list.setCurrentIndex(self._titles.index(at))

    def _follow_preferences(self) -> None:
        self.setFixedWidth(round(theme().points * 23.5))
        self._pages[ADVANCED_PAGE].setVisible(self._services.preferences.advanced)

    def _history_list(self) -> QListView:
        view = named(QListView(uniformItemSizes=True), "History")
        view.setProperty("role", "history")
        view.setModel(self._titles)
        view.setItemDelegate(HistoryEntry(view, lambda at: self.found[at]))
        view.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(self._show_menu)
        for signal in (view.clicked, view.activated):
            signal.connect(self._open)
        for key, command in (("F2", commands.rename), ("Del", commands.delete)):
            shortcut = QShortcut(QKeySequence(key), view, context=Qt.ShortcutContext.WidgetShortcut)
            shortcut.activated.connect(partial(self._apply_to_current, command))
        return view

    def _open(self, index: QModelIndex) -> None:
        conversation, match = self.found[index.row()]
        self.opened.emit(conversation.id, match.run if match else "")

    def _show(self, found: list[records.Found] | None) -> None:
        is_locked, listed = found is None, found or []
        self._locked.set_locked(is_locked)
        if is_locked:
            self.search.clear()
        self.search.setEnabled(not is_locked)
        is_cut = bool(self.search.text().strip()) and len(listed) == records.MOST_FOUND
        nothing = "Nothing matches." if self.search.text() else "Your conversations will be listed here."
        self._empty.setText(f"The newest {len(listed)} that match." if is_cut else nothing)
        self._empty.setVisible(is_cut or not (listed or is_locked))
        if listed != self.found:
            self.found = listed
            self.list.setUniformItemSizes(not any(one.match for one in listed))
            self._titles.setStringList([one.title for one in self.listed])
            self.mark(next((name for name, one in self._pages.items() if one.isChecked()), ""), self._current)

    def _show_menu(self, point: QPoint) -> None:
        index = self.list.indexAt(point)
        if index.isValid():
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            commands.fill_menu(menu, partial(self._apply, self.listed[index.row()].id))
            menu.popup(self.list.mapToGlobal(point))

    def _apply_to_current(self, command: commands.Command) -> None:
        if (index := self.list.currentIndex()).isValid():
            self._apply(self.listed[index.row()].id, command)

    def _apply(self, id: str, command: commands.Command) -> None:
        self._archive.open(id, partial(command, self))

    def _sync_jobs(self) -> None:
        jobs = sorted(self._services.jobs.all.values(), key=lambda job: job.state != "running")
        self._jobs.setVisible(bool(jobs))
        if jobs:
            job, is_running = jobs[0], jobs[0].state == "running"
            more = f"(+{len(jobs) - 1}) " if len(jobs) > 1 else ""
            self._job_title.setText(
                more + (job.title if is_running else f"{job.state.capitalize()}: {job.title}")
            )
            self._job_bar.setMaximum(0 if is_running and job.share is None else 100)
            self._job_bar.setValue(int((job.share or 0) * 100))

    def _show_jobs(self) -> None:
        job = min(self._services.jobs.all.values(), key=lambda job: job.state != "running")
        is_model = job.order.kind.endswith(("_model", "_checker"))
        self._services.page_wanted.emit("models" if is_model else "libraries")
