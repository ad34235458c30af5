"""Checks a whole reply: statements against their quotes, headline and subject against the request."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from app.agent.runs import Result
from app.tasks.research.tools.checking import ANSWERS_FROM, Checker, Finding, premise
from app.tasks.research.tools.draft import Statement
from app.tasks.research.tools.exact import denials, missing_names, missing_quantities
from app.tasks.research.tools.items import (
    as_an_item,
    is_misdated,
    lead_in_of,
    with_quotes_for_failures,
    without_added_steps,
    written_out,
)
from app.tasks.research.tools.premises import correction
from app.tasks.research.tools.relevance import Grounds, as_statement
from app.tasks.research.tools.results import answered, quoted
from app.tasks.research.tools.rivals import rival_of
from app.tasks.research.tools.selection import Sentence
from app.tasks.research.tools.shelf import Shelf
from app.tasks.research.tools.terms import names, stems
from knowledge_base.text import fold, split_sentences, words
from knowledge_base.text.language import is_foreign

Drafted = Sequence[tuple[Statement, Sequence[Sentence]]]

NO_CHECKER = (
    "Unchecked: the quotes are real, but without the checker nothing tested that the reply follows from "
    "them. Get it on the Models page, or with `footnote model get checker`."
)
_NOT_ENGLISH = (
    "Unchecked: the quotes are real, but the checker reads English only. It tested just the numbers."
)
_RANK = re.compile(
    r"\b(?:(?P<low>lowest|smallest|(?<!at )least|fewest|cheapest|shortest|lightest|earliest|quickest)"
    r"|highest|largest|biggest|greatest|(?<!at )most|longest|heaviest|dearest)\b"
)


@dataclass(frozen=True)
class Review:
    result: Result | None  # what can be shown, if anything
    objection: str = ""  # for the model, where another try is worth its time
    unconfirmed: tuple[str, ...] = ()
    needs_more: bool = True  # rewording would not meet the objection


def review(request: str, headline: str, drafted: Drafted, shelf: Shelf, checker: Checker) -> Review:
    # Words without a source are the model's own reasoning, unless its answer stands in them alone.
    known = stems(" ".join([request, *(one.text for one, _ in drafted if not one.is_remark)]))
    new = set() if headline in ("yes", "no") else stems(headline) - known
    drafted = [(one, cited) for one, cited in drafted if not one.is_remark or new & stems(one.text)]
    if len(drafted) == 1 and not headline:
        drafted = written_out(*drafted[0])
    said = " ".join(one.text for one, _ in drafted)
    drafted += [
        (Statement(f"{sum_.text}.", (), drafted[-1][0].line if drafted else 0), [sum_])
        for sum_ in list(shelf.operands)[-1:]
        if _gives_result_of(headline, sum_.text) and not _gives_result_of(said, sum_.text)
    ]
    only_repeats = bool(drafted) and bool(stems(request)) and stems(request) == stems(headline)
    headline = headline if _is_a_headline(headline, drafted) and not only_repeats else ""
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
    if not kept or (headline and _may_rest_on(headline, request, list(failed), [one.text for one in kept])):
        against = checker.contradiction(next(iter(failed)), shelf.current(shelf.shown))
        # Among an encyclopedia's sentences a seeming contradiction is more often a fact still to be found.
        if against and not against.is_row and (shelf.is_document(against.library) or not kept):
            said = f"{against.shown} [{shelf.shown.index(against) + 1}]"
            return Review(None, f"{objection} Correct it, as the document says: {said}", tuple(failed), False)
        return Review(None, objection, tuple(failed))
    cited = list(
        dict.fromkeys(one for finding in kept.values() for one in finding.as_amended or finding.sources)
    )
    grounds = Grounds([statement.text for statement in kept], cited, shelf, checker)
    if not headline and not shelf.operands and (better := grounds.overlooked(request)):
        said = f"{better.shown} [{shelf.shown.index(better) + 1}]"
        return Review(None, f"That does not answer the request. Reply from: {said}", (), False)
    headline, fault = _answering(request, headline, grounds, " ".join(failed))
    if fault:
        return Review(None, f"Not confirmed: {fault}.", (*grounds.statements, *failed))
    first, finding = next(iter(kept.items()))
    opening = dict.fromkeys(lead_in_of(first, finding, checker), Finding(()))
    result, outdated = _with_rivals(headline, opening | kept, shelf)
    is_judged = all(finding.is_judged for finding in kept.values())
    caveats: tuple[str, ...] = () if is_judged else (_NOT_ENGLISH if checker.entailment else NO_CHECKER,)
    caveats += () if result.citations else ("Calculated, with no source.",)
    caveats += _workings(cited, shelf)
    result = replace(result, checked=is_judged, unconfirmed=tuple(failed), notes=(*result.notes, *caveats))
    if outdated:
        return Review(
            result, f"{outdated} Give the current value, and mention the earlier one.", tuple(failed), False
        )
    return Review(result, objection if len(failed) > len(kept) else "", tuple(failed))


def _judge(text: str, cited: Sequence[Sentence], request: str, shelf: Shelf, checker: Checker) -> Finding:
    def headers(sources: Sequence[Sentence]) -> str:
        articles = (shelf.articles[one.article] for one in shelf.quotable(sources))
        return " ".join(f"{article.folder} {article.date}" for article in articles)

    sums = [one for one in shelf.operands if _gives_result_of(text, one.text)]
    if not sums:
        # A name that is only ruled out needs no quote, if the entailment model can tell that it is.
        given = request if denials(text) and checker.can_judge(text, shelf.shown[:2]) else ""
        if ranked := _as_a_ranking(text, cited, shelf, checker):
            return ranked
        return checker.support(text, cited, shelf.shown, f"{headers(cited)} {given}")
    # No entailment model can do sums. The calculator did, on numbers that were read or given.
    used = list(dict.fromkeys([*cited, *sums, *shelf.quotable(sums)]))
    shares = " ".join(_in_percent(one.text) for one in sums)
    exact = Checker(None).support(text, used, shelf.shown, f"{request} {headers(used)} {shares}")
    return replace(exact, is_judged=checker.can_judge(text, used))


def _with_quote_for_answer(
    findings: Mapping[Statement, Finding], request: str, headline: str, shelf: Shelf, checker: Checker
) -> dict[Statement, Finding]:
    """A right answer may be badly put. Its statement then gives way to a sentence that proves it alone."""
    given, claim = stems(headline) - stems(request), as_statement(request, headline)
    failed = [
        one for one, finding in findings.items() if finding.fault and given and given <= stems(one.text)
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


def _as_a_ranking(text: str, cited: Sequence[Sentence], shelf: Shelf, checker: Checker) -> Finding | None:
    """No row says that it is the highest, so code finds out, over the whole table, and tells the checker."""
    if not (wanted := _RANK.search(text)) or wanted[0].casefold() in premise(cited).casefold():
        return None
    rows = [(one, table) for one in cited if (table := shelf.table_of(one))]
    for row, table in sorted(rows, key=lambda pair: -len(stems(text) & pair[0].stems))[:1]:
        facts = [fact for fact in table.extremes(row) if fact.startswith("the lowest") == bool(wanted["low"])]
        named = [name for name in table.columns if stems(name) and stems(name) <= stems(text)]
        named = [name for name in named if table.columns[name].values]
        if not (facts := [fact for fact in facts if not named or fact.split(" ", 2)[2] in named]):
            return Finding(tuple(cited), "other rows go further, so use Table")
        told = replace(row, text=f"{row.text}. Of all the rows, this has {' and '.join(facts)}.")
        return replace(checker.check(text, [told]), sources=(row,), as_amended=(told,))
    return None


def _gives_result_of(statement: str, calculation: str) -> bool:
    result = calculation.rpartition(" = ")[2].partition(" (")[0] + " " + _in_percent(calculation)
    stated = re.findall(r"\d+(?:[.,]\d+)*", statement)
    return any(not missing_quantities(number, result) for number in stated)


def _in_percent(calculation: str) -> str:
    """A quotient may be stated as a percentage."""
    quotient = re.fullmatch(r"(?!.*\b100\b(?![.,]\d).* = ).* / .* = (-?\d\.\d+)", calculation)
    return f"{(Decimal(quotient[1]) * 100).normalize():f}%" if quotient else ""


def _is_a_headline(headline: str, drafted: Drafted) -> bool:
    """Neither a stray word or figure, nor the first item of a list, nor a whole statement again."""
    is_a_statement = any(len(words(headline)) >= max(6, 0.8 * len(words(one.text))) for one, _ in drafted)
    listing = rf"{re.escape(headline)}( \([^()]*\))?(, [^,.]{{1,25}}){{2,}},? and "
    is_a_first_item = ", " not in headline and any(re.search(listing, one.text) for one, _ in drafted)
    said = " ".join(one.text for one, _ in drafted)
    is_stray = headline == "not" or (headline.isdigit() and bool(missing_quantities(headline, said)))
    return not drafted or not (is_a_statement or is_a_first_item or is_stray)


def _may_rest_on(headline: str, request: str, failed: Sequence[str], kept: Sequence[str]) -> bool:
    """Whether a failed statement may be the headline's ground. A yes, or a choice, rests on them all."""
    is_stated = stems(headline) <= stems(" ".join(kept)) and not stems(headline) <= stems(request)
    return bool(failed) and (not is_stated or headline in ("yes", "no") or fold(headline) in fold(failed[-1]))


def _answering(request: str, headline: str, grounds: Grounds, failed: str) -> tuple[str, str]:
    """The headline that may stand, and why the reply is no answer to the request if it is none."""
    shares = " ".join(_in_percent(one.text) for one in grounds.cited if one in grounds.shelf.operands)
    if headline and (missing := missing_quantities(headline, f"{premise(grounds.cited)} {request} {shares}")):
        return "", f"the cited sentences lack {missing[0]}"
    if is_foreign(request) or any(source in grounds.shelf.operands for source in grounds.cited):
        return headline, ""
    strangers = grounds.strangers(request, failed)
    # Half a comparison is worth showing, beside the half that is unconfirmed.
    is_half = (
        not headline and len(strangers) < len(names(request)) and all(name in failed for name in strangers)
    )
    if strangers and all(map(grounds.denies, strangers)) and len(strangers) < len(names(request)):
        return headline if headline == "no" else "", ""
    if strangers and not is_half:
        return "", f"the cited documents do not mention {strangers[0]}"
    if not headline:
        return "", "the cited sentences are about something else" * grounds.stray_from(request)
    sentences = split_sentences(request)
    questions = [sentence for sentence in sentences if sentence.endswith("?")] or sentences[-1:]
    parts = headline.split("; ")
    if len(questions) > 1:
        # A headline is the whole answer. One that leaves a question open goes, and the statements stand.
        is_whole = len(parts) == len(questions) and all(map(grounds.support, questions, parts))
        return headline if is_whole else "", ""
    if grounds.refute(questions[0], headline):
        return "", ""
    if grounds.support(questions[0], ", ".join(parts)):
        return headline, ""
    # The facts for a choice are worth showing, even where the checker cannot tell that they decide it.
    is_a_choice = bool(stems(headline)) and stems(headline) <= stems(request) and len(names(request)) > 1
    if len(parts) > 1 or (is_a_choice and not missing_names(request, premise(grounds.cited))):
        return "", ""
    return "", f"the cited sentences do not show that the answer is “{headline}”"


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


def _workings(cited: Sequence[Sentence], shelf: Shelf) -> tuple[str, ...]:
    """What was calculated, and where a total or a list may lack the rows that were not read."""
    remarks = tuple(dict.fromkeys(shelf.remarks[one] for one in cited if one in shelf.remarks))
    if any(remark.startswith("Computed") for remark in remarks):
        return remarks
    rows = Counter(shelf.table_of(one) for one in shelf.quotable(cited) if shelf.is_document(one.library))
    return remarks + tuple(
        f"{unread:,} of the {len(table.rows):,} rows in “{table.first.title}” were not read."
        for table, count in rows.items()
        if table and count > 1 and (unread := shelf.unread_rows(table))
    )
