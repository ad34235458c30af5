"""A stored table as the agent sees it: each row with the sentences by which it is shown and cited."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from app.research.sentences import Sentence
from knowledge_base.tables import model


@dataclass(frozen=True, slots=True)
class Row:
    sentences: tuple[Sentence, ...]  # several where it is long, and none where it is kept from the model


@dataclass(frozen=True, eq=False)
class Table:
    cells: model.Table
    number: int  # its place among the document's tables, from 0
    by_line: dict[int, list[Sentence]]  # the document's sentences

    @cached_property
    def rows(self) -> list[Row]:
        """Without its totals, which would count twice."""
        return list(map(self.row, self.cells.rows))

    @cached_property
    def first(self) -> Sentence:
        return next(one for line in self.cells.lines for one in self.by_line.get(line, ()))

    def row(self, number: int) -> Row:
        return Row(tuple(self.by_line.get(self.cells.lines[number], ())))

    def holds(self, sentence: Sentence) -> bool:
        return sentence.line in self._lines and sentence in self.by_line.get(sentence.line, ())

    @cached_property
    def _lines(self) -> dict[int, int]:
        return {line: row for row, line in enumerate(self.cells.lines)}


def tables_of(stored: Sequence[model.Table], sentences: Sequence[Sentence]) -> list[Table]:
    by_line: dict[int, list[Sentence]] = {}
    for sentence in sentences if stored else ():
        by_line.setdefault(sentence.line, []).append(sentence)
    return [Table(cells, number, by_line) for number, cells in enumerate(stored) if len(cells.rows) > 1]
