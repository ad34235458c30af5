"""One model for all of a server's clients. Their requests take turns on a thread of their own."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from app.agent.events import Event, Finished, Proposed, Status
from app.agent.registry import check_request
from app.agent.runs import Request, Run
from app.errors import FootnoteError, explain
from app.history import History, HistoryLocked
from app.history.locking import is_locked_now
from app.model_setup import language_models
from app.serving.exposed import Exposed
from app.system.progress import ignore
from models.catalog import catalog

if TYPE_CHECKING:
    from app.researcher import Researcher

# A draft, and an ending's argument, have not been checked yet. So only these steps are reported.
_REPORTED = ("Search", "Lookup", "Read", "Calculate")
LOCKED = "The history is locked, so nothing is saved."
WAS_LOCKED = "The history was locked earlier in this conversation, so nothing is saved."


class Busy(FootnoteError):
    """The queue is full."""


class NoModel(FootnoteError):
    """A server downloads nothing."""


class Answerer:
    """For use from one event loop. The model is loaded by the first request, and stays loaded."""

    def __init__(self, exposed: Exposed, model: str = "", private: bool = False, queue: int = 0) -> None:
        self.exposed = exposed
        self._model, self._private, self._queue = model, private, queue
        self._admitted = 0
        self._thread = ThreadPoolExecutor(1)
        self._researcher: Researcher | None = None
        self._stop = threading.Event()  # of the request that is running
        self._is_closing = False

    def model(self, wanted: str = "") -> str:
        """A client may choose among the installed models, and never names a file."""
        installed = language_models.store().names()
        if wanted in installed:
            return wanted
        if not (name := self._model or language_models.default_model()):
            raise NoModel("No model is installed.", "get_model")
        if name not in installed and name in catalog():
            raise NoModel(f"The model {name} is not installed.", "get_model", name)
        return language_models.resolve_model(name, lambda question: False, ignore, ignore).name

    @contextmanager
    def place_for(self, request: Request) -> Iterator[None]:
        """Hold a place in the queue. A request that cannot run is refused before it waits."""
        check_request(request)
        if self._admitted > self._queue:
            raise Busy(f"Footnote is busy: its queue of {self._queue} requests is full. Try again shortly.")
        self._admitted += 1
        try:
            yield
        finally:
            self._admitted -= 1

    async def answer(
        self,
        request: Request,
        progress: Callable[[str], Awaitable[object]] | None = None,
        conversation: str | None = None,
        was_locked: bool = False,
    ) -> Run:
        """Cancelling this takes the request out of the queue, or stops its computation.

        `was_locked` tells that an earlier turn met a locked history. This one repeats it, so it is not saved.
        """
        # What counts is the moment of asking: the history may be unlocked before the answer is there.
        unsaved = LOCKED if not self._private and is_locked_now() else WAS_LOCKED * was_locked
        loop, stop = asyncio.get_running_loop(), threading.Event()
        lines: asyncio.Queue[str | None] = asyncio.Queue()

        def report(line: str) -> None:
            if not stop.is_set():
                loop.call_soon_threadsafe(lines.put_nowait, line)

        running = loop.run_in_executor(self._thread, self._run, request, stop, report)
        running.add_done_callback(lambda _: lines.put_nowait(None))
        try:
            while (line := await lines.get()) is not None:
                if progress:
                    await progress(line)
            run = running.result()
            if note := unsaved or await asyncio.to_thread(self._save, run, conversation):
                return replace(run, result=replace(run.result, notes=(*run.result.notes, note)))
            return run
        finally:
            stop.set()
            running.cancel()

    def stop(self) -> None:
        """End all requests, the waiting ones too."""
        self._is_closing = True

    def close(self) -> None:
        self.stop()
        self._thread.submit(self._unload)
        self._thread.shutdown()

    def _run(self, request: Request, stop: threading.Event, report: Callable[[str], None]) -> Run:
        self._stop, run, researcher = stop, Run(request), self._ready()
        try:
            for event in () if self._is_stopping() else researcher.run(request):
                if line := _progress(event):
                    report(line)
                if isinstance(event, Finished):
                    run = event.run
        finally:
            researcher.forget_libraries()  # so that they can be removed, and the next request sees that
        if run.result.outcome == "stopped":
            raise FootnoteError("The server was stopped before it had the answer. Start it, and ask again.")
        return run

    def _unload(self) -> None:
        if self._researcher:
            self._researcher.close()

    def _is_stopping(self) -> bool:
        return self._is_closing or self._stop.is_set()

    def _ready(self) -> "Researcher":
        from app.researcher import Researcher

        # It gets no tools: nobody is there to agree to a call.
        self._researcher = self._researcher or Researcher(cancelled=self._is_stopping)
        return self._researcher

    def _save(self, run: Run, conversation: str | None) -> str:
        """What kept it from being saved, if anything."""
        try:
            if not self._private:
                with History() as history:  # one that is kept open could not be locked
                    history.save(run, conversation)
        except HistoryLocked:
            return LOCKED
        except Exception as error:
            if problem := explain(error):
                return f"The run was not saved. {problem}"
            raise
        return ""


def _progress(event: Event) -> str:
    match event:
        case Status(text):
            return text
        case Proposed(move) if move.action in _REPORTED:
            return f"{move.action}: {move.argument}"
    return ""
