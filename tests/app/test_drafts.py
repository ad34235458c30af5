"""A drafted text in the terminal, in exports and on the clipboard, and the notes under a reply."""

from dataclasses import replace

from app import notes
from app.agent.run_json import run_from_json, run_to_json
from app.agent.runs import Result
from app.cli.run_view import print_result
from app.export import export
from app.export.drafts import doubts, to_paste
from app.export.reply_layout import blocks
from tests.app.sample_runs import answered, drafted


def test_a_draft_is_labelled_and_keeps_its_marks_and_gaps(capsys):
    print_result(run := drafted())
    shown = capsys.readouterr().out
    assert shown.startswith("Draft\n\nDear Bo,\n\nAda was born in London. [1] She kept bees. [?]\n")
    assert "Yours,\nAnn" in shown and "[?] follows what no source" in shown and "Unconfirmed" not in shown
    page = export([run], "html")
    assert ">Draft</p>" in page and "bees. [?]" in page and "1816 [?]</td>" in page


def test_a_copy_loses_only_the_numbers_of_citations():
    assert to_paste(drafted().result) == (
        "Dear Bo,\n\nAda was born in London. She kept bees. [?]\n\n"
        "| Who | Born |\n|---|---|\n| Ada | 1816 [?] |\n\nSee clause [7].\n\nYours,\nAnn"
    )


def test_each_mark_has_its_statements_verdict():
    first, second = doubts(drafted().result)
    assert first.startswith("No source bears") and second.startswith("A source contradicts")
    assert not doubts(replace(drafted().result, is_draft=False))


def test_a_table_needs_no_outer_bars_but_a_rule():
    [table] = blocks("Who | Born\n--- | ---\nAda | 1815 [1]")
    assert table.rows == (("Who", "Born"), ("Ada", "1815 [1]"))
    assert [block.kind for block in blocks("Tel 1 | Fax 2\nA | B")] == ["paragraph"] * 2


def test_a_run_saved_before_drafts_opens_as_an_answer():
    saved = run_to_json(drafted())
    assert run_from_json(saved).result.is_draft
    del saved["is_draft"], saved["listed"]
    assert not run_from_json(saved).result.is_draft


def test_only_the_terminal_adds_a_command_to_a_note(capsys):
    print_result(run := answered(result=Result("answered", "London", notes=(notes.NO_CHECKER,))))
    assert f"{notes.NO_CHECKER} Run `footnote model get checker`." in capsys.readouterr().out
    assert "without the checker" in export([run], "html") and "model get" not in export([run], "html")
