from dataclasses import replace

import pytest

from app.agent.runs import Citation, Request, Result, Run, Step
from app.evaluation import audit
from app.evaluation.scoring import Fact, exact_match, f1, mark_answer, mark_verdict
from app.evaluation.summary import interval, paired_interval
from app.libraries import open_collection
from tests.app.sample_runs import answered

SEEN, UNSEEN = [[Fact("Ada Lovelace")]], [[Fact("Ada Lovelace"), Fact("Lord Byron")]]


@pytest.mark.parametrize(
    ("answer", "gold", "is_exact", "overlap"),
    [
        ("The U.S. Army!", "us army", True, 1),
        ("Charles Babbage", "Babbage", False, 2 / 3),
        ("yes indeed", "yes", False, 0),
        ("", "The The", False, 0),
    ],
)
def test_hotpotqas_rules(answer, gold, is_exact, overlap):
    assert (exact_match(answer, gold), f1(answer, gold)) == (is_exact, pytest.approx(overlap))


@pytest.mark.parametrize(
    ("result", "gold", "evidence", "failure"),
    [
        (Result("answered", "London"), "London", UNSEEN, ""),
        (Result("answered", "London"), "Central London", SEEN, "near_miss"),
        (Result("answered", "London"), "Paris", SEEN, "wrong_answer"),
        (Result("answered", "London"), "Paris", UNSEEN, "search_missed"),
        (Result("answered", "London", from_memory=True), "Paris", UNSEEN, "wrong_from_memory"),
        (Result("answered"), "Paris", SEEN, "no_short_answer"),
        (Result("not_found"), "Paris", SEEN, "gave_up"),
        (Result("not_found"), "Not found", [], ""),
        (Result("answered", "London"), "Not found", [], "answered_without_evidence"),
    ],
)
def test_kinds_of_failure(result, gold, evidence, failure):
    marks = mark_answer([gold], evidence, answered(result=result))
    assert (marks.failure, marks.scores["exact_match"]) == (failure, not failure)


def test_with_the_answer_withheld_only_not_found_is_no_failure():
    run = answered(request=Request("Where?", options={"withheld": ["London"]}))
    assert mark_answer(["London"], SEEN, run).failure == "answered_without_evidence"
    assert mark_answer(["London"], SEEN, replace(run, result=Result("not_found"))).failure == ""


def test_a_run_without_citations_has_recall_but_no_precision():
    marks = mark_verdict("REFUTES", SEEN, answered(result=Result("not_found", "NOT ENOUGH INFO")))
    assert (marks.scores, marks.failure) == ({"accuracy": 0, "citation_recall": 0}, "gave_up")


def test_intervals_match_their_formulas():
    assert interval([1] * 81 + [0] * 182) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert interval([0] * 20) == pytest.approx((0, 0.1611), abs=1e-4)
    # 12.5 wins and 4.5 losses in 52: 8/52 ± 1.96 √(17 - 64/52) / 52.
    assert paired_interval([1] * 12 + [-1] * 4 + [0] * 34) == pytest.approx((0.0042, 0.3035), abs=1e-4)


def test_the_audit_sees_bad_steps():
    search, finish = Step("", "Search", "Ada"), Step("", "Finish", "x")
    steps = (
        search,
        Step("", "Search", " ADA"),
        finish,
        search,
        Step("", "Lookup"),
        Step("", "Finish", "x\ny"),
    )
    assert (audit.malformed_steps(answered(steps=steps)), audit.repeated_actions(answered(steps=steps))) == (
        2,
        1,
    )
    go, look = Step("", "Go", "north", "A wall."), Step("", "Look")
    assert audit.repeated_actions(Run(Request("A game", "alfworld"), (go, go, look, go))) == 1
    piece = (Step("", "Read", "Lease"), Step("", "Reply", "- The rent is due."))
    assert audit.repeated_actions(Run(Request("Summarise the lease", "report"), piece * 2)) == 0


def test_the_audit_checks_quotes_against_the_library():
    with open_collection() as collection:
        quote = collection.read("Ada Lovelace").text[:40]
        citations = (
            Citation("Ada Lovelace", quote),
            Citation("Ada Lovelace", "Untrue."),
            Citation("Qq", quote),
        )
        assert audit.false_quotes(answered(result=Result("answered", citations=citations)), collection) == 2
