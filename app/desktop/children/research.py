"""The model's process."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from app.agent.events import Event, Proposed
from app.agent.runs import Edit, Request, Run
from app.desktop.children.link import link
from app.desktop.children.reading import shelf_state
from app.tools import ToolCall
from app.tools.registered import Consent, approver, registered_tools
from models.errors import Cancelled

if TYPE_CHECKING:
    from app.researcher import Researcher

_shelf: object = None


@dataclass(frozen=True)
class Asking:
    """The agent waits for the user's reply."""

    question: str


def warm_up(request: Request) -> None:
    _relay(_ready().warm_up(request))


def run(request: Request) -> None:
    _relay(_ready().run(request))


def run_edited(edit: Edit) -> None:
    _relay(_ready().run_edited(edit))


def run_again(earlier: Run) -> None:
    _relay(_ready().run_again(earlier))


def resume(report: Run, plan: str) -> None:
    _relay(_ready().resume(report, plan))


def _relay(events: Iterator[Event]) -> None:
    for event in events:
        if isinstance(event, Proposed):
            link().ask(event)  # the window decides each time, so a run can be held at any step
        else:
            link().send(event)


def _ready() -> "Researcher":
    global _shelf
    if (now := shelf_state()) != _shelf:
        _researcher().forget_libraries()
        _shelf = now
    _researcher().tools = registered_tools()
    return _researcher()


@cache
def _researcher() -> "Researcher":
    from app.researcher import Researcher

    return Researcher(cancelled=lambda: link().cancelled(), ask_user=_ask_user, approve=approver(_consent))


def _consent(call: ToolCall) -> Consent:
    consent: Consent | None = link().ask(call)
    if consent is None:
        raise Cancelled
    return consent


def _ask_user(question: str) -> str:
    reply: str | None = link().ask(Asking(question))
    if reply is None:
        raise Cancelled
    return reply
