"""Sets a claim against the sentences that were read, by the same verdict that a reply's statements get."""

from collections.abc import Sequence
from dataclasses import replace

from app.agent.runs import Result, Statement
from app.research.check.names import missing_names
from app.research.check.support import Checker, premise
from app.research.check.verdict import PROVES_FROM, Finding, Support, verdict_on
from app.research.citing import Citer, covering
from app.research.excerpts import Excerpt
from app.research.results import NO_CHECKER_FOR_A_CLAIM, answered, without_marks
from app.research.sentences import Sentence
from app.research.shelf import Shelf
from app.research.statements import Draft
from app.research.terms import names, stems

# Small models tell plain words apart far better than they do the labels.
LABELS = {"true": "SUPPORTS", "false": "REFUTES", "unknown": "NOT ENOUGH INFO"}
WORDS = {"supported": "true", "contradicted": "false", "unsupported": "unknown"}

_TRIED = 2


def weigh_claim(
    claim: str, best_first: Sequence[Sentence], shelf: Shelf, checker: Checker, later: Sequence[Excerpt] = ()
) -> Finding:
    """Only the best few sentences get a say: the further off one is, the likelier a false contradiction.

    The `later` excerpts are heard first, since they may have changed what the others say.
    """

    def finding(sources: Sequence[Sentence]) -> Finding:
        support = checker.measure(claim, shelf, sources)
        return Finding(Draft(claim), verdict_on(support, PROVES_FROM), support)

    def is_on_it(one: Finding) -> bool:
        return is_near(claim, premise(one.support.sources))

    latest_first = sorted(later, key=lambda excerpt: str(excerpt.first.written), reverse=True)
    changes = (
        covering(claim, [s for s in one.sentences if s not in shelf.planted])[:1] for one in latest_first
    )
    if settled := next(
        (
            one
            for one in map(finding, filter(None, changes))
            if one.verdict != "unsupported" and is_on_it(one)
        ),
        None,
    ):
        return settled
    alone = [finding([one]) for one in best_first[:_TRIED]]
    together = [finding(cover)] if len(cover := covering(claim, best_first)[:3]) > 1 else []
    if proof := next((one for one in (*alone, *together) if one.verdict == "supported"), None):
        return proof
    denials = [one for one in alone if one.verdict == "contradicted"]
    if best_first and shelf.is_document(best_first[0].library):
        # Notes are terse: one sentence names the matter, and the next says what became of it.
        line = [
            one
            for one in best_first
            if (one.article, one.line) == (best_first[0].article, best_first[0].line)
        ]
        denials = [
            one for one in (*denials, finding(line)) if one.verdict == "contradicted" and is_on_it(one)
        ]
    return (
        denials[0]
        if denials
        else Finding(Draft(claim), "unsupported", alone[0].support if alone else Support())
    )


def is_near(claim: str, text: str) -> bool:
    """Whether the text has half its words and one of its names. Unrelated text seems to deny anything."""
    is_on_another = bool(missing := missing_names(claim, text)) and len(missing) == len(names(claim))
    return not is_on_another and 2 * len(stems(claim) & stems(text)) >= len(stems(claim))


def claim_result(finding: Finding, shelf: Shelf) -> Result:
    """The label, above the sentences that decide it."""
    claim, sources = finding.draft.text, finding.support.sources
    if finding.verdict == "unsupported":
        notes = (NO_CHECKER_FOR_A_CLAIM,) if sources and finding.support.chances is None else ()
        return Result("not_found", LABELS["unknown"], notes=notes, statements=(Statement(claim),))
    quotes = [Citer.quotation(Draft(without_marks(one.shown)), one) for one in sources]
    result = answered(shelf, LABELS["true" if finding.verdict == "supported" else "false"], quotes)
    numbers = tuple(range(1, len(result.citations) + 1))
    return replace(result, statements=(Statement(claim, numbers, finding.verdict),))
