"""footnote-360m with the real checker and reader, on the sample library. Nothing is scripted."""

import platformdirs
import pytest

from app.agent.runs import Request
from app.libraries import SAMPLE
from app.researcher import Researcher
from tests.app.cli.scripted import invoke, invoke_json

MODEL = "footnote-360m"


@pytest.fixture(autouse=True)
def installed(monkeypatch, footnote_home):
    """The product fetches its models once, into a data folder that is kept between test runs."""
    monkeypatch.setenv("FOOTNOTE_HOME", str(platformdirs.user_cache_path("footnote-tests") / "real-answers"))
    invoke("model", "get", MODEL, "--yes")


def put(command, text, *options):
    return invoke_json(command, text, "--model", MODEL, "--library", SAMPLE, "--private", "--yes", *options)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Can you tell me who wrote Frankenstein?", "Mary Shelley"),
        ("Who designed the Analytical Engine?", "Charles Babbage"),
        ("Where was Marie Curie born?", "Warsaw"),
    ],
)
def test_a_real_model_answers_rightly_under_a_checked_quote(question, answer):
    run = put("ask", question)
    assert answer in run["answer"] and run["checked"]
    assert any(answer.split()[-1] in citation["quote"] for citation in run["citations"])


def test_what_the_library_or_the_chosen_document_lacks_is_not_found():
    assert put("ask", "Who wrote Dracula?")["outcome"] == "not_found"
    assert put("ask", "Who wrote Frankenstein?", "--document", "Eiffel Tower")["outcome"] == "not_found"


def test_claims_are_judged():
    assert put("check", "The Eiffel Tower is in Paris.")["answer"] == "SUPPORTS"
    assert put("check", "The Eiffel Tower is in Rome.")["answer"] == "REFUTES"


def test_the_self_test_counts_right_answers():
    summary = invoke_json("model", "test", MODEL, "--yes")
    assert summary["count"] == 12 and summary["right"] >= 5 and summary["tokens_per_second"] > 0


def test_an_unknown_model_leads_the_loop_with_well_formed_steps(tiny_model_file, monkeypatch):
    monkeypatch.setattr("app.researcher.profile_of", lambda identity, recorded: recorded)
    researcher = Researcher()
    request = Request("Who wrote Frankenstein?", model=str(tiny_model_file), libraries=(SAMPLE,), max_steps=3)
    run = researcher.complete(request)
    researcher.close()
    assert run.strategy == "model-led" and run.steps[1].author == "model"
    assert "[1] " in run.steps[0].observation and run.result.outcome in ("answered", "not_found")
