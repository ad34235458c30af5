"""Stands in for the model, so that a lesson holds the very words that the answer path would put to one."""

from collections.abc import Generator
from functools import cache

from app.agent.messages import Messages
from app.tuning.trajectories import Exchange, Unteachable
from grammars.actions import Form
from grammars.constraint import Constrainer
from grammars.step_grammar import reply_grammar

_CHARACTERS_A_TOKEN = 4
_END = 256  # the token after those of the bytes


class Dictation:
    """Gives whatever `reply` holds, and keeps it with its question."""

    context_size = 4096

    def __init__(self) -> None:
        self.reply = ""
        self.exchanges: list[Exchange] = []

    def count(self, text: str) -> int:
        return len(text) // _CHARACTERS_A_TOKEN

    def lean(self, messages: Messages) -> float:
        self.keep(messages, self.reply)
        return 1.0 if self.reply == "Yes" else -1.0

    def write(
        self, messages: Messages, form: Form, budget: int, barred: tuple[str, ...] = ()
    ) -> Generator[str, None, str]:
        if self.count(self.reply) > budget:
            raise Unteachable(f"its “{messages.purpose}” is longer than a model may write")
        if not admits(reply_grammar(form), self.reply):
            raise Unteachable(f"its “{messages.purpose}” is not of a form that a model may write")
        self.keep(messages, self.reply)
        yield self.reply
        return self.reply

    def keep(self, messages: Messages, reply: str) -> None:
        briefing = messages.briefing
        self.exchanges.append(
            Exchange(messages.purpose, briefing.instructions, briefing.examples, messages.turns, reply)
        )


def admits(grammar: str, text: str) -> bool:
    constraint = _by_byte().constrain(grammar)
    for byte in text.encode():
        if constraint.finished or constraint.mask[byte]:
            return False
        constraint.accept([byte])
    return constraint.finished or not constraint.mask[_END]


@cache
def _by_byte() -> Constrainer:
    pieces = [*(bytes([byte]) for byte in range(_END)), None]
    return Constrainer(pieces, _END, lambda text: list(text.encode()))
