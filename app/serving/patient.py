"""Answers that outlive their client's patience.

Many MCP clients give up after a minute, and cancel the call. The work then goes on, and the same call again
joins it or collects its result.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from dataclasses import dataclass

from app.agent.runs import Request, Run
from app.serving.answering import Answerer

HEARTBEAT_SECONDS = 10.0  # some clients wait for as long as progress comes
_MOST_UNCOLLECTED = 50

_Progress = Callable[[str], Awaitable[object]]


@dataclass
class _Work:
    task: "asyncio.Task[Run]"
    listeners: "list[asyncio.Queue[str | None]]"


class PatientAnswers:
    def __init__(self, answerer: Answerer, is_current: Callable[[Run], Awaitable[bool]]) -> None:
        """`is_current` tells whether an answer that has lain waiting may still be given."""
        self._answerer, self._is_current = answerer, is_current
        self._works: dict[str, _Work] = {}

    async def answer(self, request: Request, progress: _Progress) -> Run:
        key = repr(request)
        if (ready := self._works.get(key)) and ready.task.done():
            del self._works[key]
            if not ready.task.exception() and await self._is_current(ready.task.result()):
                return ready.task.result()
        work = self._works.get(key) or self._begin(key, request)
        await _follow(work, progress)
        self._works.pop(key, None)
        return work.task.result()

    def _begin(self, key: str, request: Request) -> _Work:
        place, listeners = ExitStack(), list[asyncio.Queue[str | None]]()
        place.enter_context(self._answerer.place_for(request))

        async def tell(line: str) -> None:
            for listener in listeners:
                listener.put_nowait(line)

        def end(task: "asyncio.Task[Run]") -> None:
            place.close()
            if not task.cancelled():
                task.exception()  # or asyncio would log one that nobody collects
            for listener in listeners:
                listener.put_nowait(None)

        for old in [old for old, work in self._works.items() if work.task.done()][:-_MOST_UNCOLLECTED]:
            del self._works[old]
        work = self._works[key] = _Work(asyncio.create_task(self._answerer.answer(request, tell)), listeners)
        work.task.add_done_callback(end)
        return work


async def _follow(work: _Work, progress: _Progress) -> None:
    lines: asyncio.Queue[str | None] = asyncio.Queue()
    work.listeners.append(lines)
    try:
        while not (work.task.done() and lines.empty()):
            try:
                async with asyncio.timeout(HEARTBEAT_SECONDS):
                    line = await lines.get()
            except TimeoutError:
                line = "Still working."
            if line:
                await progress(line)
    finally:
        work.listeners.remove(lines)
