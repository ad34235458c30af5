"""What all pages share: the child processes, what is installed, and the jobs that change it."""

from collections.abc import Callable
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFrame, QWidget

from app import libraries
from app.desktop.children import installed, reading
from app.desktop.children.installed import Installed, Order
from app.desktop.jobs import Jobs
from app.desktop.look.widgets import button, notice
from app.desktop.passwords import PasswordPrompt
from app.desktop.preferences import Preferences
from app.desktop.remedies import offer_for
from app.desktop.watcher import Watcher
from app.desktop.worker import Call, Worker
from app.errors import Problem
from app.remedies import Remedy
from app.system.home import home
from app.system.progress import ignore
from knowledge_base.storage.memory import Image

_MODEL_CRASH = (
    "The model's process ended unexpectedly, perhaps for lack of memory. The steps so far are kept. "
    "Go on, or close other programs and choose a smaller model."
)


class Services(QObject):
    installed_changed = Signal()
    history_changed = Signal()
    preferences_changed = Signal()
    notified = Signal(str, str)  # the text, and its tone: info, good or bad
    complained = Signal(object)  # a Problem
    page_wanted = Signal(str)
    reading_wanted = Signal(object)  # a Place
    asking_wanted = Signal(object)  # pairs of a library and a title
    summary_wanted = Signal(object)  # the same
    closing = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.home = home()
        self.preferences = Preferences.load(self.home / "window.json")
        self.installed = Installed()
        self.agent = Worker(_MODEL_CRASH, self, Remedy("choose_model"))
        self.reader = Worker("The search process ended unexpectedly. Try again.", self)
        self.records = Worker("The process that keeps the history ended unexpectedly. Try again.", self)
        self.jobs = Jobs(self.preferences.jobs, self)
        self.jobs.listed.connect(self._remember_jobs)
        self.jobs.rested.connect(self.refresh)
        self.jobs.finished.connect(self._job_finished)
        self.passwords = PasswordPrompt(parent)
        self.jobs.password_wanted.connect(self.passwords.ask)
        self.watcher = Watcher(self.jobs, lambda: self.installed, self)
        self.private_files: Image | None = None
        self.model_status = ""  # what the model is doing to get ready

    @property
    def knows_installed(self) -> bool:
        """False for a moment after the start."""
        return bool(self.installed.models)

    def submit(
        self, function: Callable[..., object], *arguments: object, then: Callable[[Any], object] = ignore
    ) -> Call:
        """Have the records process do something short. A failure is shown above the page."""
        return self.records.submit(Call(function, arguments, then, self.complain))

    def submit_reading(self, call: Call) -> None:
        self.share_private_files(self.reader)
        self.reader.submit(call)

    def share_private_files(self, worker: Worker) -> None:
        """Before each call that may need them, since the process may be a new one."""
        if self.private_files:
            worker.submit(Call(reading.hold, (self.private_files,)))

    def hold_private_files(self, image: Image | None) -> None:
        had_some, self.private_files = bool(self.private_files), image
        for worker in (self.agent, self.reader) if had_some and not image else ():
            if worker.pid:
                worker.submit(Call(reading.hold, (None,)))

    def complain(self, problem: Problem) -> None:
        self.complained.emit(problem)

    def advice(self, problem: Problem, tone: str, *buttons: QWidget) -> QFrame:
        return notice(problem.text, tone, *self.remedy_buttons(problem.remedy), *buttons)

    def remedy_buttons(self, remedy: Remedy | None) -> list[QWidget]:
        """One that carries out the remedy or leads to its page, or none."""
        if not (remedy and (offer := offer_for(remedy))):
            return []

        def apply() -> None:
            if offer.job:
                self.jobs.start(Order(offer.job, remedy.subject))
            self.page_wanted.emit(offer.page)

        return [button(offer.label, apply)]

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
        # A model in Hugging Face's cache is a link, which alone has its name and its siblings.
        place = str(path.absolute() if is_model else path.resolve())
        self.jobs.start(Order("add_model" if is_model else "add_library", place))
        return "models" if is_model else "libraries"

    def abandon(self, order: Order) -> None:
        self.watcher.left_alone.add(order)
        self.jobs.drop(order)
        self.submit(installed.discard, order)
        self.refresh()

    def remove(self, function: Callable[[str], None], name: str) -> None:
        """Windows deletes no file that is open, so the processes that may hold it end first."""
        self.agent.release()
        self.reader.release()
        self.watcher.worker.release()
        self.submit(function, name)
        self.refresh()

    def close(self) -> None:
        self.closing.emit()
        self.watcher.close()
        self.jobs.close()
        self.agent.close()
        self.reader.close()
        self.records.close(flush=True)

    def _set_installed(self, new: Installed) -> None:
        has_changed, self.installed = new != self.installed, new
        if has_changed:
            self.installed_changed.emit()
        self.watcher.look()

    def _remember_jobs(self) -> None:
        """Not a refresh, which the watcher starts again by itself."""
        self.prefer(jobs=[list(astuple(order)) for order in self.jobs.all if order.kind != "refresh_library"])

    def _job_finished(self, order: Order, message: str) -> None:
        if order not in self.watcher.started:
            self.notified.emit(message, "info" if "\n" in message else "good")
        self.watcher.started.discard(order)
        self.watcher.left_alone.discard(order)
        self.refresh()
        if order.kind == "get_search_models":
            self.submit(installed.list_installed, then=self._index_small_libraries)

    def _index_small_libraries(self, now: Installed) -> None:
        for library in now.libraries:
            is_ready = library.available and library.complete and library.name != libraries.SAMPLE
            if is_ready and library.indexed < 1 and not libraries.estimate_index(library).is_long:
                self.jobs.start(Order("index_library", library.name))
