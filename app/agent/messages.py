"""A plain conversation with the model, in which it gets one small question at a time."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import Protocol

from grammars.actions import Form


@dataclass(frozen=True)
class Briefing:
    """The fixed opening. Its cache state is saved on disk, so it must hold no user's text."""

    instructions: str
    examples: tuple[tuple[str, str], ...] = ()  # each a message and its reply
    handicaps: tuple[tuple[str, float], ...] = ()  # log-odds taken from words that a model writes too readily


@dataclass(frozen=True)
class Messages:
    purpose: str  # names the question, for whoever watches or scripts the model
    briefing: Briefing
    turns: tuple[str, ...]  # the user's and the model's by turns; the user has the first and the last

    def then(self, reply: str, purpose: str, message: str) -> "Messages":
        return replace(self, purpose=purpose, turns=(*self.turns, reply, message))


class Model(Protocol):
    """A language model, or a script in tests."""

    @property
    def context_size(self) -> int: ...

    def count(self, text: str) -> int:
        """Its length in this model's tokens."""

    def lean(self, messages: Messages) -> float:
        """The log-odds that the reply opens with Yes rather than No."""

    def write(
        self, messages: Messages, form: Form, budget: int, barred: tuple[str, ...] = ()
    ) -> Generator[str, None, str]:
        """A reply of this form, in at most `budget` tokens, that opens with no `barred` word.

        Yields the text as it grows.
        """
