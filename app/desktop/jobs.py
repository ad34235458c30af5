"""Downloads and imports. Each has a process of its own, and can be paused."""

import time
from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QObject, Signal

from app.desktop.children import installed
from app.desktop.children.installed import Order
from app.desktop.worker import Call, Worker
from app.errors import Problem
from app.remedies import Remedy
from app.system.progress import Progress, format_size, time_left
from knowledge_base.readers.passwords import PasswordWanted

_CRASH = "The job's process ended unexpectedly. Nothing is lost: it goes on where it stopped."
_TITLES = {
    "get_model": "Downloading {}",
    "add_model": "Adding {}",
    "get_edition": "Downloading {}",
    "add_library": "Adding {}",
    "refresh_library": "Refreshing {}",
    "unlock_documents": "Reading the protected PDFs of {}",
    "forget_documents": "Erasing from {}",
    "index_library": "Indexing {}",
    "export_library": "Exporting {}",
    "get_checker": "Downloading the checker",
    "get_multilingual_checker": "Downloading the checker for other languages",
    "get_search_models": "Downloading the search models",
}
_SECONDS_BEFORE_A_FORECAST = 3
_MOST_AT_ONCE = 4


class Job(QObject):
    changed = Signal()
    rested = Signal()  # it was paused, or failed
    finished = Signal(str)
    password_wanted = Signal(object, object)  # a PasswordWanted, and the function that takes the reply

    def __init__(self, order: Order) -> None:
        super().__init__()
        self.order = order
        self.title = _TITLES[order.kind].format(Path(order.subject).name)
        self.state: Literal["waiting", "running", "pausing", "paused", "failed", "done"] = "paused"
        self.progress = Progress("")
        self.note = ""  # a forecast, or why it failed
        self.remedy: Remedy | None = None
        self._since = (0.0, 0)
        self._worker = Worker(_CRASH, self)

    def resume(self) -> None:
        self.state, self.note, self.progress = "running", "", Progress("Starting")
        call = Call(installed.carry_out, (self.order,), self._finish, self._fail, self._rest)
        call.event = partial(self._advance, call)
        self._worker.submit(call)
        self.changed.emit()

    def pause(self) -> None:
        if self.state == "running":
            self.state = "pausing"
            self._worker.cancel_all()
            self.changed.emit()

    def close(self) -> None:
        self._worker.close()

    @property
    def share(self) -> float | None:
        return self.progress.done / self.progress.total if self.progress.total else None

    @property
    def status(self) -> str:
        done, total, unit = self.progress.done, self.progress.total, self.progress.unit
        parts = [self.progress.label if self.state == "running" else self.state.capitalize()]
        if total:
            sizes = f"{format_size(done)} of {format_size(total)}"
            parts.append(sizes if unit == "bytes" else f"{done:,} of {total:,} {unit}")
            seconds, gained = time.monotonic() - self._since[0], done - self._since[1]
            if self.state == "running" and gained > 0 and seconds > _SECONDS_BEFORE_A_FORECAST:
                parts.append(time_left((total - done) * seconds / gained))
        return " · ".join(parts)

    def _advance(self, call: Call, event: Progress | PasswordWanted | str) -> None:
        if isinstance(event, PasswordWanted):
            self.password_wanted.emit(event, partial(self._worker.reply, call))
        elif isinstance(event, str):
            self.note = event
        else:
            if event.label != self.progress.label:
                self._since = (time.monotonic(), event.done)
            self.progress = event
        self.changed.emit()

    def _finish(self, message: str) -> None:
        self.state = "done"
        self._worker.release()
        self.finished.emit(message)

    def _fail(self, problem: Problem) -> None:
        self.state, self.note, self.remedy = "failed", problem.text, problem.remedy
        self._worker.release()
        self.changed.emit()
        self.rested.emit()

    def _rest(self, _: None) -> None:
        self.state = "paused"
        self._worker.release()
        self.changed.emit()
        self.rested.emit()


class Jobs(QObject):
    listed = Signal()  # a job came or went
    changed = Signal()
    rested = Signal()
    finished = Signal(object, str)
    password_wanted = Signal(object, object)

    def __init__(self, remembered: list[list[str]], parent: QObject) -> None:
        """The jobs that an earlier start left unfinished wait, paused: nothing is downloaded unasked."""
        super().__init__(parent)
        self.all: dict[Order, Job] = {}
        for fields in remembered:
            match fields:
                case [str(kind), str(subject), str(target)] if kind in _TITLES:
                    self._add(Order(kind, subject, target))

    def start(self, order: Order) -> None:
        job = self.all.get(order) or self._add(order)
        if job.state in ("paused", "failed"):
            job.state = "waiting"
            self._start_waiting()
            job.changed.emit()
        self.listed.emit()

    def drop(self, order: Order) -> None:
        if job := self.all.pop(order, None):
            if job.state != "done":
                job.close()
            self._start_waiting()
            self.listed.emit()
            self.changed.emit()

    def close(self) -> None:
        for job in self.findChildren(Job):  # a finished one's process may still be on its way out
            job.close()

    def _start_waiting(self) -> None:
        """Dropping fifty files must not start fifty processes."""
        room = _MOST_AT_ONCE - sum(job.state == "running" for job in self.all.values())
        for job in [job for job in self.all.values() if job.state == "waiting"][: max(room, 0)]:
            job.resume()

    def _add(self, order: Order) -> Job:
        job = self.all[order] = Job(order)
        job.setParent(self)
        job.changed.connect(self.changed)
        job.rested.connect(self._start_waiting)
        job.rested.connect(self.rested)
        job.password_wanted.connect(self.password_wanted)
        job.finished.connect(lambda message: self._finish(order, message))
        return job

    def _finish(self, order: Order, message: str) -> None:
        self.drop(order)
        self.finished.emit(order, message)
