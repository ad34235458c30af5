"""Scores search alone: does the question, as the query, find all of its supporting articles?"""

import html
import random
import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from app.errors import FootnoteError
from app.evaluation.datasets import pairs, read_rows
from app.system.progress import Progress, Report, ignore

if TYPE_CHECKING:
    from knowledge_base.collection import Collection

TOP = 5


@dataclass(frozen=True)
class Question:
    text: str
    titles: frozenset[str]
    answer: str = ""
    level: str = ""


@dataclass(frozen=True)
class RetrievalScores:
    """Percentages, of what the top five hold."""

    count: int
    success: float  # every supporting article
    recall: float  # of all supporting articles
    answer_found: float  # a passage with the answer, word for word
    median_seconds: float


def load_questions(path: Path, limit: int | None = None, seed: int | None = None) -> list[Question]:
    """In HotpotQA's layout. The first ones are taken, or with a seed a random sample."""
    questions = []
    for where, row in read_rows(path, ("question", "supporting_facts")):
        try:
            questions.append(_question(row))
        except (ValueError, LookupError, TypeError) as error:
            raise FootnoteError(
                f"{path.name}, {where}, has no usable `supporting_facts`. "
                "Give pairs of a title and a sentence's number."
            ) from error
    if seed is not None:
        random.Random(seed).shuffle(questions)
    return questions[:limit]


def score_retrieval(
    collection: "Collection", questions: Sequence[Question], report: Report = ignore
) -> RetrievalScores:
    shares, answers, seconds = [], [], []
    for done, question in enumerate(questions, 1):
        began = time.perf_counter()
        hits = collection.search(question.text, TOP)
        seconds.append(time.perf_counter() - began)
        shares.append(
            len(question.titles & {html.unescape(hit.title) for hit in hits}) / len(question.titles)
        )
        answers.append(bool(question.answer) and any(question.answer in hit.text for hit in hits))
        report(Progress("Searching", done, len(questions), "questions"))
    return RetrievalScores(
        count=len(questions),
        success=_percent([share == 1 for share in shares]),
        recall=_percent(shares),
        answer_found=_percent(answers),
        median_seconds=round(statistics.median(seconds), 3),
    )


def _question(row: dict[str, Any]) -> Question:
    # HotpotQA escapes some titles, as in "AT&amp;T".
    titles = frozenset(
        html.unescape(title) for title, _ in pairs(row["supporting_facts"], "title", "sent_id")
    )
    if not titles:
        raise ValueError("no supporting facts")
    return Question(str(row["question"]), titles, str(row.get("answer") or ""), str(row.get("level") or ""))


def _percent(values: Sequence[float]) -> float:
    return round(100 * statistics.fmean(values), 1)
