"""A typed Python function as a tool."""

import inspect
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, cast

from app.errors import FootnoteError
from app.tools.schemas import schema_problem
from app.tools.tool import DEFAULT_TIMEOUT, Tool, ToolFailed


def function_tool(
    function: Callable[..., Any], *, is_allowed: bool = True, timeout: float = DEFAULT_TIMEOUT
) -> Tool:
    """The annotations give the arguments' schema, and the docstring tells the model what the tool is for."""
    from pydantic import PydanticUserError, TypeAdapter

    name = getattr(function, "__name__", "")
    if not (name.isidentifier() and (inspect.isfunction(function) or inspect.ismethod(function))):
        raise FootnoteError(f"{function!r} cannot be a tool. Give a function that is written with def.")
    try:
        caller: TypeAdapter[Any] = TypeAdapter(cast(Any, function))
        schema = caller.json_schema()
        problem = schema_problem(schema)
    except PydanticUserError:
        problem = "one of its parameters has a type that JSON cannot express"
    if problem:
        raise FootnoteError(f"{name} cannot be a tool: {problem}. Use named parameters of plain types.")

    def start(arguments: dict[str, Any]) -> Future[str]:
        pending: Future[str] = Future()
        # A thread cannot be killed, so one that hangs is left behind, and must not hold up the exit.
        threading.Thread(target=_run, args=(caller.validate_python, arguments, pending), daemon=True).start()
        return pending

    return Tool(f"python.{name}", inspect.getdoc(function) or "", schema, start, is_allowed, timeout)


def _run(call: Callable[[dict[str, Any]], Any], arguments: dict[str, Any], pending: Future[str]) -> None:
    import asyncio

    from pydantic_core import to_json

    try:
        value = call(arguments)
        value = asyncio.run(value) if inspect.iscoroutine(value) else value
        text = "" if value is None else value
        pending.set_result(text if isinstance(text, str) else to_json(text, fallback=str).decode())
    except BaseException as error:  # sys.exit() too
        pending.set_exception(ToolFailed(f"failed with {type(error).__name__}: {error}"))
