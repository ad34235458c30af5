"""A protected PDF is read with its password, which is never stored."""

import os
import sys

import click
import pytest
from click.testing import CliRunner

from app import libraries
from app.cli import footnote
from app.cli.passwords import password_asker
from app.libraries import attachments
from app.system.progress import ignore
from knowledge_base.readers import formats
from knowledge_base.readers.passwords import PasswordWanted
from tests.knowledge_base.readers.samples import pdf

PASSWORD = "sésame 77"


@pytest.fixture
def bank(tmp_path):
    (folder := tmp_path / "bank").mkdir()
    for month in ("April", "May"):
        (folder / f"{month}.pdf").write_bytes(pdf([f"The {month} balance is 64 pounds."], password=PASSWORD))
    return folder


def typing(*replies):
    def ask(wanted):
        ask.asked.append(wanted)
        return replies[len(ask.asked) - 1]

    ask.asked = []
    return ask


def text_of(title):
    with libraries.open_collection() as collection:
        return collection.read(title).text


def test_one_password_opens_all_that_it_fits_and_the_text_outlasts_refreshes(
    bank, footnote_home, monkeypatch
):
    ask = typing("wrong", PASSWORD)
    summary = libraries.add_library(bank, ask=ask)
    assert ask.asked == [PasswordWanted("May.pdf"), PasswordWanted("May.pdf", was_wrong=True)]
    assert (summary.library.articles, summary.skipped) == (2, ())
    stored = b"".join(path.read_bytes() for path in footnote_home.rglob("*") if path.is_file())
    assert b"64 pounds" in stored and b"same 77" not in stored
    assert not libraries.needs_refresh("bank")

    os.utime(bank / "April.pdf", (0, 0))
    (bank / "old").mkdir()
    (bank / "May.pdf").rename(bank / "old" / "Statement.pdf")
    monkeypatch.setitem(formats.READER_EDITIONS, "documents", "next")
    refreshed = libraries.refresh_library("bank")
    assert all("read before is kept" in one.reason for one in refreshed.skipped)
    assert refreshed.library.protected_count == 2 and not libraries.needs_refresh("bank")
    assert "April balance" in text_of("April") and "May balance" in text_of("May")

    again = libraries.refresh_library("bank", ask=typing(PASSWORD)).library
    assert (again.articles, again.gaps) == (2, []) and "May balance" in text_of("Statement")


def test_files_can_be_skipped_one_by_one_or_all_at_once(bank):
    (bank / "note.txt").write_text("Plain.")
    assert libraries.add_library(bank, ask=(ask := typing(None))).library.protected_count == 2
    assert len(ask.asked) == 1
    assert libraries.add_library(bank, ask=typing("", PASSWORD)).library.protected_count == 1


def test_a_dropped_file_asks_too(bank):
    assert "password" in attachments.attach([bank / "May.pdf"], typing("")).problems[0]
    assert attachments.attach_privately([bank / "May.pdf"], None, typing(PASSWORD)).documents


def test_a_script_pipes_the_passwords_in(bank):
    def add(*flags, input=""):
        return CliRunner().invoke(footnote, ["library", "add", str(bank / "May.pdf"), *flags], input=input)

    refused = add()
    assert refused.exit_code == 1 and "--password-stdin" in refused.stderr
    assert add("--password-stdin", input="wrong\n").exit_code == 1
    added = add("--password-stdin", input=f"wrong\n{PASSWORD}\n")
    assert "with 1 document" in added.stdout and PASSWORD not in added.output


def test_a_terminal_hides_what_is_typed(monkeypatch):
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(click.termui, "hidden_prompt_func", lambda prompt: PASSWORD)
    assert password_asker(False, ignore)(PasswordWanted("May.pdf")) == PASSWORD
