"""Starts an MCP server, and carries messages over its standard input and output.

The SDK's own transport keeps a line of any length, so a server that floods would fill the memory. It also
prints the server's complaints, which may quote the user, where a desktop logs them.
"""

import os
import subprocess
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress

import anyio
import psutil
from anyio.abc import ByteReceiveStream, ByteSendStream, Process
from anyio.streams.buffered import BufferedByteReceiveStream
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.client.stdio import get_default_environment
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

_MOST_MEGABYTES = 8  # in reply to one message
_GRACE_SECONDS = 1
_LONGEST_COMPLAINT = 200
_CLOSED = (anyio.BrokenResourceError, anyio.ClosedResourceError, anyio.IncompleteRead, OSError)

_Streams = tuple[
    MemoryObjectReceiveStream[SessionMessage | Exception], MemoryObjectSendStream[SessionMessage]
]


class Pipes:
    def __init__(self, command: Sequence[str], folder: str, environment: Mapping[str, str]) -> None:
        self._command, self._folder, self._environment = command, folder, environment
        self._room = _MOST_MEGABYTES * 10**6
        self._is_flooded = False
        self._complaints = b""

    @property
    def ending(self) -> str:
        """What the server did that closed the connection."""
        if self._is_flooded:
            return f"sent more than {_MOST_MEGABYTES} MB"
        last = self._complaints.decode(errors="replace").strip().rpartition("\n")[2][:_LONGEST_COMPLAINT]
        return "ended without an answer" + (f" ({last})" if last else "")

    @asynccontextmanager
    async def open(self) -> AsyncIterator[_Streams]:
        process = await anyio.open_process(
            self._command,
            cwd=self._folder,
            env={**get_default_environment(), **self._environment},
            start_new_session=sys.platform != "win32",  # which marks its children, even once it has crashed
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert process.stdin and process.stdout and process.stderr
        received, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outgoing, to_send = anyio.create_memory_object_stream[SessionMessage]()
        with received, incoming, outgoing, to_send:
            try:
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(self._receive, process.stdout, received)
                    tasks.start_soon(self._send, to_send, process.stdin)
                    tasks.start_soon(self._keep_complaints, process.stderr)
                    yield incoming, outgoing
                    tasks.cancel_scope.cancel()
            finally:
                with anyio.CancelScope(shield=True):
                    await _end(process)

    async def _receive(
        self, output: ByteReceiveStream, received: MemoryObjectSendStream[SessionMessage | Exception]
    ) -> None:
        lines = BufferedByteReceiveStream(output)
        with received, suppress(*_CLOSED):
            with suppress(anyio.DelimiterNotFound):
                while self._room > 0:
                    line = await lines.receive_until(b"\n", self._room)
                    self._room -= len(line) + 1
                    with suppress(ValueError):  # many servers print a greeting
                        message = jsonrpc_message_adapter.validate_json(line, by_name=False)
                        await received.send(SessionMessage(message))
            self._is_flooded = True

    async def _send(self, to_send: MemoryObjectReceiveStream[SessionMessage], pipe: ByteSendStream) -> None:
        with suppress(*_CLOSED):
            async for one in to_send:
                self._room = _MOST_MEGABYTES * 10**6
                await pipe.send(
                    one.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n"
                )

    async def _keep_complaints(self, errors: ByteReceiveStream) -> None:
        with suppress(*_CLOSED):
            async for chunk in errors:
                self._complaints = (self._complaints + chunk)[-10 * _LONGEST_COMPLAINT :]


async def _end(process: Process) -> None:
    """Launchers such as npx and uvx run the server as their child, so the whole family is ended."""
    family = []
    is_anothers_number = process.returncode is not None and psutil.pid_exists(process.pid)
    for member in () if is_anothers_number else psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if _is_started_by(process.pid, member):
                family += [member, *member.children(recursive=True)]
    with anyio.move_on_after(_GRACE_SECONDS), suppress(*_CLOSED):
        assert process.stdin
        await process.stdin.aclose()
        await process.wait()
    for member in family:
        with suppress(psutil.Error):
            member.kill()
    with anyio.move_on_after(_GRACE_SECONDS), suppress(*_CLOSED):
        await process.aclose()


def _is_started_by(server: int, process: psutil.Process) -> bool:
    if sys.platform == "win32":
        # An orphan keeps its parent's number there. One that is older than Footnote had another parent.
        is_younger = process.create_time() >= psutil.Process().create_time()
        return is_younger and server in (process.pid, process.ppid())
    return os.getsid(process.pid) == server
