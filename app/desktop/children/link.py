"""A child's end of the pipe: it carries out the window's calls, one at a time, and ends with the window."""

import os
import signal
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from app.errors import Problem, problem_of
from app.system.allocator import give_back_large_blocks
from models.errors import Cancelled


class Link:
    """One call's line to the window."""

    def __init__(self, pipe: Any) -> None:
        self._pipe = pipe
        self._replies: SimpleQueue[Any] = SimpleQueue()
        self._is_cancelled = False

    def send(self, event: object) -> None:
        self._pipe.send(("event", event))

    def ask(self, event: object) -> Any:
        """Send an event and wait for the window's reply. None if the call is cancelled instead."""
        self.send(event)
        return None if self._is_cancelled else self._replies.get()

    def cancelled(self) -> bool:
        return self._is_cancelled

    def deliver(self, kind: str, value: object) -> None:
        self._is_cancelled |= kind == "cancel"
        self._replies.put(value)


_Call = tuple[Callable[..., object], tuple[object, ...], Link]
_current: Link


def link() -> Link:
    """The line of the call that is being carried out."""
    return _current


def serve(pipe: Any) -> None:
    global _current
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    give_back_large_blocks()
    calls: SimpleQueue[_Call | None] = SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, calls), daemon=True).start()
    with suppress(BrokenPipeError):
        while call := calls.get():
            function, arguments, _current = call
            pipe.send(_outcome(function, arguments))


def _outcome(function: Callable[..., object], arguments: tuple[object, ...]) -> tuple[str, object]:
    try:
        return "done", function(*arguments)
    except Cancelled:
        return "stopped", None
    except Exception as error:
        if (problem := problem_of(error)) is None:
            traceback.print_exc()
            problem = Problem(
                f"Footnote met a fault of its own ({type(error).__name__}: {error}). Try again."
            )
        return "failed", problem


def _listen(pipe: Any, calls: SimpleQueue[_Call | None]) -> None:
    latest = Link(pipe)
    try:
        while True:
            kind, value = pipe.recv()
            if kind == "call":
                latest = Link(pipe)
                calls.put((value[0], value[1], latest))
            elif kind == "quit":
                calls.put(None)
            else:
                latest.deliver(kind, value)
    except (EOFError, OSError):
        os._exit(0)  # the window is gone, however it went
    except Exception:
        traceback.print_exc()
        os._exit(1)
