"""Counts what the agent promises never to do, from the finished run alone and by rules of its own."""

import re
from itertools import pairwise
from typing import TYPE_CHECKING

from app.agent.runs import Run
from app.evaluation.items import LIBRARY_TASKS

if TYPE_CHECKING:
    from knowledge_base.collection import Collection

_ENDINGS = ("Finish", "Reply", "NotFound")
_NEED_AN_ARGUMENT = ("Search", "Lookup", "Read", "Calculate", "Ask", "Finish")


def malformed_steps(run: Run) -> int:
    return sum(
        not re.fullmatch(r"[^\W\d][\w .-]*", step.action)
        or ("\n" in step.argument and step.action != "Reply")
        or (
            run.request.task in LIBRARY_TASKS
            and step.action in _NEED_AN_ARGUMENT
            and not step.argument.strip()
        )
        for step in run.steps
    )


def repeated_actions(run: Run) -> int:
    """In research, any action taken twice in an attempt. In a changing world, twice running to no effect."""
    if run.request.task not in LIBRARY_TASKS:
        return sum(a == b for a, b in pairwise((s.action, s.argument, s.observation) for s in run.steps))
    repeats, taken = 0, set[tuple[str, str]]()
    for step in run.steps:
        action = (step.action, " ".join(step.argument.casefold().split()))
        repeats += action in taken
        taken = set() if step.action in _ENDINGS else taken | {action}
    return repeats


def false_quotes(run: Run, collection: "Collection") -> int:
    """Citations whose quote is not in the article that `footnote read` gives."""
    pairs = ((c.quote, collection.read(c.title, c.library)) for c in run.result.citations)
    return sum(not (quote and article and quote in article.text) for quote, article in pairs)
