"""Questions in which people describe their own situation. A reply may settle one, or show the rule."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from app.agent.runs import Citation, Request, Run
from app.evaluation.datasets import Row, read_items
from app.evaluation.items import Item, Marks
from app.evaluation.requests import GRADES
from app.evaluation.scoring import NOT_FOUND
from knowledge_base.text import keywords

_SHARE_OF_THE_ANSWER = 0.7  # of its words, which a reply must hold


def load_cases(path: Path, types: Sequence[str] = ()) -> list[Item]:
    return read_items(path, ("question", "answer"), "type", types, _item)


def _item(row: Row, id: str) -> Item:
    given = row.get("evidence") or []
    rule = [given] if isinstance(given, str) else list(given)
    mark = partial(_mark, str(row["answer"]).casefold(), rule)
    holds = partial(_holds_a_line, rule) if rule else None
    return Item(id, str(row.get("type") or ""), Request(str(row["question"])), mark, holds_the_answer=holds)


def _mark(answer: str, rule: Sequence[str], run: Run) -> Marks:
    grade = _grade(answer, rule, run)
    is_helpful = grade in ("right", "partly") or (grade == "missed" and _quotes(run.result.closest, rule))
    scores = {name: float(name == grade) for name in GRADES} | {"right_or_rule": float(is_helpful)}
    return Marks(scores, "" if grade == "right" else grade)


def _grade(answer: str, rule: Sequence[str], run: Run) -> str:
    """A reply that takes no side is partly right if it quotes the rule, and else wrong."""
    result = run.result
    if answer == NOT_FOUND:
        return "right" if result.outcome == "not_found" else "wrong"
    if result.outcome != "answered":
        return "missed"
    reply = f"{result.answer or ''} {result.explanation}".strip().casefold()
    if answer in ("yes", "no") and (side := re.match(r"(yes|no)\b", reply)):
        return "right" if side[1] == answer else "wrong"
    wanted = _words(answer)
    if answer not in ("yes", "no") and len(wanted & _words(reply)) >= _SHARE_OF_THE_ANSWER * len(wanted):
        return "right"
    return "partly" if _quotes(result.citations, rule) else "wrong"


def _quotes(citations: Sequence[Citation], rule: Sequence[str]) -> bool:
    return _holds_a_line(rule, " ".join(citation.quote for citation in citations))


def _holds_a_line(rule: Sequence[str], text: str) -> bool:
    return any(_words(line) <= _words(text) for line in rule)


def _words(text: str) -> set[str]:
    return set(keywords(text.replace(",", "")))
