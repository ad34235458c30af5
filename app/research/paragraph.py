"""Checks a text of several claims, each by a run of the chosen method, and gives one label for all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from app.agent import methods
from app.agent.loop import Agent
from app.agent.runs import Result, Verdict
from app.agent.task import Attempt, Task
from app.research.check.claims import LABELS
from app.research.review.claims import Claim, claims_of, standing_alone
from app.research.review.summing_up import Tally
from knowledge_base.text import keywords

_VERDICTS: Mapping[str | None, Verdict] = {LABELS["true"]: "supported", LABELS["false"]: "contradicted"}
_IN_WORDS: Mapping[Verdict, str] = {
    "supported": "Supported",
    "contradicted": "Refuted",
    "unsupported": "Not enough information",
}


def check_claims(agent: Agent, text: str, make_task: Callable[[str, Attempt], Task]) -> methods.Solving:
    claims = [claim for claim in claims_of(text) if keywords(claim.text)]
    if len(claims) < 2:
        return (yield from methods.solve(agent, partial(make_task, text)))
    results = []
    for claim in claims:
        wording = standing_alone(claim, agent.policy.model)
        results.append((yield from methods.solve(agent, partial(make_task, wording))))
    return _summed_up(claims, results)


def _summed_up(claims: Sequence[Claim], results: Sequence[Result]) -> Result:
    """One false claim makes the text false, and it is true only if all are."""
    tally = Tally(_IN_WORDS)
    for claim, result in zip(claims, results, strict=True):
        tally.add(claim.text, _VERDICTS.get(result.answer, "unsupported"), result.citations)
    given = {result.answer for result in results}
    word = "false" if LABELS["false"] in given else "true" if given == {LABELS["true"]} else "unknown"
    return replace(
        tally.result(),
        outcome="not_found" if word == "unknown" else "answered",
        answer=LABELS[word],
        from_memory=any(result.from_memory for result in results),
        notes=tuple(dict.fromkeys(note for result in results for note in result.notes)),
        # A label that a model gave without the check is no verdict on a statement.
        statements=tuple(one for one, own in zip(tally.statements, results, strict=True) if own.statements),
        checked=word != "unknown" and all(one.checked for one in results if one.answer == LABELS[word]),
    )
