import errno
import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from app import libraries
from app.history import History
from tests.app.cli.scripted import invoke, invoke_json, requests  # noqa: F401

pytestmark = pytest.mark.usefixtures("requests")


def saved():
    with History() as history:
        return [history.runs(conversation.id) for conversation in history.conversations()]


def chat(lines, *options):
    result = invoke("chat", "--json", *options, input=lines)
    return [json.loads(line) for line in result.stdout.splitlines()], result.stderr


def full_disk(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_steps_answer_and_quote_are_printed_and_saved():
    output = invoke("ask", "Where", "was she born?").stdout
    [[run]] = saved()
    assert run.request.text == "Where was she born?"
    parts = ["Action 1: Search[Ada Lovelace]", "Answer: London", "“She was born in London.”", run.id]
    assert sorted(parts, key=output.index) == parts


def test_json_stands_alone_and_options_reach_the_request():
    result = invoke(
        "check", "It rains.", "--json", "--method", "act", "--max-steps", "3", "--library", "sample"
    )
    request = json.loads(result.stdout)["request"]
    assert [request[key] for key in ("task", "method", "max_steps", "libraries")] == [
        "claim",
        "act",
        3,
        ["sample"],
    ]
    assert "Action 1" in result.stderr


def test_private_runs_write_no_history(footnote_home):
    invoke("ask", "A secret?", "--private")
    invoke("chat", "--private", input="A secret?\n")
    assert not list(footnote_home.glob("history*"))


def test_a_locked_history_lets_a_question_be_answered_and_says_that_nothing_is_saved(footnote_home):
    footnote_home.mkdir()
    locked = Path(
        shutil.copy(Path(__file__).parents[2] / "fixtures/locked-history/history.db", footnote_home)
    )
    before = locked.read_bytes()
    result = invoke("ask", "Where?")
    assert "Answer: London" in result.stdout and "locked, so nothing is saved" in result.stderr
    runs, errors = chat("Who?\nAnd where?\n")
    assert len(runs) == 2 and errors.count("nothing is saved") == 1
    assert locked.read_bytes() == before
    assert not [file for file in footnote_home.glob("history*") if file != locked and file.stat().st_size]


def test_undecodable_bytes_are_replaced():
    assert invoke_json("ask", "Caf\udce9?")["request"]["text"] == "Caf\ufffd?"
    assert chat(b"Caf\xe9?\n")[0][0]["request"]["text"] == "Café?"


def test_the_answer_is_printed_when_the_disk_is_full(monkeypatch):
    monkeypatch.setattr(History, "save", full_disk)
    result = invoke("ask", "Where?", status=1)
    assert "Answer: London" in result.stdout
    [line] = result.stderr.splitlines()
    assert "not saved. The disk is full" in line


@pytest.mark.parametrize("fetch", [full_disk, lambda *_: False])
def test_missing_search_models_are_mentioned_and_never_a_reason_to_fail(monkeypatch, fetch):
    monkeypatch.setattr(libraries, "fetch_search_models", fetch)
    result = invoke("ask", "Where?", "--yes")
    assert "Answer: London" in result.stdout and "titles and keywords only" in result.stderr


def test_ctrl_c_keeps_the_steps_so_far():
    result = invoke("ask", "Please interrupt", status=130)
    [[run]] = saved()
    assert (run.result.outcome, len(run.steps)) == ("stopped", 1)
    [line] = result.stderr.splitlines()
    assert run.id in line


def test_a_chat_is_one_conversation_that_remembers_its_turns():
    runs, errors = chat(
        f"try again\nWho?\n\nthanks\n{'long ' * 400}\nAnd where?\nTry again!\nexit\nUnread?\n"
    )
    assert [run["request"]["text"] for run in runs] == ["Who?", "thanks", "And where?", "And where?"]
    assert (runs[3]["parent"], runs[3]["request"]["method"]) == (runs[2]["id"], "reflexion")
    assert "nothing to try again" in errors and "limit" in errors
    [conversation] = saved()
    assert len(conversation) == 4
    assert [(turn.question, turn.answer) for turn in conversation[2].request.earlier] == [("Who?", "London")]


@pytest.mark.parametrize(("lines", "reply"), [("Mercury?\nthe planet\n", "the planet"), ("Mercury?", "")])
def test_the_agent_can_ask_through_a_pipe(lines, reply):
    [run], _ = chat(lines)
    assert run["request"]["can_ask"]
    assert run["steps"][0]["observation"] == reply


def test_on_a_terminal_ctrl_c_ends_the_run_but_not_the_chat(monkeypatch):
    assert (
        len(invoke("chat", "--json", input="Please interrupt\nMore?\n", status=130).stdout.splitlines()) == 1
    )
    monkeypatch.setattr("app.cli.ask.sys", SimpleNamespace(stdin=SimpleNamespace(isatty=lambda: True)))
    (stopped, retried, answered), _ = chat("Please interrupt\ntry again\nMore?\n")
    assert (retried["parent"], answered["outcome"]) == (stopped["id"], "answered")


def test_step_waits_before_each_action():
    runs, _ = chat("One?\n\nstop\nTwo?\n\n\nThree?\n", "--step")
    assert [(run["outcome"], len(run["steps"])) for run in runs] == [
        ("stopped", 1),
        ("answered", 2),
        ("stopped", 0),
    ]
