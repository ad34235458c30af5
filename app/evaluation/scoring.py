"""Marks for an answer or a verdict, and for its citations."""

import html
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from app.agent.answers import normalize_answer
from app.agent.runs import Citation, Run
from app.evaluation.items import Marks

NOT_FOUND = "not found"  # as the expected answer, where the library should have none


@dataclass(frozen=True)
class Fact:
    """A supporting fact."""

    title: str
    sentence: str = ""  # empty where the data set does not give it


# Alternative sets of facts, each enough on its own.
Evidence = Sequence[Sequence[Fact]]


def exact_match(answer: str, gold: str) -> bool:
    return bool(answer) and normalize_answer(answer) == normalize_answer(gold)


def f1(answer: str, gold: str) -> float:
    """HotpotQA's word overlap, where a wrong yes or no earns nothing."""
    given, wanted = normalize_answer(answer), normalize_answer(gold)
    if given == wanted or {given, wanted} & {"yes", "no", "noanswer"}:
        return float(exact_match(answer, gold))
    shared = (Counter(given.split()) & Counter(wanted.split())).total()
    return 2 * shared / (len(given.split()) + len(wanted.split()))


def holds_any(answers: Sequence[str], text: str) -> bool:
    return any(f" {normalize_answer(answer)} " in f" {normalize_answer(text)} " for answer in answers)


def mark_answer(answers: Sequence[str], evidence: Evidence, run: Run) -> Marks:
    given = run.result.answer or (NOT_FOUND if run.result.outcome == "not_found" else "")
    is_right = any(exact_match(given, answer) for answer in answers)
    overlap = max(f1(given, answer) for answer in answers) if run.result.answer else float(is_right)
    scores = {"exact_match": float(is_right), "f1": overlap, **citation_scores(run, evidence)}
    if run.request.options.get("withheld") or normalize_answer(answers[0]) == NOT_FOUND:
        return Marks(scores, "" if run.result.outcome == "not_found" else "answered_without_evidence")
    if is_right:
        return Marks(scores)
    if run.result.outcome == "answered" and not run.result.answer:
        return Marks(scores, "no_short_answer")
    return Marks(scores, "near_miss" if overlap >= 0.5 else _failure(run, evidence))


def mark_verdict(label: str, evidence: Evidence, run: Run) -> Marks:
    scores = {"accuracy": float(run.result.answer == label), **citation_scores(run, evidence)}
    if scores["accuracy"]:
        return Marks(scores)
    return Marks(
        scores, "answered_without_evidence" if label == "NOT ENOUGH INFO" else _failure(run, evidence)
    )


def citation_scores(run: Run, evidence: Evidence) -> dict[str, float]:
    """By article, and by sentence where those are known. A run that cites nothing has no precision."""
    if not (sets := [facts for facts in evidence if facts]):
        return {}
    citations, scores = run.result.citations, {}
    cited = {_key(citation.title) for citation in citations}
    titles = [{_key(fact.title) for fact in facts} for facts in sets]
    if cited:
        scores["citation_precision"] = len(cited & set().union(*titles)) / len(cited)
    scores["citation_recall"] = max(len(cited & wanted) / len(wanted) for wanted in titles)
    if all(fact.sentence for facts in sets for fact in facts):
        if citations:
            apt = [any(_quotes(c, fact) for facts in sets for fact in facts) for c in citations]
            scores["sentence_precision"] = sum(apt) / len(apt)
        scores["sentence_recall"] = max(
            sum(any(_quotes(c, fact) for c in citations) for fact in facts) / len(facts) for facts in sets
        )
    return scores


def _quotes(citation: Citation, fact: Fact) -> bool:
    """Either may hold the other, since data sets split sentences in their own way."""
    quote, sentence = ("".join(filter(str.isalnum, _key(text))) for text in (citation.quote, fact.sentence))
    return _key(citation.title) == _key(fact.title) and (quote in sentence or sentence in quote)


def _failure(run: Run, evidence: Evidence) -> str:
    if run.result.from_memory:
        return "wrong_from_memory"
    shown = "\n" + "\n".join(_key(step.observation) for step in run.steps)

    # An observation gives each article a line that begins with its title.
    def was_shown(fact: Fact) -> bool:
        return f"\n{_key(fact.title)}:" in shown or f"\n# {_key(fact.title)}" in shown

    if evidence and not any(all(map(was_shown, facts)) for facts in evidence):
        return "search_missed"
    return "gave_up" if run.result.outcome == "not_found" else "wrong_answer"


def _key(text: str) -> str:
    """HotpotQA escapes some titles, as in "AT&amp;T"."""
    return html.unescape(text).casefold()
