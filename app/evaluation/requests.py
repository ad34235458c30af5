"""Everyday requests, graded by the facts that a reply must hold and those that it must not."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from app.agent.runs import Request, Run
from app.errors import FootnoteError
from app.evaluation.datasets import Row, read_items
from app.evaluation.items import Item, Marks
from app.evaluation.scoring import NOT_FOUND
from app.research.results import without_marks

GRADES = ("right", "partly", "wrong", "missed")

# Here a headline must hold every expected fact, or it passes a part off as the whole.
_KINDS_WITH_PARTS = ("list", "two")


@dataclass(frozen=True)
class Expectation:
    facts: Sequence[re.Pattern[str]]  # none: the library has no answer
    forbidden: Sequence[re.Pattern[str]] = ()
    headline: Sequence[re.Pattern[str]] = ()  # what a headline must hold, if there is one
    most_words: int = 0
    has_parts: bool = False

    def held(self, run: Run) -> list[re.Pattern[str]]:
        return [fact for fact in self.facts if run.result.outcome == "answered" and fact.search(_reply(run))]

    def is_held_by(self, text: str) -> bool:
        return all(fact.search(text) for fact in self.facts)

    def grade(self, run: Run) -> str:
        result = run.result
        if result.outcome != "answered":
            return "right" if result.outcome == "not_found" and not self.facts else "missed"
        headline, reply, held = result.answer or "", _reply(run), self.held(run)
        misleads = headline and not all(wanted.search(headline) for wanted in self.headline)
        if not held or misleads or any(pattern.search(reply) for pattern in self.forbidden):
            return "wrong"
        shortcomings = (
            len(held) < len(self.facts),
            0 < self.most_words < len(reply.split()),
            not result.citations,
            self.has_parts and headline and not all(fact.search(headline) for fact in self.facts),
        )
        return "partly" if any(shortcomings) else "right"


def _reply(run: Run) -> str:
    return without_marks(f"{run.result.answer or ''} {run.result.explanation}").strip()


def load_requests(path: Path, kinds: Sequence[str] = ()) -> list[Item]:
    return read_items(path, ("request", "expect"), "kind", kinds, _item)


def _item(row: Row, id: str) -> Item:
    kind, headline = str(row.get("kind") or ""), row.get("short")
    expectation = Expectation(
        _patterns(row["expect"]),
        _patterns(row.get("reject") or []),
        _patterns([headline] if headline else []),
        _most_words(row.get("max_words") or 0),
        kind in _KINDS_WITH_PARTS,
    )
    library, document = ((str(row[key]),) if row.get(key) else () for key in ("library", "document"))
    request = Request(str(row["request"]), libraries=library, documents=document)
    earlier = row.get("earlier") or []
    return Item(
        id,
        kind,
        request,
        partial(_mark, expectation),
        tuple([earlier] if isinstance(earlier, str) else earlier),
        expectation.is_held_by if expectation.facts else None,
    )


def _most_words(given: Any) -> int:
    try:
        return int(given)
    except (ValueError, TypeError):
        raise FootnoteError(f"max_words cannot be {given!r}. Give a whole number in that entry.") from None


def _patterns(given: object) -> list[re.Pattern[str]]:
    """A list holds regular expressions. A spreadsheet's cell holds plain phrases, parted by semicolons."""
    if not isinstance(given, list):
        phrases = (phrase.strip() for phrase in str(given).split(";"))
        given = [re.escape(phrase) for phrase in phrases if phrase and phrase.casefold() != NOT_FOUND]
    try:
        return [re.compile(str(pattern), re.IGNORECASE | re.DOTALL) for pattern in given]
    except re.error as error:
        raise FootnoteError(
            f"{error.pattern!r} is no regular expression ({error.msg}). Mend that entry."
        ) from error


def _mark(expectation: Expectation, run: Run) -> Marks:
    grade = expectation.grade(run)
    scores = {name: float(name == grade) for name in GRADES}
    if expectation.facts:
        scores["facts"] = len(expectation.held(run)) / len(expectation.facts)
    return Marks(scores, "" if grade == "right" else grade)
