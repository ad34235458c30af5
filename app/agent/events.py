"""What a run reports as it goes, to the terminal, the window and the history alike."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import TypeVar

from app.agent.runs import Run
from grammars.syntax import Move


@dataclass(frozen=True)
class Status:
    """A wait that needs explaining."""

    text: str


@dataclass(frozen=True)
class Started:
    run: Run


@dataclass(frozen=True)
class Writing:
    """The coming step, as far as the model has written it."""

    thought: str
    action: str
    reply: str = ""  # not yet checked


@dataclass(frozen=True)
class Proposed:
    """The action is carried out only when the next event is asked for, so a listener can pause here."""

    move: Move


@dataclass(frozen=True)
class Observed:
    """The run has gained a step. Steps kept from an edited run are reported too."""

    run: Run


@dataclass(frozen=True)
class Advanced:
    """A report has a new plan, or more text. Its result holds what is written so far, as "stopped"."""

    run: Run


@dataclass(frozen=True)
class Finished:
    run: Run


Event = Status | Started | Writing | Proposed | Observed | Advanced | Finished

_Value = TypeVar("_Value")


def finish(events: Generator[object, None, _Value]) -> _Value:
    """What the generator returns, where nobody watches its events."""
    while True:
        try:
            next(events)
        except StopIteration as end:
            value: _Value = end.value
            return value
