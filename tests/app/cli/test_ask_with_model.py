"""The command line in a process of its own, with nothing scripted."""

import json
import signal
import subprocess
import sys

import pytest

FOOTNOTE = [sys.executable, "-m", "app"]
QUESTION = "Who designed the Analytical Engine?"
REPLY = "The Analytical Engine was designed by Charles Babbage."


def footnote(*arguments, status=0):
    done = subprocess.run(
        [*FOOTNOTE, *map(str, arguments)], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == status, done.stderr
    return done


def as_json(*arguments):
    return json.loads(footnote(*arguments, "--json").stdout)


def refusal(*arguments):
    done = footnote(*arguments, status=1)
    [line] = [line for line in done.stderr.splitlines() if not line.startswith("Loading")]
    assert not done.stdout
    return line


def test_a_question_is_researched_saved_and_edited(tiny_model):
    run = as_json("ask", QUESTION, "--model", tiny_model)
    assert run["steps"][0]["action"] == "Search"
    assert "Babbage" in run["steps"][0]["observation"]
    assert run["outcome"] in ("answered", "not_found") and run["usage"]["prompt_tokens"] > 0
    assert as_json("history", "show", run["id"])["steps"] == run["steps"]

    branch = as_json("history", "edit", run["id"], "--step", 2, "--action", f"Reply[{REPLY}]")
    assert branch["parent"] == run["id"] and branch["explanation"].startswith(REPLY)
    assert [step["author"] for step in branch["steps"]][1:] == ["user"]
    citation = branch["citations"][0]
    assert citation["quote"] in as_json("read", citation["title"])["text"]


@pytest.mark.slow
def test_an_evaluation_finds_no_fault(tiny_model, tmp_path):
    (tmp_path / "own.csv").write_text(f"question,answer\n{QUESTION},Charles Babbage\n")
    runs = tmp_path / "runs.jsonl"
    summary = as_json("eval", "questions", tmp_path / "own.csv", "--method", "retrieve", "--runs", runs)
    actions = [step["action"] for step in json.loads(runs.read_text("utf-8"))["run"]["steps"]]
    # Whether so small a model's first reply passes the check depends on the processor's rounding.
    assert actions[:2] == ["Search", "Reply"] and actions[2:] in ([], ["Reply"], ["Reply", "NotFound"])
    assert (summary["count"], summary["steps"]) == (1, len(actions))
    assert summary["malformed_steps"] == summary["repeated_actions"] == summary["false_quotes"] == 0
    assert as_json("history", "list") == []


@pytest.mark.skipif(sys.platform == "win32", reason="a child cannot be sent Ctrl-C alone")
@pytest.mark.slow
def test_ctrl_c_while_the_model_computes(tiny_model):
    with subprocess.Popen(
        [*FOOTNOTE, "ask", QUESTION],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        next(line for line in process.stdout if line.startswith("Observation 1"))
        process.send_signal(signal.SIGINT)
        errors = process.communicate()[1]
    assert process.returncode == 130
    [line] = [line for line in errors.splitlines() if not line.startswith("Loading")]
    assert line.startswith("Stopped")
    run = as_json("history", "show", as_json("history", "list")[0]["id"])
    assert (run["outcome"], run["steps"][0]["action"]) == ("stopped", "Search")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask", " "], "empty"),
        (["check", "word " * 10_000], "limit"),
        (["ask", QUESTION, "--method", "guess"], "Choose one of"),
        (["chat", "--library", "absent"], "no library"),
        (["ask", QUESTION], "--yes"),
    ],
)
def test_a_bad_request_is_refused_before_a_model_is_needed(arguments, cause, footnote_home):
    assert cause in refusal(*arguments)
    assert not list(footnote_home.glob("history*"))


@pytest.mark.parametrize("fault", ["missing", "wrong", "cut in the header", "cut in the weights"])
def test_a_bad_model_file_is_named(fault, tiny_model_file, tmp_path):
    path = tmp_path / "broken.gguf"
    if fault != "missing":
        with tiny_model_file.open("rb") as model:
            path.write_bytes(
                b"<html>" * 99 if fault == "wrong" else model.read(9000 if "header" in fault else 9_000_000)
            )
    assert "broken.gguf" in refusal("ask", QUESTION, "--model", path)


@pytest.mark.parametrize("arguments", [["--help"], ["history", "list"], ["eval", "--help"], ["ask", ""]])
def test_commands_without_a_model_import_nothing_heavy(arguments):
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "app", *arguments], capture_output=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "click" in imported and b"Traceback" not in done.stderr
    assert not imported & {"numpy", "llama_cpp", "PySide6"}
