"""The kinds of task that a request can name."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from app.agent.events import Event
from app.agent.loop import Agent
from app.agent.methods import METHODS
from app.agent.runs import Request, Result
from app.errors import FootnoteError
from app.tools.toolbox import Toolbox

if TYPE_CHECKING:
    from collections.abc import Generator

    from knowledge_base.collection import Collection
    from knowledge_base.neural.entailment import Entailment


@dataclass(frozen=True)
class Resources:
    """What a task may use."""

    collection: Callable[[], "Collection"]  # opens the request's libraries, once
    ask_user: Callable[[str], str]
    max_steps: int  # the user's setting, for questions and claims
    # The checker, or on True the one for other languages than English. None where it is not installed.
    entailment: Callable[[bool], "Entailment | None"] = lambda is_multilingual: None
    toolbox: Toolbox = field(default_factory=lambda: Toolbox((), lambda call: False))


class TaskModule(Protocol):
    def solve_request(self, agent: Agent, resources: Resources) -> "Generator[Event, None, Result]": ...


@dataclass(frozen=True)
class Kind:
    module: str  # has the function `solve_request`
    methods: tuple[str, ...]


_RESEARCH_METHODS = tuple(name for name in METHODS if name != "react-im")

KINDS = {
    "question": Kind("app.research.conversation", _RESEARCH_METHODS),
    "claim": Kind("app.research.conversation", tuple(m for m in _RESEARCH_METHODS if m != "tot")),
    "report": Kind("app.research.reports.writing", ("react",)),
    "summary": Kind("app.research.reports.writing", ("react",)),
    "review": Kind("app.research.review.reviewing", ("react",)),
    "alfworld": Kind("app.games.alfworld.task", ("react", "act", "reflexion", "react-im")),
    "webshop": Kind("app.games.webshop.task", ("react", "act", "reflexion")),
}

MAX_TEXT_LENGTH = 1500


def check_request(request: Request) -> None:
    """Refuse a request that cannot run, before a model is loaded for it."""
    if request.task not in KINDS:
        raise FootnoteError(f"There is no task named {request.task}. Choose one of: {', '.join(KINDS)}.")
    if request.method not in (methods := KINDS[request.task].methods):
        raise FootnoteError(
            f"The method {request.method} does not apply here. Choose one of: {', '.join(methods)}."
        )
    if not any(character.isalnum() for character in request.text):
        raise FootnoteError(f"The {request.task} is empty. Type it in words, and try again.")
    if len(request.text) > MAX_TEXT_LENGTH:
        raise FootnoteError(
            f"The {request.task} has {len(request.text):,} characters, and the limit is {MAX_TEXT_LENGTH:,}. "
            "Shorten it, or add the long text as a library and ask about it."
        )


def task_module(request: Request) -> TaskModule:
    return importlib.import_module(KINDS[request.task].module)
