"""Asks at the terminal before the agent calls a tool."""

import sys
from collections.abc import Callable

from app.cli.terminal import note
from app.tools import Approve, ToolCall
from app.tools.registered import Consent, approver

_REPLIES: dict[str, Consent] = {"y": "once", "yes": "once", "a": "always", "always": "always"}


def terminal_approver(read: Callable[[str], str | None]) -> Approve:
    """Only a person can agree. A pipe may hold any text, and --yes is for downloads and deletions."""

    def ask(call: ToolCall) -> Consent:
        if not sys.stdin.isatty():
            note(
                f"{call.tool} was not called, since there is no terminal to ask on. "
                f"`footnote tool allow {call.tool}` lets it run without asking."
            )
            return "no"
        note(f"The agent wants to call {call.tool} with {call.shown}")
        reply = read("Allow it? y: this once, a: always for this tool, Enter: no. ")
        return _REPLIES.get((reply or "").casefold(), "no")

    return approver(ask)
