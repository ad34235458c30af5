"""A running MCP server, for code that is not asynchronous. The SDK's client lives in a thread of its own."""

import asyncio
import atexit
import json
import logging
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import AsyncExitStack, suppress
from typing import Any, TypeVar

import anyio
from mcp import Client, types
from mcp.shared.exceptions import ConnectionClosedError

from app.tools.pipes import Pipes
from app.tools.tool import NotCalled, ToolFailed

_Value = TypeVar("_Value")
_Job = tuple[Callable[[Client], Awaitable[Any]], Future[Any]]

# The SDK logs what it cannot read, and that may quote the user.
logging.getLogger("mcp").addHandler(logging.NullHandler())


class Connection:
    """Starts the server with its first job, and carries out one job at a time."""

    def __init__(self, pipes: Pipes) -> None:
        self.is_open = True
        self._pipes = pipes
        self._jobs: asyncio.Queue[_Job] = asyncio.Queue()
        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        atexit.register(self._finish)

    def list_tools(self) -> Future[list[types.Tool]]:
        async def every_page(client: Client) -> list[types.Tool]:
            tools = (page := await client.list_tools()).tools
            while page.next_cursor:
                tools += (page := await client.list_tools(cursor=page.next_cursor)).tools
            return tools

        return self._submit(every_page)

    def call(self, name: str, arguments: dict[str, Any]) -> Future[str]:
        async def call(client: Client) -> str:
            result = await client.call_tool(name, arguments)
            if result.is_error:
                raise ToolFailed(f"reported an error: {_text(result)}")
            return _text(result)

        return self._submit(call)

    def close(self) -> None:
        """Returns at once. The server is gone within two seconds, and before Footnote exits."""
        self.is_open = False
        with suppress(RuntimeError):  # the loop has ended already
            self._loop.call_soon_threadsafe(self._closing.set)

    def _finish(self) -> None:
        self.close()
        self._thread.join()

    def _submit(self, job: Callable[[Client], Awaitable[_Value]]) -> Future[_Value]:
        pending: Future[_Value] = Future()
        self._loop.call_soon_threadsafe(self._jobs.put_nowait, (job, pending))
        return pending

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve_until_closed())
        atexit.unregister(self._finish)

    async def _serve_until_closed(self) -> None:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._serve)
            await self._closing.wait()
            tasks.cancel_scope.cancel()

    async def _serve(self) -> None:
        job, pending = await self._jobs.get()
        failure: type[ToolFailed] = NotCalled
        try:
            async with AsyncExitStack() as held:
                client = await self._greet(held)
                failure = ToolFailed
                while True:
                    try:
                        pending.set_result(await job(client))
                    except ToolFailed as error:
                        pending.set_exception(error)
                    job, pending = await self._jobs.get()
        except Exception as error:
            self.close()
            if not pending.done():
                pending.set_exception(failure(self._reason(error)))

    async def _greet(self, held: AsyncExitStack) -> Client:
        """The SDK first asks for the newer protocol. Some servers exit at that, and get a second start."""
        try:
            return await held.enter_async_context(Client(self._pipes.open()))
        except Exception as error:
            if not isinstance(_first_of(error), ConnectionClosedError):
                raise
        return await held.enter_async_context(Client(self._pipes.open(), mode="legacy"))

    def _reason(self, error: BaseException) -> str:
        error = _first_of(error)
        if isinstance(error, ConnectionClosedError):
            return self._pipes.ending
        if isinstance(error, OSError):
            return f"could not be started: {error.strerror} ({error.filename})"
        return f"failed: {error}"


def _first_of(error: BaseException) -> BaseException:
    return _first_of(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _text(result: types.CallToolResult) -> str:
    """The model reads text alone."""
    parts = [getattr(block, "resource", block) for block in result.content]
    texts = [getattr(part, "text", None) or str(getattr(part, "uri", "")) for part in parts]
    if not any(texts) and result.structured_content is not None:
        return json.dumps(result.structured_content, ensure_ascii=False)
    return "\n".join(filter(None, texts))
