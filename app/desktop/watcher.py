"""Keeps libraries of documents in step with their files while the window is open.

It polls, as notifications do not come from network drives and run out in large trees.
"""

import time
from collections import deque
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

from app.desktop.children import installed
from app.desktop.children.installed import Installed, Order
from app.desktop.jobs import Jobs
from app.desktop.worker import Call, Worker

LEAST_PAUSE_SECONDS = 3.0
_MOST_PAUSE_SECONDS = 300.0
_PAUSE_FOR_EACH_SECOND = 50  # of looking, which so takes a fiftieth of a core
_MOST_IN_A_ROW = 3
_RESTLESS_SECONDS = 60


class Watcher(QObject):
    def __init__(self, jobs: Jobs, now: Callable[[], Installed], parent: QObject) -> None:
        super().__init__(parent)
        self._jobs, self._now = jobs, now
        self.started: set[Order] = set()  # by the watcher, so that their end needs no message
        self.left_alone: set[Order] = set()  # those that the user has cancelled
        self.worker = Worker("", self)
        self._began = 0.0
        self._streaks: dict[Order, deque[float]] = {}  # when each began, since it was last found in step
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.look)

    def look(self) -> None:
        if self.worker.is_busy:
            return
        names = [
            library.name
            for library in self._now().libraries
            if library.kind == "documents" and library.available and library.complete
        ]
        # A process's start is no part of the time that looking takes.
        self._began = time.monotonic() if self.worker.pid else 0.0
        if names:
            self.worker.submit(Call(installed.out_of_step, (names,), self._refresh, self._rest, self._rest))

    def close(self) -> None:
        self._timer.stop()
        self.worker.close()

    def _refresh(self, names: list[str]) -> None:
        stale = [Order("refresh_library", name) for name in names]
        self._streaks = {
            order: starts
            for order, starts in self._streaks.items()
            if order in stale or order in self._jobs.all
        }
        for order in stale:
            starts = self._streaks.setdefault(order, deque(maxlen=_MOST_IN_A_ROW))
            # A file that never stops changing, such as a log, must not keep a core busy.
            is_restless = len(starts) == _MOST_IN_A_ROW and time.monotonic() - starts[-1] < _RESTLESS_SECONDS
            if not is_restless and order not in self._jobs.all and order not in self.left_alone:
                starts.append(time.monotonic())
                self.started.add(order)
                self._jobs.start(order)
        self._rest()

    def _rest(self, _: object = None) -> None:
        pause = (time.monotonic() - self._began) * _PAUSE_FOR_EACH_SECOND if self._began else 0
        self._timer.start(int(1000 * min(max(pause, LEAST_PAUSE_SECONDS), _MOST_PAUSE_SECONDS)))
