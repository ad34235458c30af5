import json

import pytest

from app.agent.runs import Citation, Request, Result, Run, Step
from app.evaluation.cases import load_cases
from app.evaluation.stages import Stages, stages_of
from tests.app.cli.scripted import invoke_json, requests  # noqa: F401

# ruff: noqa: F811

RULE = "You must be over 66 to claim."
QUOTE = Citation("Pension", RULE)
NOT_FOUND = Result("not_found")


def a_run(seen, reply, result):
    ending = Step("", "Reply", reply, f"Not confirmed: “{reply}”") if reply else Step("", "NotFound")
    return Run(Request("Where was she born?"), (Step("", "Search", "born", seen), ending), result)


@pytest.mark.parametrize(
    ("seen", "reply", "result", "stages"),
    [
        ("Paris", "", NOT_FOUND, Stages(False, "", "no reply", "search")),
        ("London", "", NOT_FOUND, Stages(True, "", "no reply", "judging the evidence")),
        ("London", "Paris.", Result("answered", "Paris"), Stages(True, "wrong", "unchecked", "writing")),
        ("London", "London.", NOT_FOUND, Stages(True, "right", "refused", "check")),
        (
            "London",
            "In London, not Paris.",
            Result("answered", "Paris", "In London, not Paris.", checked=True),
            Stages(True, "right", "checked", "short answer"),
        ),
    ],
)
def test_a_request_is_lost_at_the_first_stage_that_lacks_the_answer(seen, reply, result, stages):
    assert stages_of(a_run(seen, reply, result), lambda text: "London" in text, is_right=False) == stages


def test_a_reply_from_memory_does_not_count_as_evidence():
    run = a_run("Paris", "London.", NOT_FOUND)
    assert stages_of(run, lambda text: "London" in text, is_right=False).evidence_shown is False


def test_a_right_answer_is_lost_nowhere_and_a_wrong_yes_at_no_known_stage():
    run = a_run("London", "London.", Result("answered", "London", checked=True))
    assert stages_of(run, lambda text: "London" in text, is_right=True) == Stages(True, "right", "checked")
    assert stages_of(run, None, is_right=False) == Stages(verdict="checked", lost_at="unknown")


def write_cases(folder, *answers):
    rows = (
        {"question": f"I am {at}. Can I claim?", "answer": one, "evidence": [RULE]}
        for at, one in enumerate(answers)
    )
    (path := folder / "cases.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.mark.parametrize(
    ("answer", "result", "grade", "is_helpful"),
    [
        ("no", Result("answered", "no", RULE, (QUOTE,)), "right", True),
        ("no", Result("answered", "yes", RULE, (QUOTE,)), "wrong", False),
        ("no", Result("answered", None, RULE, (QUOTE,)), "partly", True),
        ("no", Result("answered", None, "Nobody may claim twice."), "wrong", False),
        ("no", Result("not_found", closest=(QUOTE,)), "missed", True),
        ("no", NOT_FOUND, "missed", False),
        ("£1,200 a year", Result("answered", None, "You get £1200 each year."), "right", True),
        ("£1,200 a year", Result("answered", None, "You get £900 a year."), "wrong", False),
        ("not found", NOT_FOUND, "right", True),
        ("not found", Result("answered", "yes"), "wrong", False),
    ],
)
def test_a_case_is_graded_by_its_side_or_its_rule(tmp_path, answer, result, grade, is_helpful):
    [item] = load_cases(write_cases(tmp_path, answer))
    scores = item.score(Run(item.request, result=result)).scores
    assert (scores[grade], scores["right_or_rule"]) == (1, is_helpful)
    assert sum(scores[name] for name in ("right", "partly", "wrong", "missed")) == 1


def test_eval_grades_cases_and_says_where_they_were_lost(requests, tmp_path):
    summary = invoke_json("eval", "cases", write_cases(tmp_path, "London", "no"))
    assert (summary["right"], summary["wrong"], summary["right_or_rule"]) == (50, 50, 50)
    assert summary["lost_at"] == {"search": 1}
