"""Child processes for parsing, so that all cores work and a crash or a hang costs one file or page."""

import contextlib
import faulthandler
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from knowledge_base.errors import KnowledgeBaseError

T = TypeVar("T")
R = TypeVar("R")

MEMORY_BYTES = 4 << 30
_MAX_WORKERS = 16  # one process unpacks and stores for all of them, and cannot feed more
_START_SECONDS = 120
_STARTING = threading.Lock()
_job: tuple[Any, float, int] | None = None  # in a worker: its pipe, its time limit, and the null device


class WorkerFailed(Exception):
    """The job ended its process or ran out of time. The message is a reason for skipping."""


class _Ended(WorkerFailed):
    pass


class Workers:
    """Processes start when they are first needed, and end with `close` or with their parent."""

    def __init__(self) -> None:
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._is_closed = False

    def call(self, seconds: float, function: Callable[..., R], *arguments: object) -> R:
        """Run a module-level function in a child. Safe to call from several threads."""
        try:
            return self._call(seconds, function, arguments)
        except _Ended:
            # The system ends processes when memory is short, through no fault of the job.
            if self._is_closed:
                raise
            return self._call(seconds, function, arguments)

    def _call(self, seconds: float, function: Callable[..., R], arguments: object) -> R:
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = _Worker()
        self._busy.add(worker)
        try:
            result, error = worker.run(seconds, function, arguments)
        except BaseException:
            worker.end()
            raise
        finally:
            self._busy.discard(worker)
        self._idle.append(worker)
        if error is not None:
            raise error
        value: R = result
        return value

    def close(self) -> None:
        self._is_closed = True
        for worker in [*self._idle, *self._busy]:
            worker.end()
        self._idle.clear()


def still_working() -> None:
    """Start the job's time limit afresh, as after each page of a scan. Outside a worker it does nothing."""
    if _job:
        pipe, seconds, nowhere = _job
        # A job stuck in native code may hold the GIL, and then only this timer can end an orphan.
        faulthandler.dump_traceback_later(seconds + 5, exit=True, file=nowhere)
        pipe.send(None)


def in_order(function: Callable[[T], R], jobs: Iterable[T]) -> Iterator[R]:
    """Map with a thread for each core, a few jobs ahead. An error in `jobs` comes after earlier results."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(cores, _MAX_WORKERS)
    pending: deque[Future[R]] = deque()
    threads = ThreadPoolExecutor(count)
    source = iter(jobs)
    failure = None
    try:
        while True:
            try:
                pending.append(threads.submit(function, next(source)))
            except StopIteration:
                break
            except (KnowledgeBaseError, OSError) as error:
                failure = error
                break
            if len(pending) > count + 1:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
        if failure:
            raise failure
    finally:
        threads.shutdown(cancel_futures=True)


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, child_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(child_end,), daemon=True)
        # Python forbids a daemon to have children lest they be orphaned. These watch their parent.
        with _STARTING:
            parent = multiprocessing.current_process()
            was_daemon, parent.daemon = parent.daemon, False
            try:
                self._process.start()
            finally:
                parent.daemon = was_daemon
        child_end.close()
        with contextlib.suppress(EOFError, OSError):
            if self._pipe.poll(_START_SECONDS) and self._pipe.recv():
                return
        self.end()
        raise KnowledgeBaseError(
            "A process for reading files did not start. Close other programs and try again."
        )

    def run(self, seconds: float, function: object, arguments: object) -> tuple[Any, Exception | None]:
        try:
            self._pipe.send((seconds, function, arguments))
            reply: tuple[Any, Exception | None] | None = None
            while reply is None:
                if not self._pipe.poll(seconds):
                    raise WorkerFailed(f"reading it took more than {seconds:.0f} seconds")
                reply = self._pipe.recv()
        except (EOFError, OSError) as error:
            raise _Ended("the reader crashed twice: the file is damaged, or memory was short") from error
        return reply

    def end(self) -> None:
        self._process.kill()
        self._process.join()


def _serve(pipe: Any) -> None:
    global _job
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    nowhere = os.open(os.devnull, os.O_WRONLY)
    with contextlib.suppress(EOFError, OSError):
        pipe.send(True)
        while True:
            seconds, function, arguments = pipe.recv()
            _job = (pipe, seconds, nowhere)
            still_working()
            reply: tuple[object, Exception | None]
            try:
                reply = (function(*arguments), None)
            except Exception as error:
                reply = (None, error)
            faulthandler.cancel_dump_traceback_later()
            pipe.send(reply)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
