"""Checks a text of several claims, one at a time, and sums the verdicts up."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from app.agent import methods
from app.agent.loop import Agent
from app.agent.runs import Citation, Result
from app.agent.task import Attempt, Task
from app.research.check.claims import LABELS
from app.research.results import without_marks
from app.research.terms import names
from knowledge_base.text import keywords, split_sentences

_VERDICTS = {
    LABELS["true"]: "Supported",
    LABELS["false"]: "Refuted",
    LABELS["unknown"]: "Not enough information",
}
_PRONOUN = re.compile(r"(?:He|She|It|They)\b|(?P<owner>His|Her|Its|Their)\b")


def check_claims(agent: Agent, text: str, make_task: Callable[[str, Attempt], Task]) -> methods.Solving:
    claims = claims_of(text)
    results = []
    for claim in claims:
        results.append((yield from methods.solve(agent, partial(make_task, claim))))
    return results[0] if len(claims) == 1 else _summed_up(claims, results)


def claims_of(text: str) -> list[str]:
    """Its sentences. One that opens with a pronoun gets the last subject's name, so that it stands alone."""
    claims, subject = [], ""
    for sentence in filter(keywords, split_sentences(text)):
        if not (pronoun := _PRONOUN.match(sentence)):
            subject = next(iter(names(sentence)), "")
        elif subject:
            sentence = subject + ("'s" if pronoun["owner"] else "") + sentence[pronoun.end() :]
        claims.append(sentence)
    return claims if len(claims) > 1 else [text]


def _summed_up(claims: Sequence[str], results: Sequence[Result]) -> Result:
    """One false claim makes the text false, and it is true only if all are."""
    citations: list[Citation] = list(dict.fromkeys(one for result in results for one in result.citations))
    lines = [
        f"- {_VERDICTS[result.answer or LABELS['unknown']]}: {without_marks(claim)} "
        + "".join(f"[{citations.index(one) + 1}]" for one in result.citations)
        for claim, result in zip(claims, results, strict=True)
    ]
    given = {result.answer for result in results}
    word = "false" if LABELS["false"] in given else "true" if given == {LABELS["true"]} else "unknown"
    return Result(
        "not_found" if word == "unknown" else "answered",
        LABELS[word],
        "\n".join(map(str.rstrip, lines)),
        tuple(citations),
        from_memory=any(result.from_memory for result in results),
        notes=tuple(dict.fromkeys(note for result in results for note in result.notes)),
        statements=tuple(
            replace(
                one, citations=tuple(citations.index(result.citations[at - 1]) + 1 for at in one.citations)
            )
            for result in results
            for one in result.statements
        ),
        checked=word != "unknown" and all(one.checked for one in results if one.answer == LABELS[word]),
    )
