"""Sets a claim against the sentences that were read, by the same verdict that a reply's statements get."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from app.agent.runs import Result, Statement
from app.research.check.names import missing_names
from app.research.check.support import Checker, premise
from app.research.check.verdict import PROVES_FROM, Finding, Support, verdict_on
from app.research.citing import Citer, covering, lead_in_of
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
_EXCERPTS_TRIED, _MOST_QUOTES = 3, 3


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


def prove_claim(
    claim: str, best_first: Sequence[Excerpt], shelf: Shelf, checker: Checker, words: str
) -> Finding:
    """By the fewest sentences that imply it. The claim's `words` in the excerpts' language pick them."""
    for sources in dict.fromkeys(_groups(words, best_first[:_EXCERPTS_TRIED])):
        if checker.exact(claim, shelf, sources).is_exact:
            support = checker.measure(claim, shelf, sources)
            if (verdict := verdict_on(support, PROVES_FROM)) == "supported":
                return Finding(Draft(claim), verdict, support)
    return Finding(Draft(claim), "unsupported")


def deny_claim(
    claim: str, best_first: Sequence[Excerpt], shelf: Shelf, checker: Checker, words: str
) -> Finding:
    """By sentences on the same matter. Where there are none, the finding holds the nearest."""
    nearest = None
    for sources in dict.fromkeys(_groups(words, best_first[:_TRIED], may_join=False)):
        is_on_it = is_near(words, premise(sources))
        if is_on_it or not nearest:
            support = checker.measure(claim, shelf, sources)
            if is_on_it and (verdict := verdict_on(support, PROVES_FROM)) == "contradicted":
                return Finding(Draft(claim), verdict, support)
            nearest = nearest or support
    return Finding(Draft(claim), "unsupported", nearest or Support())


def _groups(words: str, excerpts: Sequence[Excerpt], may_join: bool = True) -> Iterator[tuple[Sentence, ...]]:
    """Each excerpt's best sentence, then its best few, and at last the best few of all."""
    covers = [(covering(words, one.sentences)[:_MOST_QUOTES] or [one.first], one) for one in excerpts]
    for count in (1, _MOST_QUOTES):
        for cover, excerpt in covers:
            lead_ins = filter(None, (lead_in_of(one, excerpt) for one in cover[:count]))
            yield tuple(dict.fromkeys([*lead_ins, *cover[:count]]))
    if may_join and (cover := covering(words, [s for one in excerpts for s in one.sentences])):
        yield tuple(cover[:_MOST_QUOTES])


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
