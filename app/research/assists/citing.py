"""Ties an explanation to the sentences that the agent read.

Code picks the citations, so only what was read can be cited.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from app.agent.runs import Result
from app.research.assists.reading import Reading
from app.research.check.figures import missing_figures
from app.research.check.names import missing_names
from app.research.check.support import premise
from app.research.check.verdict import FOLLOWS_FROM, Finding, can_stand
from app.research.citing import Citer
from app.research.excerpts import Excerpt
from app.research.results import answered, closest_of, unconfirmed, without_marks
from app.research.sentences import Sentence
from app.research.statements import Draft
from app.research.terms import names, numbers, plain_title, stems
from knowledge_base.text import fold, split_sentences, words

Statement = tuple[str, list[Sentence]]

_CALCULATED = "Unchecked: the sum is right, but nothing tested that these are the numbers to use."
_MAX_STATEMENTS = 4
_LONG_QUESTION, _RESTATED = 7, 0.75  # content words, and the share of them
_SUPPORT_FOR_A_THOUGHT = 0.7
_SUPPORT_FOR_AN_OPENING = 0.35  # a good reply opens in its own words
_SUPPORT_FOR_THE_REST = 0.5
_PREAMBLE = re.compile(r"^The (?:observations? (?:\w+ that|contradicts? this:)|answer is .*?, because) ")
_WORDS_FOR_A_SECOND_SOURCE = 3  # unless it adds a name or a number


def cited_result(reading: Reading, answer: str, thought: str) -> Result:
    """Explains a short answer by the parts of the thought that a source backs, or else by the sources."""
    backed = (text for text in _statements(thought) if _support(text, reading) >= _SUPPORT_FOR_A_THOUGHT)
    statements = [(text, _sources(text, reading)) for text in backed][:_MAX_STATEMENTS]
    cited = [source for _, sources in statements for source in sources]
    if holding := _holding(answer, reading.shown):
        if not set(holding) & set(cited):
            best = _best_holder(reading, holding, answer, thought)
            statements = [*statements[: _MAX_STATEMENTS - 2], *_quoting([best])]
        statements = [*_first_hop(reading, statements), *statements][:_MAX_STATEMENTS]
    return _result(
        reading, answer, statements or _quoting(_sources(reading.question, reading) or reading.shown[:1])
    )


def prose_result(reading: Reading, reply: str) -> Result:
    """A reply that opens with an invention gives way to the best sources. Later inventions are dropped."""
    texts = _statements(reply)
    if whole := _in_their_own_words(reading, _sources(" ".join(texts), reading)):
        return whole
    backed = texts[:1] + [text for text in texts[1:] if _support(text, reading) >= _SUPPORT_FOR_THE_REST]
    if not texts or _support(texts[0], reading) < _SUPPORT_FOR_AN_OPENING:
        return _result(
            reading, None, _quoting(sorted(reading.shown[:2], key=lambda sentence: sentence.position))
        )
    return _result(reading, None, [(text, _sources(text, reading)) for text in backed[:_MAX_STATEMENTS]])


def calculated_result(reading: Reading, answer: str, calculation: str) -> Result:
    """Cites a sentence for each operand that did not come from the question."""
    given = set(numbers(reading.question))
    operands = [number for number in numbers(calculation.rpartition(" = ")[0]) if number not in given]
    holders = (next((s for s in reading.shown if number in numbers(s.text)), None) for number in operands)
    sources = list(dict.fromkeys(filter(None, holders)))[: _MAX_STATEMENTS - 1]
    if not sources:
        return Result("answered", answer, f"{calculation}.", notes=("Calculated, with no source.",))
    result = answered(reading, answer, _findings(reading, _quoting(sources)))
    notes = (_CALCULATED, *result.notes)
    return replace(result, explanation=f"{result.explanation} {calculation}.", checked=False, notes=notes)


def _unsupported_terms(statements: Sequence[str], backing: str) -> tuple[str, ...]:
    """The names and numbers of the statements that `backing` lacks."""
    present = {*words(fold(backing)), "the", "of"}
    figures = {number.replace(",", "") for number in numbers(backing)}
    missing = []
    for statement in map(without_marks, statements):
        missing += [name for name in _names(statement) if not present.issuperset(words(fold(name)))]
        missing += [number for number in numbers(statement) if number.replace(",", "") not in figures]
    return tuple(dict.fromkeys(missing))


def _result(reading: Reading, answer: str | None, statements: list[Statement]) -> Result:
    """Where the model's own words fail, their sources may still bear its answer out."""
    sources = list(dict.fromkeys(source for _, own in statements for source in own))
    failed: tuple[str, ...] = ()
    for said in (statements, *[_quoting(sources)] * bool(answer)):
        findings = _findings(reading, said)
        failed = failed or unconfirmed(findings)
        if can_stand(findings) and (not answer or _is_borne_out(reading, answer, findings)):
            result = answered(reading, answer or None, findings)
            backing = " ".join(f"{one.title} {one.quote}" for one in result.citations)
            untested = [one.draft.text for one in findings if one.is_untested]
            return replace(result, unsupported=_unsupported_terms(untested, backing))
    closest = closest_of(reading, reading.closest)
    return Result(
        "not_found",
        explanation="Nothing that was read supports an answer.",
        unconfirmed=failed,
        closest=closest,
    )


def _findings(reading: Reading, statements: list[Statement]) -> list[Finding]:
    citer = Citer(reading, reading.checker, [Excerpt((one,)) for one in reading.shown])
    drafts = [Draft(without_marks(text)) for text, _ in statements]
    return [
        citer.quotation(draft, own[0]) if [text] == [one.shown for one in own] else citer.findings([draft])[0]
        for draft, (text, own) in zip(drafts, statements, strict=True)
    ]


def _is_borne_out(reading: Reading, answer: str, findings: Sequence[Finding]) -> bool:
    """A small model cannot say whether a reply answers the request, so the entailment model is asked."""
    shown = [one for one in findings if one.is_shown]
    quotes = list(dict.fromkeys(quote for one in shown for quote in one.support.quotes))
    said, question = " ".join(one.draft.text for one in shown), reading.question
    is_a_side = answer in ("yes", "no")
    titles = " ".join(one.title for one in quotes)
    is_outdated = any(answer in one.text and one not in reading.current() for one in quotes)
    if (not is_a_side and fold(answer) not in fold(f"{said} {titles}")) or is_outdated:
        return False
    articles = (reading.articles[key] for key in dict.fromkeys(one.article for one in quotes))
    whole = " ".join([premise(reading.shown), *(f"{one.folder} {one.date} {one.text}" for one in articles)])
    if missing_names(question, whole) or missing_figures(question, whole):
        return False
    claim = _as_statement(question, answer)
    texts = dict.fromkeys(
        [premise(quotes), said, premise(_holding(answer, quotes)[:1]), premise(reading.shown)]
    )
    judged = (reading.checker.chances(text, claim) for text in texts if text)
    if any(chances is None or chances.follows >= FOLLOWS_FROM for chances in judged):
        return True
    # A long question confuses the entailment model. Statements in its own words do not.
    asked = stems(question)
    return (
        not is_a_side and len(asked) >= _LONG_QUESTION and len(asked & stems(said)) >= _RESTATED * len(asked)
    )


def _as_statement(question: str, answer: str) -> str:
    """The entailment model reads a question followed by its answer as one claim."""
    return f"{question.rstrip(' ?.')}? {answer[:1].upper()}{answer[1:].removesuffix('.')}."


def _in_their_own_words(reading: Reading, sources: Sequence[Sentence]) -> Result | None:
    """A small model skips steps and conditions, so a user's list or paragraph is quoted whole."""
    homes = (one for s in sources for one in reading.excerpts(*s.article) if s in one.sentences)
    quoted = list(dict.fromkeys(sentence for home in homes for sentence in home.sentences))
    articles = [reading.articles[source.article] for source in sources]
    is_another = missing_names(reading.question, " ".join(f"{one.title} {one.text}" for one in articles))
    if not quoted or is_another or not all(reading.is_document(one.library) for one in sources):
        return None
    at = {(one.article, one.line): place for place, one in enumerate(quoted)}
    lines = [
        Citer.quotation(Draft(without_marks(one.shown), at[one.article, one.line]), one) for one in quoted
    ]
    return answered(reading, None, lines)


def _names(statement: str) -> list[str]:
    # A sentence's first word has its capital whether it is a name or not.
    return [name for name in names(statement) if " " in name or not statement.startswith(name)]


def _statements(prose: str) -> list[str]:
    prose = _PREAMBLE.sub("", without_marks(prose))
    statements = list(dict.fromkeys(split_sentences(prose[:1].upper() + prose[1:])))
    if len(statements) > 1 and not re.search(r"[.!?。]\W*$", statements[-1]):
        statements.pop()  # cut off by the length limit
    return statements


def _support(statement: str, reading: Reading) -> float:
    """The share of a statement's words, beyond the question's, that were read."""
    wanted = stems(statement)
    own, read = wanted - stems(reading.question) or wanted, set[str]().union(*map(_stems, reading.shown))
    return len(own & read) / len(own) if len(wanted & read) > 1 else 0.0


def _sources(statement: str, reading: Reading) -> list[Sentence]:
    """The one or two sentences that hold most of a statement's words, its new names and numbers above all."""
    wanted, asked = stems(statement), stems(reading.question)
    facts = stems(" ".join(names(statement) + numbers(statement)))
    left, sources = set(wanted), list[Sentence]()

    def gain(sentence: Sentence) -> tuple[int, bool]:
        held = left & _stems(sentence)
        return len(held) + len(held - asked) + len(held & facts), stems(sentence.title) <= wanted

    while reading.shown and len(sources) < 2:
        best = max(reading.shown, key=gain)
        gained = left & _stems(best)
        if not gained or (sources and not gained & facts and len(gained) < _WORDS_FOR_A_SECOND_SOURCE):
            break
        sources.append(best)
        left -= gained
    return sources


def _quoting(sources: Sequence[Sentence]) -> list[Statement]:
    return [(source.shown, [source]) for source in sources]


def _first_hop(reading: Reading, statements: list[Statement]) -> list[Statement]:
    """The sentence that links a name in the question to the cited articles, where none of them holds it."""
    cited = [source for _, sources in statements for source in sources]
    left = stems(" ".join(names(reading.question))).difference(*map(_stems, cited))
    linked = [s for s in reading.shown if any(_mentions(s, other) or _mentions(other, s) for other in cited)]
    best = max(linked, key=lambda sentence: len(left & _stems(sentence)), default=None)
    return _quoting([best]) if best and left & _stems(best) else []


def _mentions(sentence: Sentence, other: Sentence) -> bool:
    return fold(plain_title(other.title)) in fold(sentence.text)


def _best_holder(reading: Reading, holding: Sequence[Sentence], answer: str, thought: str) -> Sentence:
    """The one with most of the question's words may say that somebody else wrote the preface."""
    wanted, claim = stems(f"{reading.question} {thought}"), _as_statement(reading.question, answer)
    nearest = sorted(holding, key=lambda sentence: -len(wanted & _stems(sentence)))[:3]
    judged = ((one, reading.checker.chances(premise([one]), claim)) for one in nearest if nearest[1:])
    return next((one for one, chances in judged if chances and chances.follows >= FOLLOWS_FROM), nearest[0])


def _holding(answer: str, sentences: Sequence[Sentence]) -> list[Sentence]:
    if answer in ("", "yes", "no"):
        return []
    in_text = [sentence for sentence in sentences if answer in " ".join(sentence.shown.split())]
    return in_text or [sentence for sentence in sentences if answer in sentence.title]


def _stems(sentence: Sentence) -> set[str]:
    return stems(f"{sentence.title} {sentence.text}")
