import json

import pytest

from app.agent.events import Finished
from app.agent.runs import Citation, Result, Run
from app.errors import FootnoteError
from app.evaluation.requests import load_requests
from app.evaluation.results import Setup, open_results
from app.evaluation.runner import evaluate

CITED = (Citation("Lease", "The rent is £900, due on the 1st."),)


def load(tmp_path, **row):
    (tmp_path / "own.jsonl").write_text(json.dumps({"request": "Rent?", **row}))
    return load_requests(tmp_path / "own.jsonl")[0]


@pytest.mark.parametrize(
    ("result", "grade"),
    [
        (Result("answered", "£900", "It is £900, due on the 1st. [1]", CITED), "right"),
        (Result("answered", "£900", "It is £900. [1]", CITED), "partly"),
        (Result("answered", None, "It is £900, due on the 1st."), "partly"),
        (Result("answered", "the 1st", "It is £900, due on the 1st. [1]", CITED), "wrong"),
        (Result("answered", None, "It is £900 a week, due on the 1st. [1]", CITED), "wrong"),
        (Result("not_found"), "missed"),
    ],
)
def test_a_reply_is_graded_by_its_facts_and_its_headline(tmp_path, result, grade):
    item = load(tmp_path, expect=["900", "1st"], reject=["week"], short="900")
    assert item.score(Run(item.request, result=result)).scores[grade] == 1


def test_a_spreadsheet_gives_plain_phrases(tmp_path):
    (tmp_path / "own.csv").write_text("request,expect\nFee?,$5 (net); May\nCat?,not found\n")
    fee, cat = load_requests(tmp_path / "own.csv")
    answered = Result("answered", None, "It is $5 (net) from May. [1]", CITED)
    assert fee.score(Run(fee.request, result=answered)).scores["right"] == 1
    assert cat.score(Run(cat.request, result=answered)).scores["wrong"] == 1


def test_a_bad_pattern_or_word_limit_is_named(tmp_path):
    with pytest.raises(FootnoteError, match="no regular expression"):
        load(tmp_path, expect=["(900"])
    with pytest.raises(FootnoteError, match="max_words cannot be 'few'"):
        load(tmp_path, expect=["900"], max_words="few")


@pytest.mark.parametrize("expect", [["900"], "not found"])
def test_a_request_that_fails_is_never_right(tmp_path, expect):
    def start(request):
        if request.text == "Rent?":
            raise FootnoteError("The model failed.")
        yield Finished(Run(request, result=Result("answered", "£900", "It is £900. [1]", CITED)))

    results = open_results(tmp_path / "out.jsonl", Setup({}, {}), False, False)
    with pytest.raises(FootnoteError, match="Every item failed"):
        evaluate([load(tmp_path, expect=expect, earlier="And the lease?")], start, results)
    [record] = results.records.values()
    assert (record.outcome, record.scores["right"]) == ("error", 0)
