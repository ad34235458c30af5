"""Lists of documents: what a library holds and what it skipped, and the choice of some to ask about."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QFrame, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget
from shiboken6 import isValid

from app.desktop.children import installed
from app.desktop.children.installed import Order
from app.desktop.children.reading import Place
from app.desktop.look import dialogs
from app.desktop.look.widgets import Segments, button, label, named, notice, row, stack, tooltip
from app.desktop.services import Services
from app.desktop.worker import Call
from app.errors import Problem
from app.libraries import Contents, LibraryInfo
from app.system.progress import counted
from knowledge_base.storage import memory
from knowledge_base.storage.inventory import Document

_MOST_ROWS = 500
_SIZE = (820, 560)
_ENTRY = Qt.ItemDataRole.UserRole


class _Listing(QFrame):
    """A filter above a table. The search process does the filtering, as a library may hold millions."""

    loaded = Signal()

    def __init__(self, services: Services, libraries: Sequence[str], *beside: QWidget) -> None:
        super().__init__()
        self._services, self._libraries = services, libraries
        self._call: Call | None = None
        self.contents: dict[str, Contents] = {}
        self._filter = named(QLineEdit(placeholderText="Filter by title or file name"), "Filter")
        self._filter.textChanged.connect(self._load)
        self.table = named(QTreeWidget(), "List of documents")
        self.table.setRootIsDecorated(False)
        self.table.setUniformRowHeights(True)
        self._note = label("Loading…", "small")
        self.setLayout(stack(row(*beside, self._filter), self.table, self._note))
        self.setFocusProxy(self._filter)
        self._load()

    def fill(self, columns: dict[str, int], rows: Sequence[Sequence[str]]) -> list[QTreeWidgetItem]:
        """Columns are headings with their widths."""
        self.table.clear()
        self.table.setColumnCount(len(columns))
        self.table.setHeaderLabels(list(columns))
        for at, width in enumerate(columns.values()):
            self.table.setColumnWidth(at, width)
        items = [QTreeWidgetItem(list(texts)) for texts in rows[:_MOST_ROWS]]
        for item, texts in zip(items, rows, strict=False):
            for at, text in enumerate(texts):
                item.setToolTip(at, text and tooltip(text))
        self.table.addTopLevelItems(items)
        more = f"These are the first {_MOST_ROWS}. Type above to find others."
        self._note.setText(more if len(rows) > _MOST_ROWS else "" if rows else "There is nothing to list.")
        return items

    def _load(self) -> None:
        if self._call:
            self._services.reader.withdraw(self._call)
        arguments = (self._libraries, _MOST_ROWS + 1, self._filter.text().strip())
        self._call = Call(installed.contents_of, arguments, self._arrive, self._fail)
        self._services.submit_reading(self._call)

    def _arrive(self, contents: dict[str, Contents]) -> None:
        if isValid(self):  # the dialog may have been closed meanwhile
            self.contents = contents
            self.loaded.emit()

    def _fail(self, problem: Problem) -> None:
        if isValid(self):
            self._note.setText(problem.text)


class LibraryContents(QFrame):
    def __init__(self, parent: QWidget, services: Services, library: LibraryInfo) -> None:
        """Opens as a dialog."""
        super().__init__()
        self._services, self._name = services, library.name
        self._tabs = Segments(
            {"documents": "Documents", "skipped": f"Skipped ({library.skipped_count:,})"}, "documents"
        )
        self._tabs.chosen.connect(self._fill)
        self._listing = _Listing(services, [library.name], self._tabs)
        self._listing.loaded.connect(self._fill)
        self._table = self._listing.table
        self._table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self._table.itemSelectionChanged.connect(self._enable)
        self._table.itemActivated.connect(self._read)
        self._reader = button("Read", self._read, glyph="book")
        self._asker = button("Ask about the selected", self._ask, glyph="ask")
        self._summariser = button("Summarise", self._summarise, glyph="contents")
        self._forgetter = button("Forget…", self._forget_selected, glyph="trash")
        body = stack(self._listing)
        if library.unreachable_count:
            files = counted(library.unreachable_count, "file")
            text = f"The text of {files} out of reach is kept, in case a drive is unplugged."
            forget = partial(self._forget, f"{files} out of reach", "")
            body.insertWidget(0, notice(text, "warn", button("Forget that text…", forget)))
        self.setLayout(body)
        self._enable()
        self._dialog = dialogs.browse(
            parent, library.name, self, _SIZE, self._reader, self._summariser, self._asker, self._forgetter
        )
        self._listing.setFocus()

    @property
    def _selected(self) -> list[Document]:
        return [entry for item in self._table.selectedItems() if (entry := item.data(0, _ENTRY))]

    def _fill(self) -> None:
        contents = self._listing.contents.get(self._name, Contents((), ()))
        if self._tabs.current == "skipped":
            self._listing.fill(
                {"File or page": 320, "Why": 0}, [(one.name, one.reason) for one in contents.skipped]
            )
            return
        rows = [(one.title, one.file, one.date, one.remarks) for one in contents.documents]
        items = self._listing.fill({"Title": 240, "File": 260, "Date": 95, "Remarks": 0}, rows)
        for item, document in zip(items, contents.documents, strict=False):
            item.setData(0, _ENTRY, document)

    def _enable(self) -> None:
        selected = self._selected
        self._reader.setEnabled(len(selected) == 1)
        self._asker.setEnabled(bool(selected))
        self._summariser.setEnabled(bool(selected))
        # A file in an added folder would come back with the next refresh.
        self._forgetter.setEnabled(len(selected) == 1 and Path(selected[0].source).name == selected[0].file)

    def _read(self) -> None:
        for document in self._selected[:1]:
            self._dialog.accept()
            self._services.reading_wanted.emit(Place(document.title, self._name))

    def _ask(self) -> None:
        self._dialog.accept()
        self._services.asking_wanted.emit([(self._name, document.title) for document in self._selected])

    def _summarise(self) -> None:
        self._dialog.accept()
        self._services.summary_wanted.emit([(self._name, document.title) for document in self._selected])

    def _forget_selected(self) -> None:
        self._forget(self._selected[0].file, self._selected[0].source)

    def _forget(self, what: str, path: str) -> None:
        text = "The text is erased from the library. No file of yours is deleted."
        start = partial(self._services.jobs.start, Order("forget_documents", self._name, path))
        owner = self._dialog.parentWidget() or self
        self._dialog.accept()
        dialogs.confirm(owner, f"Forget {what}?", text, "Forget", start)


def choose_documents(
    parent: QWidget, services: Services, chosen: dict[str, str], then: Callable[[dict[str, str]], None]
) -> None:
    """Both the earlier choice and the new one map titles to libraries."""
    chosen = dict(chosen)
    own_first = sorted(services.installed.libraries, key=lambda library: library.kind != "documents")
    names = [library.name for library in own_first if library.available]
    listing = _Listing(services, [memory.NAME] * bool(services.private_files) + names)

    def fill() -> None:
        found = [
            (one.title, one.file, library)
            for library, contents in listing.contents.items()
            for one in contents.documents
            if not one.is_copy
        ]
        with QSignalBlocker(listing.table):
            items = listing.fill({"Title": 320, "File": 290, "Library": 0}, found)
            for item, (title, _, library) in zip(items, found, strict=False):
                item.setData(0, _ENTRY, (title, library))
                is_chosen = chosen.get(title) in (library, "")
                item.setCheckState(0, Qt.CheckState.Checked if is_chosen else Qt.CheckState.Unchecked)

    def tick(item: QTreeWidgetItem) -> None:
        title, library = item.data(0, _ENTRY)
        if item.checkState(0) == Qt.CheckState.Checked:
            chosen[title] = library
        else:
            chosen.pop(title, None)

    listing.loaded.connect(fill)
    listing.table.itemChanged.connect(tick)
    dialog = dialogs.browse(parent, "Ask about these documents only", listing, _SIZE, verb="Choose")
    dialog.accepted.connect(lambda: then(chosen))
    listing.setFocus()
