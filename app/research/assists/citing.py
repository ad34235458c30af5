"""Ties an explanation to the sentences that the agent read.

Code picks the citations, so only what was read can be cited.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from app.agent.runs import Result
from app.research import draft
from app.research.assists.reading import Reading
from app.research.check.amendments import replaced_value, values
from app.research.check.checking import ANSWERS_FROM, premise
from app.research.check.exact import missing_names, missing_quantities
from app.research.check.headlines import Drafted
from app.research.check.relevance import as_statement
from app.research.check.review import NO_CHECKER, Review, review
from app.research.excerpts import list_around, size
from app.research.results import answered, closest_of, without_marks
from app.research.selection import Sentence
from app.research.terms import names, numbers, plain_title, stems
from knowledge_base.text import fold, split_sentences, words

Statement = tuple[str, list[Sentence]]

_CALCULATED = "Unchecked: the sum is right, but nothing tested that these are the numbers to use."
_MAX_STATEMENTS = 4
_SHORT = 500  # bytes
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
    return _result(reading, answer, [*_quoting(sources), (f"{calculation}.", [])], calculation)


def _unsupported_terms(statements: Sequence[str], backing: str) -> tuple[str, ...]:
    """The names and numbers of the statements that `backing` lacks."""
    present = {*words(fold(backing)), "the", "of"}
    figures = {number.replace(",", "") for number in numbers(backing)}
    missing = []
    for statement in map(without_marks, statements):
        missing += [name for name in _names(statement) if not present.issuperset(words(fold(name)))]
        missing += [number for number in numbers(statement) if number.replace(",", "") not in figures]
    return tuple(dict.fromkeys(missing))


def _result(
    reading: Reading, answer: str | None, statements: list[Statement], calculated: str = ""
) -> Result:
    if reading.checker.entailment and not calculated:
        verdict = _reviewed(reading, answer or "", statements)
        unconfirmed = Result("not_found", explanation=verdict.objection, unconfirmed=verdict.unconfirmed)
        return verdict.result or replace(unconfirmed, closest=closest_of(reading, reading.closest))
    result = answered(reading, answer, _drafted(statements))
    if not result.citations:
        return Result("not_found", explanation="Nothing that was read supports an answer.")
    backing = " ".join([*(f"{one.title} {one.quote}" for one in result.citations), calculated])
    unsupported = _unsupported_terms([text for text, _ in statements], backing)
    caveat = _CALCULATED if reading.checker.entailment else NO_CHECKER
    return replace(result, unsupported=unsupported, notes=(caveat, *result.notes))


def _drafted(statements: list[Statement]) -> Drafted:
    return [(draft.Statement(without_marks(text), (), 0), own) for text, own in statements]


def _reviewed(reading: Reading, answer: str, statements: list[Statement]) -> Review:
    """Where the model's own words fail, their sources may still bear its answer out."""
    sources = list(dict.fromkeys(source for _, own in statements for source in own))
    others = [_quoting(sources), *_amended(reading, sources, answer)] if answer else []
    for said in (statements, *others):
        if (verdict := review(reading.question, answer, _drafted(said), reading, reading.checker)).result:
            break
    # Without a headline, nothing else has tested that the quotes are on the clause or year that was asked.
    missing = missing_quantities(reading.question, premise(sources))
    if verdict.result and not verdict.result.answer and answer and missing:
        return Review(None, f"Not confirmed: the cited sentences do not mention {missing[0]}.")
    return verdict


def _amended(reading: Reading, sources: Sequence[Sentence], answer: str) -> list[list[Statement]]:
    """An amendment seldom says what its figure is for, so its clause is stated with that figure in place."""
    return [
        [(clause.shown.replace(old, new), [clause, amendment])]
        for clause, amendment in product(reading.shown, sources)
        if (old := replaced_value(clause, amendment))
        for new in values(answer) & values(amendment.text) - {old}
    ]


def _in_their_own_words(reading: Reading, sources: Sequence[Sentence]) -> Result | None:
    """A small model skips steps and conditions, so a user's list or short paragraph is quoted whole."""
    quoted: list[Sentence] = []
    for source in sources:
        section = [one for one in reading.sentences(*source.article) if one.section == source.section]
        paragraph = [one for one in section if one.line == source.line]
        quoted += list_around(source, section) or (paragraph if size(paragraph) <= _SHORT else [source])
    articles = [reading.articles[source.article] for source in sources]
    is_another = missing_names(reading.question, " ".join(f"{one.title} {one.text}" for one in articles))
    if not quoted or is_another or not all(reading.is_document(one.library) for one in sources):
        return None
    at = {(one.article, one.line): place for place, one in enumerate(quoted)}
    lines = [
        (draft.Statement(without_marks(s.shown), (), at[s.article, s.line]), [s])
        for s in dict.fromkeys(quoted)
    ]
    return replace(answered(reading, None, lines), checked=True)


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
    wanted, claim = stems(f"{reading.question} {thought}"), as_statement(reading.question, answer)
    nearest = sorted(holding, key=lambda sentence: -len(wanted & _stems(sentence)))[:3]
    if len(nearest) == 1 or not reading.checker.can_judge(claim, nearest):
        return nearest[0]
    proving = (one for one in nearest if reading.checker.chances(claim, [one]).follows >= ANSWERS_FROM)
    return next(proving, nearest[0])


def _holding(answer: str, sentences: Sequence[Sentence]) -> list[Sentence]:
    if answer in ("", "yes", "no"):
        return []
    in_text = [sentence for sentence in sentences if answer in " ".join(sentence.shown.split())]
    return in_text or [sentence for sentence in sentences if answer in sentence.title]


def _stems(sentence: Sentence) -> set[str]:
    return stems(f"{sentence.title} {sentence.text}")
