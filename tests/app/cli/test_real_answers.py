"""The default path, with footnote-360m and the real checker, on the sample library. Nothing is scripted."""

from contextlib import closing
from dataclasses import replace

import platformdirs
import pytest

from app.agent.runs import Request
from app.libraries import SAMPLE
from app.researcher import Researcher
from tests.app.cli.scripted import invoke, invoke_json

pytestmark = pytest.mark.slow

MODEL = "footnote-360m"
KEPT = str(platformdirs.user_cache_path("footnote-tests"))


@pytest.fixture(scope="module")
def fetched():
    """By the product itself, once, into a data folder that is kept between test runs."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FOOTNOTE_HOME", KEPT)
        invoke("model", "get", MODEL, "--yes")
        invoke("model", "get", "multilingual-checker", "--yes")  # the self-test asks in German too


@pytest.fixture(autouse=True)
def installed(fetched, monkeypatch, footnote_home):
    monkeypatch.setenv("FOOTNOTE_HOME", KEPT)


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
    assert any(answer.split()[-1] in one["title"] + one["quote"] for one in run["citations"])


def test_a_list_has_every_item_under_a_checked_quote():
    run = put("ask", "In which fields is the Nobel Prize awarded?")
    assert run["checked"] and run["citations"]
    for field in ("physics", "chemistry", "medicine", "literature", "peace"):
        assert field in run["explanation"].lower()


def test_a_follow_up_is_understood_from_the_turn_before():
    with closing(Researcher()) as researcher:
        first = researcher.complete(Request("Who wrote Frankenstein?", model=MODEL, libraries=(SAMPLE,)))
        run = researcher.complete(
            replace(first.request, text="When was it published?", earlier=(first.as_turn(),))
        )
    assert "Frankenstein" in run.steps[0].argument
    assert "1818" in run.result.answer and run.result.checked


def test_what_the_library_or_the_chosen_document_lacks_is_not_found():
    assert put("ask", "Who wrote Dracula?")["outcome"] == "not_found"
    assert put("ask", "Who wrote Frankenstein?", "--document", "Eiffel Tower")["outcome"] == "not_found"


def test_claims_are_judged():
    assert put("check", "The Eiffel Tower is in Paris.")["answer"] == "SUPPORTS"
    assert put("check", "The Eiffel Tower is in Rome.")["answer"] == "REFUTES"


def test_the_self_test_counts_right_answers():
    summary = invoke_json("model", "test", MODEL, "--yes")
    assert summary["count"] == 12 and summary["right"] >= 5 and summary["tokens_per_second"] > 0


def test_an_untuned_model_takes_well_formed_steps(tiny_model_file):
    researcher = Researcher()
    request = Request("Who wrote Frankenstein?", model=str(tiny_model_file), libraries=(SAMPLE,), max_steps=3)
    run = researcher.complete(request)
    researcher.close()
    assert run.result.outcome in ("answered", "not_found")
    assert run.steps[0].action == "Chat" or "Frankenstein" in run.steps[0].observation


def test_a_procedure_is_quoted_whole(tmp_path):
    steps = ["1. Switch it off.", "2. Hold SET.", "3. Wait for the amber light.", "4. Press OK."]
    (tmp_path / "Kettle.md").write_text("\n".join(["To reset the kettle:", "", *steps]))
    invoke("library", "add", tmp_path / "Kettle.md", "--name", "kettle", "--yes")
    try:
        run = invoke_json(
            "ask", "How do I reset the kettle?", "--library", "kettle", "--private", "--model", MODEL
        )
    finally:
        invoke("library", "remove", "kettle", "--yes")
    assert [line.rpartition(" [")[0] for line in run["explanation"].splitlines()[-4:]] == steps
