"""Runs that earlier releases made, in ways that Footnote no longer has."""

import pytest

from app.agent.runs import Step
from app.history import History
from app.system.settings import change_settings
from tests.app.cli.scripted import invoke, invoke_json
from tests.app.sample_runs import answered
from tests.app.scripted import ARTICLES, YES
from tests.app.tools.scripted_model import Moves, install

QUESTION = "Who wrote Frankenstein?"
STEPS = (
    Step("", "Search", QUESTION, f"Frankenstein:\n[1] {ARTICLES['Frankenstein']}", "task"),
    Step("Mary Shelley wrote it [1].", "Finish", "Mary Shelley", "Answered."),
)


@pytest.fixture(params=["model-led", "assisted", ""])
def saved(request):
    run = answered(QUESTION, "Mary Shelley", steps=STEPS, strategy=request.param)
    with History() as history:
        history.save(run)
    return run


def test_it_opens_but_refuses_an_edit_and_offers_to_ask_again(saved):
    shown = invoke_json("history", "show", saved.id)
    assert (shown["answer"], shown["steps"][1]["thought"]) == ("Mary Shelley", STEPS[1].thought)
    refusal = invoke("history", "edit", saved.id, "--step", 2, "--action", "Finish[Percy]", status=1).stderr
    assert "cannot be edited" in refusal and "history retry" in refusal
    with History() as history:
        assert [run.steps for run in history.runs(saved.id)] == [STEPS]


def test_asking_again_makes_the_first_search_anew(saved, monkeypatch):
    change_settings(offline=True)
    policy = Moves(reply="Mary Shelley wrote Frankenstein.", short="Mary Shelley", enough=YES)
    install(policy, monkeypatch)
    again = invoke_json("history", "retry", saved.id)
    assert [step["action"] for step in again["steps"]] == ["Search", "Reply"]
    assert (again["parent"], again["strategy"], again["answer"]) == (saved.id, "plain", "Mary Shelley")
