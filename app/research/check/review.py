"""Checks a whole reply: statements against their quotes, headline and subject against the request."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from app.agent.runs import Result
from app.research.check.checking import ANSWERS_FROM, Checker, Finding
from app.research.check.exact import denials, missing_quantities, with_unit
from app.research.check.headlines import Drafted, answering, is_a_headline, may_rest_on, with_its_quote
from app.research.check.items import (
    as_an_item,
    is_misdated,
    lead_in_of,
    with_quotes_for_failures,
    without_added_steps,
    written_out,
)
from app.research.check.premises import correction
from app.research.check.rankings import as_a_ranking
from app.research.check.relevance import Grounds, as_statement
from app.research.check.rivals import rival_of
from app.research.check.workings import gives_result_of, in_percent, workings
from app.research.draft import Statement
from app.research.results import answered, quoted
from app.research.selection import Sentence
from app.research.shelf import Shelf
from app.research.terms import numbers, stems
from knowledge_base.text import fold

NO_CHECKER = (
    "Unchecked: the quotes are real, but without the checker nothing tested that the reply follows from "
    "them. Get it on the Models page, or with `footnote model get checker`."
)
_NOT_ENGLISH = (
    "Unchecked: the quotes are real, but the checker reads English only. It tested just the numbers."
)
_NEW_WORDS = 2


@dataclass(frozen=True)
class Review:
    result: Result | None  # what can be shown, if anything
    objection: str = ""  # for the model, where another try is worth its time
    unconfirmed: tuple[str, ...] = ()
    needs_more: bool = True  # rewording would not meet the objection


def review(request: str, headline: str, drafted: Drafted, shelf: Shelf, checker: Checker) -> Review:
    drafted = _without_reasoning(request, headline, drafted, shelf, checker)
    if len(drafted) == 1 and not headline:
        drafted = written_out(*drafted[0])
    said = " ".join(one.text for one, _ in drafted)
    drafted += [
        (Statement(f"{sum_.text}.", (), drafted[-1][0].line if drafted else 0), [sum_])
        for sum_ in list(shelf.operands)[-1:]
        if gives_result_of(headline, sum_.text) and not gives_result_of(said, sum_.text)
    ]
    may_stand = is_a_headline(headline, request, drafted)
    drafted = drafted if shelf.operands else with_its_quote(headline, request, drafted)
    headline = headline if may_stand else ""
    if not drafted:  # a bare answer stands for the statement that it makes with its question
        drafted = [(Statement(as_statement(request, headline), (), 0), ())]
    findings = {one: _judge(one.text, cited, request, shelf, checker) for one, cited in drafted}
    for item, own in drafted:
        if item.marker and findings[item].fault:
            findings[item] = as_an_item(item, own, shelf, checker) or findings[item]
        if item.marker and is_misdated(item, findings[item], shelf):
            findings[item] = replace(findings[item], fault="its source does not give that date")
    if not headline and not all(finding.fault for finding in findings.values()):
        findings = with_quotes_for_failures(findings, shelf)
    if headline:
        findings = _with_quote_for_answer(findings, request, headline, shelf, checker)
    kept = {statement: finding for statement, finding in findings.items() if not finding.fault}
    kept = without_added_steps(kept, request)
    failed = {statement.text: finding.fault for statement, finding in findings.items() if finding.fault}
    objection = next((f"Not confirmed: “{text}” ({fault})." for text, fault in failed.items()), "")
    if corrected := correction(request, list(failed)[:1], shelf, checker):
        return Review(corrected)
    # A remark that only repeats a calculation says nothing of what was calculated.
    stated = [
        one.text for one in kept if not (one.is_remark and shelf.operands and numbers(" ".join(failed)))
    ]
    if not kept or (headline and may_rest_on(headline, request, list(failed), stated)):
        if against := _contradiction(findings, bool(kept), shelf, checker):
            said = shelf.numbered(against)
            return Review(None, f"{objection} Correct it, as the document says: {said}", tuple(failed), False)
        return Review(None, objection, tuple(failed))
    cited = list(
        dict.fromkeys(one for finding in kept.values() for one in finding.as_amended or finding.sources)
    )
    grounds = Grounds([statement.text for statement in kept], cited, shelf, checker)
    if not headline and not shelf.operands and (better := grounds.overlooked(request)):
        said = shelf.numbered(better)
        return Review(None, f"That does not answer the request. Reply from: {said}", (), False)
    headline, fault = answering(request, headline, grounds, " ".join(failed))
    if fault:
        return Review(None, f"Not confirmed: {fault}.", (*grounds.statements, *failed))
    first, finding = next(iter(kept.items()))
    opening = dict.fromkeys(lead_in_of(first, finding, checker), Finding(()))
    headline = with_unit(headline, " ".join(grounds.statements))
    result, outdated = _with_rivals(headline, opening | kept, shelf)
    is_judged = all(finding.is_judged for finding in kept.values())
    caveats: tuple[str, ...] = () if is_judged else (_NOT_ENGLISH if checker.entailment else NO_CHECKER,)
    caveats += () if result.citations else ("Calculated, with no source.",)
    caveats += workings(cited, shelf)
    result = replace(result, checked=is_judged, unconfirmed=tuple(failed), notes=(*result.notes, *caveats))
    if outdated:
        return Review(
            result, f"{outdated} Give the current value, and mention the earlier one.", tuple(failed), False
        )
    return Review(result, objection if len(failed) > len(kept) else "", tuple(failed))


def _without_reasoning(
    request: str, headline: str, drafted: Drafted, shelf: Shelf, checker: Checker
) -> list[tuple[Statement, Sequence[Sentence]]]:
    """Words without a source go, unless the answer stands in them alone, or they add a fact that was read."""
    known = stems(" ".join([request, *(one.text for one, _ in drafted if not one.is_remark)]))
    new = set() if headline in ("yes", "no") else stems(headline) - known

    def adds_a_fact(text: str) -> bool:
        if headline or len(stems(text) - known) < _NEW_WORDS:
            return False
        finding = checker.support(text, [], shelf.shown, request)
        return finding.is_judged and not finding.fault

    return [
        (one, cited)
        for one, cited in drafted
        if not one.is_remark or new & stems(one.text) or adds_a_fact(one.text)
    ]


def _contradiction(
    findings: Mapping[Statement, Finding], has_kept: bool, shelf: Shelf, checker: Checker
) -> Sentence | None:
    """The sentence that says otherwise than the first failed statement."""
    statement, finding = next(pair for pair in findings.items() if pair[1].fault)
    if finding.against:
        return finding.against
    against = checker.contradiction(statement.text, shelf.current(shelf.shown))
    # Among an encyclopedia's sentences a seeming contradiction is more often a fact still to be found.
    is_sound = against and not against.is_row and (shelf.is_document(against.library) or not has_kept)
    return against if is_sound else None


def _judge(text: str, cited: Sequence[Sentence], request: str, shelf: Shelf, checker: Checker) -> Finding:
    def headers(sources: Sequence[Sentence]) -> str:
        articles = (shelf.articles[one.article] for one in shelf.quotable(sources))
        return " ".join(f"{article.folder} {article.date}" for article in articles)

    sums = [one for one in shelf.operands if gives_result_of(text, one.text)]
    if not sums:
        # A name that is only ruled out needs no quote, if the entailment model can tell that it is.
        given = request if denials(text) and checker.can_judge(text, shelf.shown[:2]) else ""
        if ranked := as_a_ranking(text, cited, shelf, checker):
            return ranked
        own, shown = shelf.open_to(text, cited), shelf.open_to(text, shelf.shown)
        return checker.support(text, own, shown, f"{headers(own)} {given}")
    # No entailment model can do sums. The calculator did, on numbers that were read or given.
    used = list(dict.fromkeys([*cited, *sums, *shelf.quotable(sums)]))
    shares = " ".join(in_percent(one.text) for one in sums)
    exact = Checker(None).support(text, used, shelf.shown, f"{request} {headers(used)} {shares}")
    return replace(exact, is_judged=checker.can_judge(text, used))


def _with_quote_for_answer(
    findings: Mapping[Statement, Finding], request: str, headline: str, shelf: Shelf, checker: Checker
) -> dict[Statement, Finding]:
    """A right answer may be badly put. Its statement then gives way to a sentence that proves it alone."""
    given, claim = stems(headline) - stems(request), as_statement(request, headline)
    failed = [
        one
        for one, finding in findings.items()
        if finding.fault and not finding.against and given and given <= stems(one.text)
    ]
    holders = (one for one in shelf.current(shelf.shown) if failed and one not in shelf.operands)
    named = set(filter(str.isalpha, given))
    for holder in [
        one for one in holders if named <= one.stems and not missing_quantities(headline, one.text)
    ][:3]:
        if checker.can_judge(claim, [holder]) and checker.chances(claim, [holder]).follows >= ANSWERS_FROM:
            proof = replace(failed[-1], text=quoted(holder)), Finding((holder,))
            return dict(proof if one == failed[-1] else (one, finding) for one, finding in findings.items())
    return dict(findings)


def _with_rivals(headline: str, kept: Mapping[Statement, Finding], shelf: Shelf) -> tuple[Result, str]:
    """The result with what other documents say against it, and any remark that outdates the headline."""
    lines = [(statement, shelf.quotable(finding.sources)) for statement, finding in kept.items()]
    cited, outdated = {source for _, own in lines for source in own}, ""
    for rival in [rival for statement, own in lines if (rival := rival_of(statement.text, own, shelf))]:
        if rival.sentence not in cited:
            cited.add(rival.sentence)
            lines.append((Statement(rival.remark, (), lines[-1][0].line + 1), [rival.sentence]))
        is_contested = stems(headline) & stems(rival.against.text) - stems(rival.sentence.text)
        if headline and not rival.is_earlier and (is_contested or fold(headline) in fold(rival.against.text)):
            headline, outdated = "", rival.remark if rival.is_earlier is False else ""
    return answered(shelf, headline or None, lines), outdated
