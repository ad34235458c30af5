"""What all pages share: the child processes, what is installed, and the jobs that change it."""

from collections.abc import Callable
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from app import libraries
from app.desktop.children import installed
from app.desktop.children.installed import Installed, Order
from app.desktop.jobs import Jobs
from app.desktop.preferences import Preferences
from app.desktop.worker import Call, Worker
from app.home import home
from app.progress import ignore

_MODEL_CRASH = (
    "The model's process ended unexpectedly, perhaps for lack of memory. The steps so far are kept. "
    "Continue, or close other programs and choose a smaller model."
)


class Services(QObject):
    installed_changed = Signal()
    history_changed = Signal()
    preferences_changed = Signal()
    notified = Signal(str, str)  # the text, and its tone: info, good or bad
    page_wanted = Signal(str)
    closing = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.home = home()
        self.preferences = Preferences.load(self.home / "window.json")
        self.installed = Installed()
        self.agent = Worker(_MODEL_CRASH, self)
        self.reader = Worker("The search process ended unexpectedly. Try again.", self)
        self.records = Worker("The process that keeps the history ended unexpectedly. Try again.", self)
        self.jobs = Jobs(self.preferences.jobs, self)
        self.jobs.listed.connect(self._remember_jobs)
        self.jobs.rested.connect(self.refresh)
        self.jobs.finished.connect(self._job_finished)

    @property
    def knows_installed(self) -> bool:
        """False for a moment after the start."""
        return bool(self.installed.models)

    def submit(
        self, function: Callable[..., object], *arguments: object, then: Callable[[Any], object] = ignore
    ) -> Call:
        """Have the records process do something short. A failure is shown above the page."""
        return self.records.submit(Call(function, arguments, then, self.complain))

    def complain(self, message: str) -> None:
        self.notified.emit(message, "bad")

    def refresh(self, _: object = None) -> None:
        self.submit(installed.list_installed, then=self._set_installed)

    def change_settings(self, **changes: Any) -> None:
        self._set_installed(replace(self.installed, settings=replace(self.installed.settings, **changes)))
        self.submit(installed.save_settings, changes)
        self.refresh()

    def prefer(self, **changes: object) -> None:
        self.preferences = replace(self.preferences, **changes)  # type: ignore[arg-type]
        self.preferences.save(self.home / "window.json")
        self.preferences_changed.emit()

    def add_path(self, path: Path) -> str:
        """Start adding a model or a library. Returns the page that shows the job."""
        is_model = path.suffix.lower() == ".gguf" or (path.is_dir() and any(path.glob("*.safetensors")))
        self.jobs.start(Order("add_model" if is_model else "add_library", str(path.resolve())))
        return "models" if is_model else "libraries"

    def abandon(self, order: Order) -> None:
        self.jobs.drop(order)
        self.submit(installed.discard, order)
        self.refresh()

    def remove(self, function: Callable[[str], None], name: str) -> None:
        """Windows deletes no file that is open, so the processes that may hold it end first."""
        self.agent.release()
        self.reader.release()
        self.submit(function, name)
        self.refresh()

    def close(self) -> None:
        self.closing.emit()
        self.jobs.close()
        self.agent.close()
        self.reader.close()
        self.records.close(flush=True)

    def _set_installed(self, new: Installed) -> None:
        has_changed, self.installed = new != self.installed, new
        if has_changed:
            self.installed_changed.emit()

    def _remember_jobs(self) -> None:
        self.prefer(jobs=[list(astuple(order)) for order in self.jobs.all])

    def _job_finished(self, order: Order, message: str) -> None:
        self.notified.emit(message, "info" if "\n" in message else "good")
        self.refresh()
        if order.kind == "get_search_models":
            self.submit(installed.list_installed, then=self._index_small_libraries)

    def _index_small_libraries(self, now: Installed) -> None:
        for library in now.libraries:
            is_ready = library.available and library.complete and library.name != libraries.SAMPLE
            if is_ready and library.indexed < 1 and not libraries.estimate_index(library).is_long:
                self.jobs.start(Order("index_library", library.name))
