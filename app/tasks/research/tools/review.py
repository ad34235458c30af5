"""Checks a whole reply: each statement against its quotes, and the headline and the subject against the request."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.agent.runs import Result
from app.tasks.research.tools.checking import ANSWERS_FROM, Checker, Finding, premise
from app.tasks.research.tools.draft import Statement
from app.tasks.research.tools.exact import missing_names, missing_quantities, without_denials
from app.tasks.research.tools.language import is_foreign
from app.tasks.research.tools.results import answered
from app.tasks.research.tools.rivals import rival_of
from app.tasks.research.tools.selection import Sentence
from app.tasks.research.tools.shelf import Shelf
from app.tasks.research.tools.terms import plain_title, stems
from knowledge_base.text import fold, split_sentences

Drafted = Sequence[tuple[Statement, Sequence[Sentence]]]

_LONG_QUESTION = 7  # content words
_RESTATED = 0.75

NO_CHECKER = (
    "Unchecked: the quotes are real, but without the checker nothing tested that the reply follows from them. "
    "Get it on the Models page, or with `footnote model get`."
)
_NOT_ENGLISH = "Unchecked: the quotes are real, but the checker reads English only, so only the reply's numbers were tested."


@dataclass(frozen=True)
class Review:
    result: Result | None  # what can be shown, if anything
    objection: str = ""  # for the model, where another try is worth its time
    unconfirmed: tuple[str, ...] = ()
    needs_more: bool = True  # rewording would not meet the objection


def review(request: str, headline: str, drafted: Drafted, sources: Shelf, checker: Checker) -> Review:
    if not drafted:  # a bare answer stands for the statement that it makes with its question
        drafted = [(Statement(as_statement(request, headline), (), 0), ())]
    findings = {
        statement: _judge(statement.text, cited, request, sources, checker) for statement, cited in drafted
    }
    kept = {statement: finding for statement, finding in findings.items() if not finding.fault}
    failed = {statement.text: finding.fault for statement, finding in findings.items() if finding.fault}
    cited = list(dict.fromkeys(source for finding in kept.values() for source in finding.sources))
    objection = next((f"Not confirmed: “{text}” ({fault})." for text, fault in failed.items()), "")
    if not kept or (headline and _rests_on(headline, list(failed), [one.text for one in kept])):
        if against := checker.contradiction(next(iter(failed)), sources.shown):
            said = f"{against.shown} [{sources.shown.index(against) + 1}]"
            return Review(None, f"{objection} Correct it, as the document says: {said}", tuple(failed), False)
        return Review(None, objection, tuple(failed))
    is_judged = all(finding.is_judged for finding in kept.values())
    # A headline is the whole answer, so one that leaves a question open goes, and the statements stand.
    questions = [part for part in split_sentences(request) if part.endswith("?")]
    if (
        headline
        and len(questions) > 1
        and not all(_answers(q, headline, list(kept), cited, checker) for q in questions)
    ):
        headline = ""
    if fault := _strays(request, headline, list(kept), cited, sources, checker):
        return Review(None, f"Not confirmed: {fault}.", tuple(statement.text for statement in findings))
    lines = [(statement, sources.quotable(finding.sources)) for statement, finding in kept.items()]
    rivals = {rival for statement, own in lines if (rival := rival_of(statement.text, own, sources))}
    later = None
    for at, rival in enumerate(sorted(rivals, key=lambda one: one.sentence.position), lines[-1][0].line + 1):
        if rival.sentence not in cited:
            cited.append(rival.sentence)
            lines.append((Statement(rival.remark, (), at), [rival.sentence]))
        if not rival.is_earlier and not missing_quantities(headline, rival.against.text):
            later = rival
    result = answered(sources, None if later else headline or None, lines)
    caveat = () if is_judged else (_NOT_ENGLISH if checker.entailment else NO_CHECKER,)
    caveat += () if result.citations else ("Calculated, with no source.",)
    result = replace(result, checked=is_judged, unconfirmed=tuple(failed), notes=(*result.notes, *caveat))
    if later and headline and later.is_earlier is False:
        objection = f"{later.remark} Give the current value from it, and mention the earlier one."
        return Review(result, objection, tuple(failed), needs_more=False)
    return Review(result, objection if len(failed) > len(kept) else "", tuple(failed))


def as_statement(question: str, answer: str) -> str:
    """The entailment model reads a question followed by its answer as one claim."""
    return f"{question.rstrip(' ?.')}? {answer[:1].upper()}{answer[1:].removesuffix('.')}."


def _judge(text: str, cited: Sequence[Sentence], request: str, sources: Shelf, checker: Checker) -> Finding:
    sums = [one for one in sources.operands if not missing_quantities(one.text.rpartition(" = ")[2], text)]
    if not sums:
        return checker.support(text, cited, sources.shown, _headers(cited, sources))
    # No entailment model can do sums. The calculator did, on numbers that were read or given.
    used = list(dict.fromkeys([*cited, *sums, *sources.quotable(sums)]))
    exact = Checker(None).check(text, used, f"{request} {_headers(used, sources)}")
    return replace(exact, is_judged=checker.can_judge(text, used))


def _headers(cited: Sequence[Sentence], sources: Shelf) -> str:
    articles = {sentence.article for sentence in cited}
    known = [sources.articles[key] for key in articles if key in sources.articles]
    return " ".join(f"{article.folder} {article.date}" for article in known)


def _rests_on(headline: str, failed: Sequence[str], kept: Sequence[str]) -> bool:
    """Whether a failed statement may be the headline's ground. A yes, or a choice, rests on them all."""
    return bool(failed) and (
        fold(headline) in fold(failed[-1])
        or not any(fold(headline) in fold(text) for text in kept)
        or headline in ("yes", "no")
    )


def _strays(
    request: str,
    headline: str,
    kept: Sequence[Statement],
    cited: Sequence[Sentence],
    sources: Shelf,
    checker: Checker,
) -> str:
    """Why true statements do not answer this request."""
    quoted = sources.quotable(cited)
    is_calculated = any(source in sources.operands for source in cited)
    if not is_foreign(request) and not is_calculated:
        denied = " ".join(without_denials(statement.text)[1] for statement in kept)
        about = f"{_documents_behind(quoted, sources)} {denied}"
        if missing := missing_names(request, about):
            return f"the cited documents do not mention {missing[0]}"
    if headline and (missing := missing_quantities(headline, f"{premise(cited)} {request}")):
        return f"the cited sentences lack {missing[0]}"
    if (
        headline
        and not is_calculated
        and not _answers(split_sentences(request)[-1], headline, kept, cited, checker)
    ):
        return f"the cited sentences do not show that the answer is “{headline}”"
    return ""


def _answers(
    question: str, headline: str, kept: Sequence[Statement], cited: Sequence[Sentence], checker: Checker
) -> bool:
    """By the quotes, or by the statements that follow from them, which put the hops of a question together."""
    if not checker.entailment or not checker.can_judge(question, cited):
        return True
    claim, texts = as_statement(question, headline), (premise(cited), " ".join(one.text for one in kept))
    asked, given = stems(question), stems(headline)
    is_new = headline not in ("yes", "no") and given - asked and given <= stems(texts[1])
    is_restated = is_new and len(asked & stems(texts[1])) >= _RESTATED * len(asked)
    import json
    import os

    if os.environ.get("FLOG"):
        print(
            "QA",
            json.dumps(
                [claim[-40:], *([round(x, 3) for x in checker.entailment.judge(t, claim)] for t in texts)]
            ),
            flush=True,
        )
    if any(checker.entailment.judge(text, claim).follows >= ANSWERS_FROM for text in texts):
        return True
    # A long or ungrammatical question confuses the entailment model, where statements in its own words do not.
    return bool(is_restated) and len(asked) >= _LONG_QUESTION


def _documents_behind(cited: Sequence[Sentence], sources: Shelf) -> str:
    """The cited documents, and the shown sentences that lead to them by naming one of them."""
    keys = list(dict.fromkeys(sentence.article for sentence in cited))
    whole = " ".join(f"{sources.articles[key].title} {sources.articles[key].text}" for key in keys)
    titles, folded = [fold(plain_title(title)) for title, _ in keys], fold(premise(cited))
    linked = [
        sentence
        for sentence in sources.shown
        if any(title in fold(sentence.text) for title in titles)
        or fold(plain_title(sentence.title)) in folded
    ]
    return f"{whole} {_headers(cited, sources)} {premise(linked)}"
