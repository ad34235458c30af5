import pytest
from click.testing import CliRunner

from app.agent.events import Proposed, Writing
from app.agent.runs import Step
from app.cli import footnote, terminal
from app.cli.run_view import StepPrinter
from app.system.progress import Progress
from grammars.syntax import Move


@pytest.mark.parametrize("thought", ["", "That is enough."])
def test_a_reply_that_is_streamed_looks_like_one_from_the_history(capsys, thought):
    step, live = Step(thought, "Reply", "1. Wash it.\n2. Cover it.", "Answered."), StepPrinter()
    for end in range(0, len(step.argument), 4):
        live.show(Writing(thought, "", step.argument[:end]))
    live.show(Proposed(Move(thought, step.action, step.argument)))
    live.show_step(step)
    streamed = capsys.readouterr().out
    StepPrinter().show_step(step)
    assert streamed == capsys.readouterr().out and streamed.count("Wash it") == 1


def test_the_log_gives_the_time_left_only_while_work_is_left(monkeypatch, capsys):
    with terminal.progress_display() as report:
        for second, done in [(0, 0), (60, 25), (90, 90), (120, 100)]:
            monkeypatch.setattr(terminal.time, "monotonic", lambda second=second: second)
            report(Progress("Embedding", done, 100, "passages"))
    assert capsys.readouterr().err.splitlines()[1:] == [
        "Embedding: 25 of 100 passages, about 3 min left",
        "Embedding: 90 of 100 passages, under a minute left",
        "Embedding: 100 of 100 passages",
    ]


@pytest.mark.parametrize(
    ("command", "offered"),
    [
        ("ask", ["react", "react-cot-sc"]),
        ("eval fever", ["react", "react-cot-sc"]),
        ("play", ["react", "react-im"]),
        ("eval webshop", ["react"]),
    ],
)
def test_a_command_offers_only_the_methods_that_it_takes(command, offered):
    words = f"footnote {command} --method rea"
    shell = {"_FOOTNOTE_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    completed = CliRunner().invoke(footnote, env=shell, prog_name="footnote").output
    assert completed.split() == [f"plain,{method}" for method in offered]
    help = CliRunner().invoke(footnote, [*command.split(), "--help"], terminal_width=300).output
    assert ("react-im" in help, "cot-sc" in help) == ("react-im" in offered, "react-cot-sc" in offered)
