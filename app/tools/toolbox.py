"""The tools of one run. Every call passes here: it is checked, agreed to, and never made twice."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from app.agent.runs import Request, Step
from app.errors import FootnoteError
from app.tools.schemas import checked_arguments
from app.tools.tool import Approve, NotCalled, Tool, ToolCall, ToolFailed, await_result, is_tool_action

NOT_CALLED = "Not called:"  # opens the observation of a call that had no effect

_EARLIER_CALLS = "earlier_calls"


class Toolbox:
    def __init__(self, tools: Sequence[Tool], approve: Approve, cancelled: Callable[[], bool] = bool) -> None:
        self.tools = {tool.name: tool for tool in tools}
        if len(self.tools) < len(tools):
            raise FootnoteError("Two tools have the same name. Rename one of the functions.")
        self._approve, self._cancelled = approve, cancelled

    def call(self, name: str, written: str) -> str:
        """What the tool returns. Raises ToolFailed."""
        tool = self.tools[name]
        arguments = checked_arguments(tool.schema, written)
        if not (tool.is_allowed or self._approve(ToolCall(name, arguments))) or self._cancelled():
            raise NotCalled("was not allowed by the user")
        pending = tool.start(arguments)
        try:
            return await_result(pending, tool.timeout, self._cancelled)
        except ToolFailed:
            if not pending.done():
                tool.release()
            raise

    def close(self) -> None:
        for tool in self.tools.values():
            tool.release()


def with_calls(request: Request, steps: Sequence[Step]) -> Request:
    """A branch's request carries its parent's calls, so that no branch of it makes them again either."""
    if not any(is_tool_action(step.action) for step in steps):
        return request
    listed = [[*call, observation] for call, observation in calls_made(request, steps).items()]
    return replace(request, options={**request.options, _EARLIER_CALLS: listed})


def has_calls(request: Request) -> bool:
    """Whether there may be calls to replay, even if their tools are gone."""
    return _EARLIER_CALLS in request.options


def calls_made(request: Request, steps: Iterable[Step]) -> dict[tuple[str, str], str]:
    """The observation of each call that reached its tool, in these steps or before the run branched."""
    calls = {(name, written): seen for name, written, seen in request.options.get(_EARLIER_CALLS, ())}
    for step in steps:
        if is_tool_action(step.action) and not step.observation.startswith(NOT_CALLED):
            calls.setdefault(call_key(step.action, step.argument), step.observation)
    return calls


def call_key(name: str, written: str) -> tuple[str, str]:
    """The same for all spellings of a call."""
    try:
        return name, json.dumps(json.loads(written), sort_keys=True, ensure_ascii=False)
    except (ValueError, RecursionError):
        return name, written
