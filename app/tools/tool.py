"""What a tool is, wherever it comes from."""

import json
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any, TypeVar

DEFAULT_TIMEOUT = 60.0  # seconds
LONGEST_DESCRIPTION = 200  # characters, of which the model reads no more
LIBRARY_PREFIX = "tool: "  # of a citation's library; no real library's name has a colon

_POLL_SECONDS = 0.05
_Value = TypeVar("_Value")


class ToolFailed(Exception):
    """A call brought no result. The message goes on from the tool's name: "took more than 60 s"."""


class NotCalled(ToolFailed):
    """The call never reached the tool, so it had no effect."""


@dataclass(frozen=True)
class Tool:
    name: str  # "origin.tool". The dot keeps it apart from the agent's own actions
    description: str
    schema: Mapping[str, Any]  # the JSON schema of its arguments
    start: Callable[[dict[str, Any]], Future[str]]  # begins a call, without waiting for it
    is_allowed: bool = False  # to be called without asking
    timeout: float = DEFAULT_TIMEOUT
    release: Callable[[], None] = lambda: None  # ends whatever its calls have left running


@dataclass(frozen=True)
class ToolCall:
    """A call that waits for the user's consent."""

    tool: str
    arguments: Mapping[str, Any]

    @property
    def shown(self) -> str:
        """All the arguments. Characters that could hide or reorder a part of them are escaped."""
        text = json.dumps(self.arguments, ensure_ascii=False)
        return "".join(one if one.isprintable() else json.dumps(one)[1:-1] for one in text)


Approve = Callable[[ToolCall], bool]


def is_tool_action(action: str) -> bool:
    return "." in action


def await_result(pending: Future[_Value], timeout: float, cancelled: Callable[[], bool] = bool) -> _Value:
    deadline = time.monotonic() + timeout
    while not wait([pending], _POLL_SECONDS).done:
        if cancelled():
            raise ToolFailed("was stopped before it answered")
        if time.monotonic() > deadline:
            raise ToolFailed(f"gave no answer in {timeout:g} s")
    return pending.result()
