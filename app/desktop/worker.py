"""The window's end of a child process. The window never computes, and never waits on a pipe."""

import multiprocessing
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from app.desktop.children.link import serve
from app.errors import Problem
from app.remedies import Remedy
from app.system.progress import ignore

# A call that does not heed a cancellation by then loses its process, which keeps Stop under a second.
_GRACE_MILLISECONDS = 700
_FLUSH_SECONDS = 20


@dataclass(eq=False)
class Call:
    """A module-level function to run in the child. Exactly one of `done`, `failed` and `stopped` follows."""

    function: Callable[..., object]
    arguments: tuple[object, ...] = ()
    done: Callable[[Any], object] = ignore
    failed: Callable[[Problem], None] = ignore
    stopped: Callable[[None], None] = ignore
    event: Callable[[Any], None] = ignore


class _Child:
    """Starting a process and writing to a full pipe both block, so a thread does them."""

    def __init__(self, receive: Callable[["_Child", str, object], None]) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, self._far_end = context.Pipe()
        self.process = context.Process(target=serve, args=(self._far_end,), daemon=True)
        self._receive = receive
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._sender = ThreadPoolExecutor(1)
        self._started = self._sender.submit(self._start)

    def send(self, kind: str, value: object = None) -> None:
        self._sender.submit(self._pipe.send, (kind, value))

    def end(self, patience: float = 0) -> None:
        self._started.result()
        if self.process.pid is not None:
            if patience:
                self._listener.join(patience)
            self.process.kill()
        self._sender.shutdown(wait=False, cancel_futures=True)

    def wait(self) -> None:
        self._listener.join()

    def _start(self) -> None:
        with suppress(OSError):  # the listener then finds the pipe closed, and reports that
            self.process.start()
        self._far_end.close()
        self._listener.start()

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                self._receive(self, *self._pipe.recv())
        if self.process.pid is not None:
            self.process.join()
        self._receive(self, "ended", None)


class Worker(QObject):
    """Runs calls in order. Its process starts with the first call, and again after it has died."""

    _received = Signal(object, str, object)

    def __init__(
        self, crash_message: str, parent: QObject | None = None, remedy: Remedy | None = None
    ) -> None:
        super().__init__(parent)
        self._crash = Problem(crash_message, remedy)
        self._child: _Child | None = None
        self._ending: set[_Child] = set()
        self._calls: deque[Call] = deque()
        self._is_closed = False
        self._grace = QTimer(self, singleShot=True, interval=_GRACE_MILLISECONDS)
        self._grace.timeout.connect(self.release)
        self._received.connect(self._receive)

    @property
    def pid(self) -> int | None:
        return self._child.process.pid if self._child else None

    @property
    def is_busy(self) -> bool:
        return bool(self._calls)

    def submit(self, call: Call) -> Call:
        if not self._is_closed:
            self._calls.append(call)
            if len(self._calls) == 1:
                self._begin(call)
        return call

    def reply(self, call: Call, value: object) -> None:
        if self._child and self._calls and self._calls[0] is call:
            self._child.send("reply", value)

    def cancel(self, call: Call) -> None:
        if self.withdraw(call):
            call.stopped(None)
        elif self._child and call in self._calls and not self._grace.isActive():
            self._child.send("cancel")
            self._grace.start()

    def cancel_all(self) -> None:
        for call in reversed(list(self._calls)):
            self.cancel(call)

    def withdraw(self, call: Call) -> bool:
        """Drop a call that has not begun."""
        if is_waiting := call in self._calls and call is not self._calls[0]:
            self._calls.remove(call)
        return is_waiting

    def release(self) -> None:
        """End the process, and so free its memory and its files. The call under way counts as stopped."""
        self._end_child()
        if self._calls:
            self._conclude("stopped", None)

    def close(self, *, flush: bool = False) -> None:
        """With `flush`, the calls that wait are carried out first."""
        self._is_closed = True
        self._grace.stop()
        if flush and self._child and self._calls:
            for call in list(self._calls)[1:]:
                self._begin(call)
            self._child.send("quit")
            self._child.end(_FLUSH_SECONDS)
        self._calls.clear()
        self._end_child()
        while self._ending:
            self._ending.pop().wait()

    def _end_child(self) -> None:
        if self._child:
            self._child.end()
            self._ending.add(self._child)
        self._child = None

    def _begin(self, call: Call) -> None:
        self._child = self._child or _Child(self._received.emit)
        self._child.send("call", (call.function, call.arguments))

    def _receive(self, child: _Child, kind: str, value: object) -> None:
        is_current = child is self._child
        if kind == "ended":
            if is_current:
                self._end_child()
            self._ending.discard(child)
            kind, value = ("stopped", None) if self._grace.isActive() else ("failed", self._crash)
        if is_current and self._calls:
            if kind == "event":
                self._calls[0].event(value)
            else:
                self._conclude(kind, value)

    def _conclude(self, kind: str, value: object) -> None:
        self._grace.stop()
        call = self._calls.popleft()
        if self._calls:
            self._begin(self._calls[0])
        getattr(call, kind)(value)
