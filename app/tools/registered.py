"""The MCP servers that the user has added, in tools.json in the data folder.

A server's tools are recorded when it is added. So asking starts no server until a call is agreed to, and a
server cannot later show the model other tools or descriptions than those that the user saw.
"""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from app.errors import FootnoteError
from app.system.home import home, write_atomically
from app.tools.schemas import schema_problem
from app.tools.tool import DEFAULT_TIMEOUT, Approve, Tool, ToolCall, ToolFailed, await_result

if TYPE_CHECKING:
    from app.tools.connection import Connection

FORMAT_VERSION = 1

Consent = Literal["no", "once", "always"]

_SERVER_NAME = re.compile(r"\w[\w-]{0,39}")
_TOOL_NAME = re.compile(r"[\w./-]{1,128}")


@dataclass(frozen=True)
class ServerTool:
    name: str
    description: str
    schema: Mapping[str, Any]
    is_allowed: bool = False


@dataclass(frozen=True)
class Server:
    name: str
    command: Sequence[str]
    folder: str  # in which the command runs
    environment: Mapping[str, str] = field(default_factory=dict)
    timeout: float = DEFAULT_TIMEOUT
    tools: Sequence[ServerTool] = ()
    search_path: str = ""  # the PATH of the shell that added it: npx needs node, which a desktop's may lack


def list_servers() -> list[Server]:
    if not (path := home() / "tools.json").exists():
        return []
    from pydantic import TypeAdapter

    try:
        stored = json.loads(path.read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise FootnoteError(f"{path} was written by a newer Footnote. Update Footnote to use it.")
        return TypeAdapter(list[Server]).validate_python(stored["servers"])
    except (ValueError, KeyError, TypeError) as error:
        raise FootnoteError(f"{path} is damaged. Mend it, or delete it and add your tools again.") from error


def add_server(
    name: str,
    command: Sequence[str],
    environment: Mapping[str, str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    only: Sequence[str] = (),
    allowed: Sequence[str] = (),
) -> tuple[Server, dict[str, str]]:
    """Start the server once, and record its tools. Also gives those that cannot be used, with the reason."""
    if not _SERVER_NAME.fullmatch(name):
        raise FootnoteError(f"{name!r} cannot name a server. Use up to 40 letters, digits and hyphens.")
    _refuse_namesake(name, list_servers())
    if not (program := shutil.which(str(Path(command[0]).expanduser()))):
        raise FootnoteError(
            f"There is no program {command[0]!r}. Give the command that starts a local MCP server, "
            "as in: footnote tool add notes -- python server.py"
        )
    # In full, since the window has another PATH than the shell. Not resolved: a venv's Python is a link.
    command = [str(Path(program).absolute()), *command[1:]]
    server = Server(
        name, command, str(Path.cwd()), environment or {}, timeout, (), os.environ.get("PATH", "")
    )
    listed = {tool.name: tool for tool in _listed_by(server)}
    if unknown := next((one for one in (*only, *allowed) if one not in listed), None):
        raise FootnoteError(f"The server has no tool named {unknown!r}. Choose from: {', '.join(listed)}.")
    problems = {one: _problem(listed[one]) for one in only or listed}
    usable = [replace(listed[one], is_allowed=one in allowed) for one in problems if not problems[one]]
    skipped = {one: problem for one, problem in problems.items() if problem}
    if not usable:
        reasons = "".join(f" {one}: {problem}." for one, problem in skipped.items())
        raise FootnoteError(f"The server offers no tool that can be used, so it was not added.{reasons}")
    with _changing() as servers:
        _refuse_namesake(name, servers)
        servers.append(server := replace(server, tools=usable))
    return server, skipped


def remove_server(name: str) -> None:
    with _changing() as servers:
        servers.remove(find_server(name))


def find_server(name: str) -> Server:
    servers = {server.name.casefold(): server for server in list_servers()}
    if name.casefold() not in servers:
        known = ", ".join(server.name for server in servers.values())
        remedy = f"Choose from: {known}." if known else "Add one with `footnote tool add`."
        raise FootnoteError(f"There is no tool server named {name!r}. {remedy}")
    return servers[name.casefold()]


def set_allowed(full_name: str, is_allowed: bool) -> None:
    """Whether the tool, named as "server.tool", may be called without asking."""
    name, _, own = full_name.partition(".")
    with _changing() as servers:
        server = find_server(name)
        if own not in [tool.name for tool in server.tools]:
            known = ", ".join(f"{server.name}.{tool.name}" for tool in server.tools)
            raise FootnoteError(f"There is no tool named {full_name!r}. Choose from: {known}.")
        tools = [replace(tool, is_allowed=is_allowed) if tool.name == own else tool for tool in server.tools]
        servers[servers.index(server)] = replace(server, tools=tools)


def registered_tools() -> list[Tool]:
    return [tool for server in list_servers() for tool in _OnDemand(server).tools()]


def approver(ask: Callable[[ToolCall], Consent]) -> Approve:
    """Asks about each call of a registered tool, and remembers an "always"."""

    def approve(call: ToolCall) -> bool:
        if any(tool.name == call.tool and tool.is_allowed for tool in registered_tools()):
            return True
        if (consent := ask(call)) == "always":
            set_allowed(call.tool, True)
        return consent in ("once", "always")

    return approve


class _OnDemand:
    """A server that starts with its first call, and again after it has failed."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._connection: Connection | None = None

    def tools(self) -> Iterator[Tool]:
        for tool in self._server.tools:
            name, start = f"{self._server.name}.{tool.name}", partial(self._call, tool.name)
            yield Tool(
                name, tool.description, tool.schema, start, tool.is_allowed, self._server.timeout, self._stop
            )

    def _call(self, name: str, arguments: dict[str, Any]) -> Future[str]:
        if not (self._connection and self._connection.is_open):
            self._connection = _connect(self._server)
        return self._connection.call(name, arguments)

    def _stop(self) -> None:
        if self._connection:
            self._connection.close()


def _connect(server: Server) -> "Connection":
    from app.tools.connection import Connection
    from app.tools.pipes import Pipes

    beside = os.pathsep.join([str(Path(server.command[0]).parent), *os.get_exec_path()])
    environment = {"PATH": server.search_path or beside, **server.environment}
    return Connection(Pipes(server.command, server.folder, environment))


def _listed_by(server: Server) -> list[ServerTool]:
    connection = _connect(server)
    try:
        listed = await_result(connection.list_tools(), server.timeout)
    except ToolFailed as error:
        raise FootnoteError(
            f"The server {error}. Check that its command starts an MCP server on standard input and output."
        ) from error
    finally:
        connection.close()
    return [ServerTool(tool.name, tool.description or "", tool.input_schema) for tool in listed]


def _problem(tool: ServerTool) -> str:
    return (
        schema_problem(tool.schema) if _TOOL_NAME.fullmatch(tool.name) else "its name cannot be an action's"
    )


def _refuse_namesake(name: str, servers: Sequence[Server]) -> None:
    if name.casefold() in (server.name.casefold() for server in servers):
        raise FootnoteError(
            f"There is a server named {name} already. Choose another name, or `footnote tool remove {name}`."
        )


@contextmanager
def _changing() -> Iterator[list[Server]]:
    from filelock import FileLock

    with FileLock(home() / "tools.lock"):
        yield (servers := list_servers())
        stored = {"format_version": FORMAT_VERSION, "servers": [asdict(server) for server in servers]}
        write_atomically(home() / "tools.json", json.dumps(stored, indent=2) + "\n")
