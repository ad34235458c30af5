import json
import signal

import docx
import pytest

from app import libraries
from app.model_setup import small_models
from tests.app.cli.scripted import invoke, invoke_json
from tests.app.scripted_review import ABSENT, DRAFT, FALSE, TRUE, install

VERDICTS = ["no claim", "supported", "unsupported", "contradicted"]


@pytest.fixture
def draft(monkeypatch, tmp_path):
    install(monkeypatch)
    monkeypatch.setattr(libraries, "fetch_search_models", lambda *_: True)
    monkeypatch.setattr(small_models, "fetch_checker", lambda *_: True)
    (path := tmp_path / "letter.txt").write_text(DRAFT, encoding="utf-8")
    return path


def test_a_review_is_printed_saved_and_exported(draft, tmp_path):
    printed = invoke("review", draft, "-o", output := tmp_path / "marked.docx").stdout
    assert f"Contradicted: {FALSE}\n    “" in printed and f"Not in the libraries: {ABSENT}" in printed
    assert "Only the built-in sample was searched" in printed and len(docx.Document(output).comments) == 3
    [saved] = invoke_json("history", "list")
    assert saved["title"] == "Review of “letter.txt”"
    assert f"Supported: {TRUE}" in invoke("history", "show", saved["id"]).stdout


def test_standard_input_of_any_length_gives_the_json_of_a_run(draft):
    run = invoke_json("review", "-", "--private", input=DRAFT + "\n..." * 500)
    assert [one["verdict"] for one in run["statements"]][:4] == VERDICTS
    assert "Warsaw" in run["citations"][run["statements"][3]["citations"][0] - 1]["quote"]
    assert invoke_json("history", "list") == []


def test_no_file_is_overwritten_unasked_and_the_draft_never(draft, tmp_path):
    (other := tmp_path / "other.md").write_text("mine")
    assert "exists" in invoke("review", draft, "-o", other, status=1).output
    assert "is the draft itself" in invoke("review", other, "-o", other, "--yes", status=1).output
    assert other.read_text() == "mine"


def test_ctrl_c_keeps_the_marks_and_resume_goes_on(draft, monkeypatch, tmp_path):
    install(monkeypatch, lambda sentence: sentence == ABSENT and signal.raise_signal(signal.SIGINT))
    stopped = invoke("review", draft, "--json", "-o", output := tmp_path / "marked.md", status=130)
    run = json.loads(stopped.stdout)
    assert run["outcome"] == "stopped" and f"footnote review --resume {run['id']}" in stopped.stderr
    assert "(Supported)" in output.read_text(encoding="utf-8")
    install(monkeypatch)
    finished = invoke_json("review", "--resume", run["id"])
    assert [one["verdict"] for one in finished["statements"]] == VERDICTS
    assert "no unfinished review" in invoke("review", "--resume", finished["id"], status=1).output
