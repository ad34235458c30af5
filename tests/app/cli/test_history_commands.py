import json

import pytest

from app import libraries
from app.history import History
from tests.app.cli.scripted import invoke, invoke_json, requests  # noqa: F401
from tests.app.sample_runs import answered


@pytest.fixture
def follow_up():
    """The id of a conversation's second run."""
    run = answered("And \x1b[2J Babbage?")
    with History() as history:
        history.save(run, history.save(answered()))
        history.save(answered("Something else?", "Paris"))
    return run.id


def test_list_search_and_rename(follow_up):
    assert len(invoke_json("history", "list")) == 2
    invoke("history", "rename", follow_up[:6], "Early", "computing")
    assert [(c["title"], c["runs"]) for c in invoke_json("history", "list", "babbage")] == [
        ("Early computing", 2)
    ]
    assert "Early computing" in invoke("history", "list").stdout
    assert "No conversation" in invoke("history", "list", "zebra").stderr


def test_show_gives_the_run_and_its_neighbours(follow_up):
    invoke("history", "good", follow_up)
    output = invoke("history", "show", follow_up).stdout
    assert "Answer: London" in output and "Where was Ada Lovelace born?" in output and "good" in output
    assert "\x1b" not in output
    invoke("history", "good", follow_up, "--undo")
    assert invoke_json("history", "show", follow_up)["good"] is False


def test_export_takes_its_format_from_the_file_name(follow_up, tmp_path):
    assert invoke("history", "export", follow_up).stdout.startswith("# Where was Ada")
    assert len(json.loads(invoke("history", "export", follow_up, "--format", "json").stdout)["runs"]) == 2
    invoke("history", "export", follow_up, "-o", tmp_path / "out.HTML")
    for name, start in (("out.pdf", b"%PDF"), ("out.docx", b"PK")):
        invoke("history", "export", follow_up, "-o", tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    assert "Add -o FILE.pdf" in invoke("history", "export", follow_up, "--format", "pdf", status=1).stderr
    assert (tmp_path / "out.HTML").read_text(encoding="utf-8").startswith("<!DOCTYPE html>")
    assert (
        "folder that exists"
        in invoke("history", "export", follow_up, "-o", tmp_path / "no/x", status=1).stderr
    )


def test_an_export_replaces_a_file_only_with_leave_and_a_document_not_for_yes_alone(follow_up, tmp_path):
    lease, export = tmp_path / "lease.md", ("history", "export", follow_up, "-o")
    lease.write_text("The lease runs to May.")
    assert "add --yes to replace it" in invoke(*export, lease, status=1).stderr
    libraries.add_library(lease)
    for command in (export, ("report", "Summarise the lease", "-o")):
        assert "a document of the library lease" in invoke(*command, lease, "--yes", status=1).stderr
    assert lease.read_text() == "The lease runs to May."
    libraries.remove_library("lease")
    invoke(*export, lease, "--yes")
    assert "Ada Lovelace" in lease.read_text(encoding="utf-8")


def test_a_librarys_export_replaces_an_earlier_one_only_with_leave(tmp_path):
    command = ("library", "export", "sample", tmp_path / "stick")
    invoke(*command)
    assert "left as it is" in invoke(*command, status=1).stderr
    invoke(*command, "--yes")


def test_delete_needs_consent(follow_up):
    assert "--yes" in invoke("history", "delete", follow_up, status=1).stderr
    assert invoke_json("history", "delete", follow_up, "--yes")["runs"] == 2
    assert "no saved run" in invoke("history", "show", follow_up, status=1).stderr
    assert len(invoke_json("history", "list")) == 1


@pytest.mark.usefixtures("requests")
def test_retry_and_edit_add_branches(follow_up):
    retried = invoke_json("history", "retry", follow_up)
    edited = invoke_json("history", "edit", follow_up, "--step", 1, "--action", "Search[a [b] c]")
    assert retried["parent"] == edited["parent"] == follow_up
    assert "no step 9" in invoke("history", "edit", follow_up, "--step", 9, status=1).stderr
    assert (
        "not an action"
        in invoke("history", "edit", follow_up, "--step", 1, "--action", "a[", status=1).stderr
    )
    assert invoke_json("history", "show", follow_up)["conversation"]["runs"][2:] == [
        retried["id"],
        edited["id"],
    ]
