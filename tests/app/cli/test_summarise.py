"""`footnote summarise` and `footnote report`, on the real researcher with a script for a model."""

import json
import signal
from dataclasses import replace

import pytest

from app import libraries
from app.agent.events import finish
from app.history import History
from app.research import conversation
from app.research.reports.writing import summarise
from app.system.settings import change_settings
from tests.app.cli.scripted import invoke, invoke_json
from tests.app.sample_runs import reported
from tests.app.scripted import Says
from tests.app.tools.scripted_model import Moves, install

FIRST, SECOND = "The tide turns at noon.", "The harbour is 4 metres deep."
WHOLE = f"## Tides\n{FIRST} [1] {SECOND} [2]"


class Interrupted(Says):
    """The user presses Ctrl-C while it writes its second point."""

    def write(self, *arguments):
        text = finish(super().write(*arguments))
        yield text[:-8]
        signal.raise_signal(signal.SIGINT)
        yield text
        return text


@pytest.fixture
def policy(monkeypatch, tmp_path):
    change_settings(offline=True)
    (folder := tmp_path / "docs").mkdir()
    (folder / "Tides.txt").write_text(f"{FIRST} {SECOND}")
    (folder / "broken.pdf").write_text("no PDF")
    libraries.add_library(folder)
    install(policy := Moves(summary=f"- {FIRST}\n- {SECOND}", report="summary"), monkeypatch)
    return policy


def test_a_file_is_summarised_as_it_is_written_and_exported(policy, tmp_path):
    output = tmp_path / "summary.md"
    result = invoke("summarise", "Tides.txt", "--json", "-o", output)
    run = json.loads(result.stdout)
    assert (run["outcome"], run["explanation"], run["answer"]) == ("answered", WHOLE, None)
    assert [one["citations"] for one in run["statements"]] == [[1], [2]]
    assert FIRST in result.stderr and "The plan" not in result.stderr and SECOND in output.read_text()
    assert "exists" in invoke("summarise", "Tides", "-o", output, status=1).stderr


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("broken.pdf", "broken.pdf could not be read"),
        ("Tidez", "Did you mean “Tides”"),
        (__file__, "in no library"),
    ],
)
def test_a_document_that_is_not_there_is_explained(policy, name, message):
    assert message in invoke("summarise", name, status=1).stderr


@pytest.mark.parametrize("command", [("summarise", "Tides"), ("ask", "Sum up the tides")])
def test_ctrl_c_keeps_what_is_written_and_it_can_be_resumed(policy, command, monkeypatch):
    monkeypatch.setattr(conversation, "solve_request", lambda *parts: summarise(*parts, [("Tides", "docs")]))
    whole, policy.model = policy.model, Interrupted(summary=f"- {FIRST}\n- {SECOND}")
    result = invoke(*command, status=130)
    assert f"{FIRST} [1]" in result.stdout and SECOND not in result.stdout and "0% read" in result.stderr
    id = result.stderr.partition("--resume ")[2].partition("`")[0]
    assert FIRST in invoke_json("history", "show", id)["explanation"]
    policy.model = whole
    assert invoke_json("report", "--resume", id)["explanation"] == WHOLE


def test_a_report_takes_a_plan_from_the_editor_or_the_command_line(policy, monkeypatch):
    shown = []
    monkeypatch.setattr("click.edit", shown.append)
    assert invoke_json("report", "Summarise the tides", "--edit-plan")["explanation"] == WHOLE
    assert shown[0].startswith("Summarise: Tides\n")
    assert (
        invoke_json("report", "Anything", "--plan", "Summarise: Tides", "--minutes", 5)["explanation"]
        == WHOLE
    )


def test_a_report_of_the_last_release_opens_and_says_that_it_cannot_go_on(policy):
    saved = reported(strategy="model-led")
    saved = replace(saved, result=replace(saved.result, outcome="stopped"))
    with History() as history:
        history.save(saved)
    refusal = invoke("report", "--resume", saved.id, status=1).stderr
    assert "cannot go on" in refusal and f"history retry {saved.id}" in refusal
    assert invoke_json("history", "show", saved.id)["explanation"] == saved.result.explanation
