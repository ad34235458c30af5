import json
from pathlib import Path

import pytest
from selectolax.lexbor import LexborHTMLParser

from app import libraries
from app.evaluation import setup
from tests.app.cli.scripted import invoke, invoke_json, requests  # noqa: F401

# ruff: noqa: F811


@pytest.fixture
def questions(tmp_path, requests):
    path = tmp_path / "questions.csv"
    path.write_text(
        "question,answer,type,sources\n"
        "Where was Ada born?,London,place,Ada Lovelace\n"
        "Where did she die?,Marylebone|London,place,Ada Lovelace|Marylebone\n"
        "Who was her father?,Lord Byron,<b>person,Lord Byron\n"
        "Who was her tutor?,De Morgan,<b>person,Ada Lovelace\n"
    )
    return path


def append(path, line):
    path.write_text(f"{path.read_text()}{line}\n")


def test_the_figures_and_the_report(questions, footnote_home):
    summary = invoke_json("eval", "hotpotqa", questions)
    assert (summary["count"], summary["exact_match"], summary["intervals"]["exact_match"]) == (
        4,
        50,
        [15, 85],
    )
    assert (summary["citation_precision"], summary["citation_recall"]) == (75, 62.5)
    assert summary["by_type"]["place"]["exact_match"] == 100
    assert summary["failures"] == {"search_missed": 1, "wrong_answer": 1}
    assert summary["lost_at"] == {"search": 2}
    assert (summary["seconds"], summary["outside_model"], summary["steps"]) == (2, 25, 2)
    assert summary["false_quotes"] == 4  # the script's quote is in no library
    results = Path(summary["results"]).read_text()
    assert "Ada" not in results and "London" not in results and str(questions.parent) not in results
    page = LexborHTMLParser(Path(summary["report"]).read_text(encoding="utf-8"))
    assert len(page.css("svg")) == 6 and not page.css("b, script, img, link")
    assert not list(footnote_home.glob("history*"))
    assert "50.0 (15.0 to 85.0)" in invoke("eval", "hotpotqa", questions).stdout


def test_claims(requests, tmp_path):
    (tmp_path / "claims.csv").write_text("claim,label\nIt rains.,supports\nIt snows.,REFUTES\n")
    summary = invoke_json("eval", "fever", tmp_path / "claims.csv")
    assert summary["accuracy"] == 50 and "exact_match" not in summary


def test_only_what_is_missing_is_run(questions, requests):
    results = Path(invoke_json("eval", "questions", questions, "--limit", 2)["results"])
    results.write_text(results.read_text()[:-30])  # as a crash would leave it
    assert invoke_json("eval", "questions", questions)["count"] == 4
    assert len(requests) == 2 + 3
    assert invoke_json("eval", "questions", questions, "--limit", 1)["count"] == 1
    assert len(requests) == 5
    invoke("eval", "questions", questions, "--limit", 1, "--restart")
    assert len(requests) == 6


def test_other_settings_never_mix(questions, requests, tmp_path):
    command = ["eval", "questions", questions, "-o", tmp_path / "out.jsonl"]
    invoke(*command, "--without", "links", "--samples", 5)
    assert requests[0].options == {"follow_links": False, "samples": 5}
    before = (tmp_path / "out.jsonl").read_bytes()
    assert "other settings (options)" in invoke(*command, "--allow-changes", status=1).stderr
    assert (tmp_path / "out.jsonl").read_bytes() == before


@pytest.mark.parametrize("change", ["code", "library_contents"])
def test_stale_results_are_not_reused_unasked(questions, requests, tmp_path, monkeypatch, change):
    prompts, articles = tmp_path / "app/research/prompts.toml", tmp_path / "articles.jsonl"
    prompts.parent.mkdir(parents=True)
    prompts.write_text("old")
    monkeypatch.setattr(setup, "_ROOT", tmp_path)
    articles.write_text('{"title": "Ada", "text": "She was born in London."}\n')
    libraries.add_library(articles)
    named = ["eval", "questions", questions, "-o", tmp_path / "out.jsonl"]
    invoke(*named)
    first = invoke_json("eval", "questions", questions)["results"]
    if change == "code":
        prompts.write_text("new")
    else:
        articles.write_text('{"title": "Ada", "text": "She was born in Paris."}\n')
        libraries.add_library(articles)
    assert invoke_json("eval", "questions", questions)["results"] != first
    assert f"other conditions ({change})" in invoke(*named, status=1).stderr
    assert invoke_json(*named, "--allow-changes")["conditions"][change] == "mixed"
    assert len(requests) == 12


@pytest.mark.parametrize("file", ["app/researcher.py", "app/evaluation/requests.py", "models/engine.py"])
def test_the_code_that_answers_or_grades_counts_as_a_condition(file):
    assert any(setup._ROOT / file in setup._ROOT.glob(pattern) for pattern in setup._AGENT_FILES)


def test_another_file_is_never_overwritten(questions):
    before = questions.read_bytes()
    result = invoke("eval", "questions", questions, "-o", questions, "--restart", status=1)
    assert "not a results file" in result.stderr and questions.read_bytes() == before


def test_an_item_that_fails_is_counted_and_tried_again(questions, requests):
    append(questions, "Will it crash?,yes,,\nAnd then?,London,,")
    summary = invoke_json("eval", "questions", questions)
    assert (summary["count"], summary["exact_match"], summary["failures"]["error"]) == (6, 50, 1)
    invoke("eval", "questions", questions)
    assert [request.text for request in requests[6:]] == ["Will it crash?"]
    assert "Every item failed" in invoke("eval", "questions", questions, "--shard", "5/6", status=1).stderr


def test_ctrl_c_keeps_the_finished_items_only(questions, tmp_path):
    append(questions, "Please interrupt,no,,")
    invoke("eval", "questions", questions, "-o", tmp_path / "out.jsonl", status=130)
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 1 + 4


def test_merged_shards_equal_the_whole(questions, requests):
    sample = ["eval", "questions", questions, "--limit", 3, "--seed", 7]
    shards = [invoke_json(*sample, "--shard", f"{number}/2")["results"] for number in (1, 2)]
    assert len({request.text for request in requests}) == len(requests) == 3
    merged = invoke_json("eval", "merge", *shards, "-o", questions.with_name("all.jsonl"))
    whole = invoke_json(*sample)
    assert merged | {"results": "", "report": ""} == whole | {"results": "", "report": ""}
    other = invoke_json(*sample, "--method", "act")["results"]
    assert "(method)" in invoke("eval", "merge", other, "-o", merged["results"], status=1).stderr


def test_compare_pairs_the_shared_items(questions):
    a = invoke_json("eval", "questions", questions)["results"]
    b = Path(invoke_json("eval", "questions", questions, "--method", "act", "--limit", 3)["results"])
    b.write_text(b.read_text().replace('"exact_match": 1.0', '"exact_match": 0.0', 1))
    comparison = invoke_json("eval", "compare", a, b)
    gain = comparison["scores"]["exact_match"]
    assert (comparison["count"], gain["difference"], gain["wins"], gain["losses"]) == (3, 33.3, 1, 0)
    assert comparison["by_type"]["place"]["scores"]["exact_match"]["difference"] == 50
    assert comparison["changed"] == {"method": {"a": "react", "b": "act"}}
    assert "+33.3" in invoke("eval", "compare", a, b).stdout
    b.write_text(json.dumps({"format_version": 99}))
    assert "newer Footnote" in invoke("eval", "compare", a, b, status=1).stderr
