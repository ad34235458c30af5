"""The verdicts on a text's sentences as one result, for `check` and `review` alike."""

from collections.abc import Mapping, Sequence

from app.agent.runs import Citation, Result, Statement, Verdict
from app.research.results import without_marks


class Tally:
    def __init__(self, labels: Mapping[Verdict, str]) -> None:
        self.statements: list[Statement] = []
        self._labels = labels
        self._numbers: dict[Citation, int] = {}

    @property
    def claims(self) -> list[Statement]:
        return [one for one in self.statements if one.verdict != "no claim"]

    def add(self, sentence: str, verdict: Verdict, citations: Sequence[Citation] = ()) -> None:
        numbers = (self._numbers.setdefault(one, len(self._numbers) + 1) for one in citations)
        self.statements.append(Statement(sentence, tuple(numbers), verdict))

    def result(self) -> Result:
        """A line for each claim."""
        lines = (
            f"- {self._labels[one.verdict]}: {without_marks(one.text)} "
            + "".join(f"[{number}]" for number in one.citations)
            for one in self.claims
        )
        explanation = "\n".join(map(str.rstrip, lines))
        return Result("answered", None, explanation, tuple(self._numbers), statements=tuple(self.statements))
