"""What the work on a report yields, and how its citations are numbered."""

import re
from collections.abc import Callable, Generator, Hashable, Iterable
from dataclasses import dataclass, field

from app.agent.events import Event
from app.agent.runs import Citation, Result
from app.research.reports.chronology import Moment

_MARK = re.compile(r"\[(\d+)\]")


@dataclass(frozen=True)
class Note:
    """A checked statement."""

    text: str
    citations: tuple[Citation, ...]
    when: Moment | None = None  # in a timeline


@dataclass(frozen=True)
class Yield:
    notes: tuple[Note, ...] = ()
    reply: Result | None = None  # to a question
    unconfirmed: tuple[str, ...] = ()
    is_checked: bool = True


@dataclass(frozen=True)
class Job:
    """A piece of work that is done once, whichever parts and versions of the plan want it."""

    key: Hashable
    cost: int  # about the bytes of text that take as long to read
    do: Callable[[], Generator[Event, None, Yield]]
    title: str = ""  # of the document that it reads a piece of
    is_skimming: bool = False  # it reads only the sentences that hold a date


@dataclass
class Numbering:
    numbers: dict[Citation, int] = field(default_factory=dict)

    def marks(self, citations: Iterable[Citation]) -> str:
        own = {self.numbers.setdefault(one, len(self.numbers) + 1) for one in citations}
        return "".join(f"[{number}]" for number in sorted(own))

    def cited(self, note: Note) -> str:
        return f"{note.text} {self.marks(note.citations)}"

    def renumbered(self, reply: Result) -> str:
        return _MARK.sub(lambda mark: self.marks(reply.citations[int(mark[1]) - 1 :][:1]), reply.explanation)


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> list[str]:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(' '.join(cell.replace('|', '¦').split()) for cell in cells)} |"

    header = list(header)
    return [line(header), "|---" * len(header) + "|", *map(line, rows)]
