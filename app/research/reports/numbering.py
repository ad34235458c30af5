"""Numbers the citations of a report's many replies, in the order in which its text comes to them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from app.agent.runs import Citation, Result, Statement
from app.export.reply_layout import MARK


@dataclass
class Numbering:
    numbers: dict[Citation, int] = field(default_factory=dict)
    statements: list[Statement] = field(default_factory=list)  # those that the text has come to

    def marks(self, citations: Iterable[Citation]) -> str:
        return "".join(f"[{number}]" for number in self._numbers_of(citations))

    def cited(self, statement: Statement, reply: Result) -> str:
        """One statement of the reply, with its marks."""
        citations = [reply.citations[at - 1] for at in statement.citations]
        self.statements.append(Statement(statement.text, self._numbers_of(citations), statement.verdict))
        return f"{statement.text} {self.marks(citations)}".rstrip()

    def each_cited(self, reply: Result) -> list[str]:
        return [self.cited(statement, reply) for statement in reply.statements if statement.citations]

    def renumbered(self, reply: Result) -> str:
        """The whole reply, in its own layout."""
        self.each_cited(reply)
        return MARK.sub(lambda mark: self.marks([reply.citations[int(mark[1]) - 1]]), reply.explanation)

    def _numbers_of(self, citations: Iterable[Citation]) -> tuple[int, ...]:
        return tuple(sorted({self.numbers.setdefault(one, len(self.numbers) + 1) for one in citations}))
