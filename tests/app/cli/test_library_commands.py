import errno
import json

import click
import pytest
from click.testing import CliRunner

from app.cli import footnote
from app.cli.eval_retrieval import retrieval
from app.errors import FootnoteError
from app.system.settings import change_settings
from knowledge_base.storage import transfer
from tests.knowledge_base.shelves import HARBOUR, add_articles, write_articles


def run(*arguments, command: click.Command = footnote):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def test_add_search_read_export_and_remove(tmp_path):
    source = write_articles(tmp_path / "harbour.jsonl", HARBOUR)
    added = run("library", "add", source)
    assert "harbour is ready, with 6 articles" in added.stdout and "titles and keywords alone" in added.stderr
    assert json.loads(run("library", "add", source, "--json").stdout)["skipped"] == []
    (listed,) = json.loads(run("library", "list", "--json").stdout)
    assert (listed["name"], listed["articles"]) == ("harbour", 6)
    (hit,) = json.loads(run("search", "herring", "--limit", 1, "--json").stdout)
    assert hit["text"] in json.loads(run("read", hit["title"], "--json").stdout)["text"]
    assert run("library", "export", "harbour", tmp_path / "stick").exit_code == 0
    assert run("library", "remove", "harbour").exit_code == 1
    assert "harbour" in run("library", "list").stdout
    assert run("library", "remove", "harbour", "--yes").exit_code == 0
    assert "harbour is ready" in run("library", "add", tmp_path / "stick").stdout


def test_documents_and_skips_are_listed_and_a_file_is_forgotten(tmp_path):
    (folder := tmp_path / "docs").mkdir()
    for name, text in {"tides.txt": "Noon.", "tides copy.txt": "Noon.", "void.txt": ""}.items():
        (folder / name).write_text(text)
    assert "with 1 document. Skipped: 1." in run("library", "add", folder).stdout
    assert "1 skipped" in run("library", "list").stdout
    table = " ".join(run("library", "documents", "docs").stdout.split())
    assert "tides tides copy.txt a copy tides tides.txt Skipped Why void.txt it is empty" in table
    assert run("library", "forget", "docs", folder / "tides.txt").exit_code == 1
    assert "1 file" in run("library", "forget", "docs", folder / "tides.txt", "--yes").stdout
    listed = json.loads(run("library", "documents", "docs", "--json").stdout)
    assert [(one["title"], one["is_copy"]) for one in listed["documents"]] == [("tides copy", False)]
    assert listed["skipped"] == [{"name": "void.txt", "reason": "it is empty"}]


def test_an_export_that_does_not_fit_names_its_own_drive(tmp_path, monkeypatch):
    def fill(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(transfer, "export", fill)
    result = run("library", "export", "sample", tmp_path / "stick")
    assert result.exit_code == 1 and f"no room for {tmp_path / 'stick'}" in result.stderr


def test_read_shows_the_article_of_every_library(tmp_path):
    add_articles(tmp_path, "one", {"Tide": "It rises."})
    add_articles(tmp_path, "two", {"Tide": "It falls."})
    assert run("read", "tide").stdout == "Tide\n\nIt rises.\n\nIt falls.\n"


def test_what_a_killed_export_left_goes_with_the_next_command(footnote_home):
    (left := footnote_home / "libraries" / ".harbour.partial").mkdir(parents=True)
    (left / "library.db").write_text("A copy of the user's text.")
    assert run("library", "list").exit_code == 0 and not left.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["read", "Frankenstien"], "Did you mean: Frankenstein"),
        (["read", "Mercury"], "Mercury (planet)"),
        (["search", " "], "empty"),
        (["search", "x", "--library", "nope"], "no library named 'nope'"),
        (["library", "add", "no-such-file"], "does not exist"),
        (["library", "get", "wikipedia_en_top_mini"], "--yes"),
        (["library", "remove", "sample", "--yes"], "built in"),
    ],
)
def test_bad_input_gets_one_line(arguments, message):
    result = run(*arguments)
    assert result.exit_code == 1 and not result.stdout
    assert message in result.stderr and result.stderr.count("\n") == 1


def test_retrieval_succeeds_only_with_every_supporting_article(tmp_path):
    add_articles(tmp_path, "harbour", HARBOUR)
    rows = [
        {
            "question": "lighthouse",
            "answer": "bees",
            "supporting_facts": [["Skerry Light", 0], ["Ingrid Mørkved", 1]],
        },
        {"question": "herring", "answer": "wood", "supporting_facts": [["Café Zoë", 0], ["Tromsø", 0]]},
    ]
    questions = tmp_path / "questions.jsonl"
    questions.write_text("\n".join(map(json.dumps, rows)))
    scores = json.loads(run(questions, "--json", command=retrieval).stdout)
    assert [scores[key] for key in ("count", "success", "recall", "answer_found")] == [2, 50, 75, 50]
    assert "top 5: 100.0%" in run(questions, "--limit", 1, command=retrieval).stdout
    hugging_face = {"title": ["Skerry Light", "Ingrid Mørkved"], "sent_id": [0, 1]}
    questions.write_text(json.dumps([rows[0] | {"supporting_facts": hugging_face}, rows[1]], indent=1))
    assert json.loads(run(questions, "--json", command=retrieval).stdout)["recall"] == 75
    change_settings(offline=True)
    like_the_others = run(questions, "--yes", command=retrieval)
    assert like_the_others.exit_code == 0 and "titles and keywords alone" in like_the_others.stderr
    with pytest.raises(FootnoteError, match="entry 1, has no question"):
        run(tmp_path / "harbour.jsonl", command=retrieval)
